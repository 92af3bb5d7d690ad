import { once } from 'node:events'
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { functionSet, podExec, podLogs, schedule } from 'ebbtide'
import { describe, expect, onTestFinished, test } from 'vitest'
import { findCluster } from '../../runtime/kube/cluster.ts'
import { execInPod } from '../../runtime/kube/pod-exec.ts'
import { rbacOf } from '../../runtime/manifests/rbac.ts'
import { systemClock } from '../../runtime/util/clock.ts'
import inspector from '../fixtures/sets/inspector.ts'
import { ebbtide, ROOT, startProgram, temporaryDirectory } from '../support/cli.ts'
import { fakeKubeletStreams } from '../support/kubelet-streams.ts'
import { gate, useSandbox } from '../support/sandbox.ts'
import { WIDGETS } from './processes.ts'

const sandbox = useSandbox({ controllers: false })
const INSPECTOR = join(ROOT, 'test/fixtures/sets/inspector.ts')

/** A namespace with the Pods `db` and `pair`, and `call`, which gives what a function under its own RBAC returns. */
async function withPods(container, declarations = { pods: [podExec, podLogs] }) {
  let work = (_) => {}
  const set = functionSet('pods', { probe: schedule('0 3 1 1 *', { ...declarations, run: (c) => work(c) }) })
  const { namespace, at, trigger, settled } = await sandbox.operate(set)
  const kubelet = await fakeKubeletStreams(sandbox, container)
  await Promise.all([kubelet.addPod(at('db')), kubelet.addPod(at('pair'), ['app', 'sidecar'])])
  await settled()
  const call = (use) =>
    new Promise((resolve, reject) => {
      work = (c) => use(c).then(resolve, reject)
      trigger('probe')
    })
  return { namespace, at, call }
}

describe('c.exec', () => {
  test('passes its arguments and input as they are, and returns both outputs and the exit code', async () => {
    const { at, call } = await withPods({
      exec({ container, command, stdin, stdout, stderr }) {
        stdout(JSON.stringify({ container, command, stdin }))
        stderr('café')
        return command[0] === 'false' ? 3 : 0
      },
    })
    const command = ['echo', 'a b', '$(id); &command=x', '', 'é']
    expect(await call((c) => c.exec(at('db'), command))).toEqual({
      exitCode: 0,
      stdout: JSON.stringify({ container: 'main', command, stdin: '' }),
      stderr: 'café',
      truncated: false,
    })
    expect(await call((c) => c.exec(at('pair'), ['false'], { container: 'sidecar', stdin: 'in' }))).toMatchObject({
      exitCode: 3,
      stdout: JSON.stringify({ container: 'sidecar', command: ['false'], stdin: 'in' }),
    })
  })

  test('keeps the start of a long output, in whole characters, and still gets the exit code', async () => {
    const { at, call } = await withPods({
      exec({ stdout }) {
        for (let count = 0; count < 48; count++) stdout('é'.repeat(32_768))
        return 1
      },
    })
    const whole = await call((c) => c.exec(at('db'), ['yes']))
    expect([whole.stdout.length, whole.truncated, whole.exitCode]).toEqual([2 ** 19, true, 1])
    expect((await call((c) => c.exec(at('db'), ['yes'], { limitBytes: 5 }))).stdout).toBe('éé')
  })

  test('names the cause when there is no exit code', async () => {
    const { at, call } = await withPods({
      exec() {
        throw new Error('executable file not found in $PATH')
      },
    })
    const cases = [
      [[at('db'), ['nonesuch']], /could not run nonesuch in Pod test-\d+\/db: .*executable file not found/],
      [[at('absent'), ['ls']], 'pods "absent" not found (404)'],
      [[at('pair'), ['ls']], 'a container name must be specified'],
      [[{ namespace: 'default', name: 'db' }, ['ls']], 'cannot get resource "pods/exec"'],
      [[at('db'), 'ls -l'], 'command: expected a program and its arguments'],
      [[at('db'), []], 'it names no program'],
      [[at('db'), ['ls'], { limitBytes: 0 }], 'limitBytes'],
      [[at('db/log?'), ['ls']], 'cannot name a Pod'],
      [['db', ['ls']], 'has no namespace: give one for Pod db'],
    ]
    for (const [args, cause] of cases) await expect(call((c) => c.exec(...args))).rejects.toThrow(cause)
  })

  test("ends at the run's deadline, and closes its connection", async () => {
    const hungUp = gate()
    const container = { exec: ({ closed }) => closed.then(() => hungUp.open()) }
    const { at, call } = await withPods(container, { pods: [podExec], timeout: '2s' })
    await expect(call((c) => c.exec(at('db'), ['sleep', 'infinity'], { stdin: '' }))).rejects.toThrow(
      'did not finish within 2s',
    )
    await hungUp.opened
  })

  test("goes by the kubeconfig's tokenFile, as-groups and proxy-url", async () => {
    const { namespace } = await withPods({ exec: ({ stdout }) => void stdout('ok') })
    const { plane } = sandbox
    const tunnels = []
    const proxy = createServer().on('connect', ({ url }, socket) => {
      tunnels.push(url)
      const upstream = connect(Number(new URL(plane.url).port), '127.0.0.1', () =>
        socket.write('HTTP/1.1 200 OK\r\n\r\n'),
      )
      for (const end of [socket, upstream]) end.on('error', () => {})
      socket.pipe(upstream).pipe(socket)
    })
    await once(proxy.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void proxy.close())
    const tokenFile = await sandbox.write('admin.token', 'stale')
    const execAs = async (groups) => {
      await writeFile(tokenFile, 'stale')
      const kubeconfig = await plane.writeKubeconfig('grouped', { tokenFile, as: 'someone', 'as-groups': groups })
      const config = JSON.parse(await readFile(kubeconfig, 'utf8'))
      config.clusters[0].cluster['proxy-url'] = `http://127.0.0.1:${proxy.address().port}`
      await writeFile(kubeconfig, JSON.stringify(config))
      const cluster = await findCluster({ kubeconfig, env: {}, clock: systemClock })
      // The token that it holds is refused, so it must read the file again.
      await cluster.credentials()
      await writeFile(tokenFile, plane.adminToken)
      const { signal } = new AbortController()
      return execInPod(cluster, { namespace, name: 'db', command: ['ls'], limitBytes: 10, signal })
    }
    expect((await execAs(['guests', 'system:masters'])).stdout).toBe('ok')
    await expect(execAs(['guests'])).rejects.toThrow('User "someone" cannot get resource "pods/exec"')
    expect(tunnels).toEqual(Array(4).fill(new URL(plane.url).host))
  })
})

test('c.logs passes its options on, and says when it has only the start', async () => {
  const { at, call } = await withPods({
    log: ({ container, query }) => (container === 'main' ? '0123456789' : `${container} ${query}`),
  })
  const options = { container: 'app', tailLines: 5, since: '90s', previous: true, timestamps: true }
  expect((await call((c) => c.logs(at('pair'), options))).text).toBe(
    'app limitBytes=1048577&previous=true&sinceSeconds=90&tailLines=5&timestamps=true',
  )
  expect(await call((c) => Promise.all([10, 4].map((limitBytes) => c.logs(at('db'), { limitBytes }))))).toEqual([
    { text: '0123456789', truncated: false },
    { text: '0123', truncated: true },
  ])
  await expect(call((c) => c.logs(at('absent')))).rejects.toThrow('pods "absent" not found (404)')
})

test('each use is refused, and has no permission, unless it is declared', async () => {
  const { at, call } = await withPods({}, {})
  await expect(call((c) => c.exec(at('db'), ['ls']))).rejects.toThrow('add podExec to pods')
  await expect(call((c) => c.logs(at('db')))).rejects.toThrow('add podLogs to pods')
  const rulesFor = (pods) =>
    rbacOf(functionSet('s', { f: schedule('1h', { pods, run() {} }) }), { installation: 's', namespace: 'n' }, {})
      .flatMap(({ rules = [] }) => rules)
      .filter(({ resources }) => resources[0].startsWith('pods'))
      .map(({ resources, verbs }) => `${resources} ${verbs}`)
  expect([[], [podExec], [podLogs]].map(rulesFor)).toEqual([[], ['pods/exec get,create'], ['pods/log get']])
})

test('the compiler allows each use only where it is declared', async () => {
  // Inside the package, so that its own name resolves.
  const cwd = await mkdtemp(join(ROOT, 'test', '.examples-'))
  onTestFinished(() => rm(cwd, { recursive: true }))
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: 'nodenext', types: ['node'] }
  await writeFile(join(cwd, 'tsconfig.json'), JSON.stringify({ compilerOptions }))
  const [, fromManual] = /```ts\n(.*?)```/s.exec(await readFile(join(ROOT, 'docs/how-to/exec-and-logs.md'), 'utf8'))
  await writeFile(join(cwd, 'manual.ts'), fromManual)
  await writeFile(
    join(cwd, 'uses.ts'),
    `import { perNamespace, type PodContext, podExec, podLogs, schedule, singleton } from 'ebbtide'
    const list = async (c: PodContext<'exec'>) => void (await c.exec('db', ['ls']))
    perNamespace([], { pods: [podExec, podLogs], reconcile: (_, c) => c.logs('db').then(() => list(c)) })
    // @ts-expect-error
    singleton({ pods: [podLogs], run: (c) => list(c) })
    // @ts-expect-error
    singleton({ pods: [podLogs], run: list })
    // @ts-expect-error
    singleton({ run: list })
    // @ts-expect-error
    schedule('1h', { run: async (c) => void (await c.logs('db')) })
    // @ts-expect-error
    schedule('1h', { pods: [podExec], run: async (c) => void (await c.exec('db', 'ls -l')) })`,
  )
  expect(await startProgram(`${ROOT}node_modules/.bin/tsc`, [], { cwd }).done).toMatchObject({ code: 0, stdout: '' })
})

test('only a bundle that declares exec has the library; it works there, and a dry run is refused', async () => {
  const directory = await temporaryDirectory()
  const hasLibrary = async (set, name) => {
    expect(await ebbtide(['build', set, '--out', join(directory, name)])).toMatchObject({ code: 0 })
    return /channel\.k8s\.io|loadFromClusterAndUser|Sec-WebSocket-Origin/.test(
      await readFile(join(directory, name, 'code.cjs'), 'utf8'),
    )
  }
  expect(await Promise.all([hasLibrary(WIDGETS, 'plain'), hasLibrary(INSPECTOR, 'full')])).toEqual([false, true])

  const namespace = await sandbox.namespace()
  const settings = { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace }
  const { functions: env } = await sandbox.install(inspector, { settings })
  const commands = []
  const kubelet = await fakeKubeletStreams(sandbox, {
    log: () => 'a line',
    exec({ command, stdout }) {
      commands.push(command)
      stdout('healthy')
    },
  })
  await kubelet.addPod({ namespace, name: 'db' })
  const args = [join(directory, 'full/main.cjs'), 'invoke', 'inspector/inspect']
  const invoke = (...flags) => startProgram(process.execPath, [...args, ...flags], { env, cwd: directory }).done
  const [real, dry, deployed] = await Promise.all([invoke(), invoke('--dry-run'), invoke('--deployed')])
  expect(real).toMatchObject({ code: 0, stderr: expect.stringMatching(/"text":"a line".*"stdout":"healthy"/s) })
  expect(dry).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('a dry run cannot run status in a Pod'),
    stderr: expect.stringContaining('"text":"a line"'),
  })
  expect(deployed).toMatchObject({ code: 1, stderr: expect.stringContaining('a bundle cannot port-forward') })
  expect(commands).toEqual([['status']])
})
