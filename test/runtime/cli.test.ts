import { writeFile } from 'node:fs/promises'
import { ConfigMap } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { differences } from '../../runtime/cli/diff.ts'
import { freePort } from '../../runtime/sandbox/waiting.ts'
import { ebbtide, temporaryDirectory } from '../support/cli.ts'
import { faultProxy } from '../support/proxy.ts'
import { condition, useSandbox } from '../support/sandbox.ts'
import { installWidgets, logsOf, ready, WIDGETS } from './processes.ts'

const sandbox = useSandbox({ controllers: false })

describe('invoke', () => {
  test('runs once with a fixed clock; a dry run prints the diff and changes nothing', async () => {
    const { namespace, env, put, get, maps } = await installWidgets(sandbox)
    const invoke = (...flags) => ebbtide(['invoke', `${WIDGETS}/widget`, `${namespace}/w`, ...flags], env.functions)
    await put('w', { children: ['kept', 'dropped'] })
    const first = await invoke('--now', '2031-02-03T04:05:06Z', '--json')
    expect([first.code, JSON.parse(first.stdout)]).toMatchObject([
      0,
      { outcome: 'done', gauges: [{ name: 'widget_size', value: 1 }] },
    ])
    expect(condition(await get('w')).lastTransitionTime).toBe('2031-02-03T04:05:06Z')
    expect((await invoke('--dry-run')).stdout).toContain('nothing would change')

    await put('w', { size: 2, children: ['kept', 'new'] })
    const stored = () => Promise.all([get('w'), sandbox.kube.list(ConfigMap, { namespace })])
    const before = await stored()
    const { stdout, code } = await invoke('--dry-run')
    expect([code, await stored()]).toEqual([0, before])
    expect(stdout.match(/^Would .*/gm)).toEqual(
      ['change ConfigMap $/kept', 'create ConfigMap $/new', 'delete ConfigMap $/dropped', 'change Widget $/w'].map(
        (line) => `Would ${line.replace('$', namespace)}`,
      ),
    )
    expect(stdout).toContain('-  size: "1"\n+  size: "2"')

    await put('w', { mode: 'fail' })
    expect(await invoke()).toMatchObject({ code: 1, stdout: expect.stringContaining('failed: it was asked to fail') })
    expect(await maps()).toEqual(['dropped', 'kept'])
  })

  test("a dry run's diff hides a Secret's data", () => {
    const secret = (data) => ({ kind: 'Secret', metadata: { name: 's' }, data })
    const [{ diff }] = differences([
      { before: secret({ a: 'b2xk', b: 'c2FtZQ==' }), after: secret({ a: 'bmV3', b: 'c2FtZQ==' }) },
    ])
    expect(diff).toContain('+  a: (hidden, changed)')
    expect(diff).not.toMatch(/b2xk|bmV3|c2FtZQ/)
  })
})

test('invoke --url reaches functions and bridge, and explain answers once the function is gone', async () => {
  const { namespace, env, serve, bridge, put, get } = await installWidgets(sandbox)
  const functions = await serve()
  const { urls } = await bridge(functions.urls.functions)
  await ready({ urls })
  await put('w', { mode: 'secrets', children: ['a'] })
  const explain = (...flags) =>
    ebbtide(['explain', `${WIDGETS}/widget`, `${namespace}/w`, '--url', urls.events, ...flags])
  await expect
    .poll(async () => (await (await fetch(`${urls.events}/widget?key=${namespace}/w`)).json()).state)
    .toBe('idle')
  const sweep = (url) => ebbtide(['invoke', `${WIDGETS}/sweep`, '--url', url, '--token-file', env.bridge.TOKEN_FILE])
  expect(await Promise.all([sweep(functions.urls.functions), sweep(urls.events)])).toMatchObject([
    { stdout: 'sweep: done\n' },
    { stdout: 'sweep: accepted\n' },
  ])
  await expect.poll(() => logsOf(functions).filter(({ msg }) => msg === 'sweeping').length).toBe(2)

  await functions.stop()
  const { stdout } = await explain()
  for (const line of [
    `Because +Widget ${namespace}/w was created`,
    `Read +every v1/Secret in ${namespace} with wanted=yes`,
    `Wrote +v1/ConfigMap ${namespace}/a`,
  ]) {
    expect(stdout).toMatch(new RegExp(line))
  }
  await put('w', { size: 2 })
  await expect
    .poll(async () => JSON.parse((await explain('--json')).stdout))
    .toMatchObject({
      lastRun: { outcome: 'undelivered' },
      lastError: { message: expect.stringContaining('could not reach the function') },
      nextRun: { cause: 'the last run failed' },
    })
  expect((await get('w')).status.observedGeneration).toBe(1)
})

test('run does it all in one process, and --watch-namespace asks for nothing outside it', async () => {
  const { namespace, put, maps } = await installWidgets(sandbox)
  const proxy = await faultProxy(sandbox)
  const listeners = ['health-probe', 'events', 'webhook'].map((name) => `--${name}-bind-address=0`)
  const args = [
    'run',
    WIDGETS,
    '--leader-elect',
    `-watch-namespace=${namespace}`,
    '--namespace',
    namespace,
    '--zap-devel',
    '--v=2',
    ...listeners,
  ]
  const program = await sandbox.start(args, await proxy.through({ KUBECONFIG: sandbox.kubeconfig }))
  await put('w', { children: ['a'] })
  await expect.poll(maps).toContain('a')
  expect([await program.stop('SIGTERM'), program.urls]).toEqual([0, {}])
  expect(proxy.calls.filter(({ path }) => !path.includes(`/namespaces/${namespace}/`))).toEqual([])
})

test('a source runs as a process of its own, and keeps trying until the bridge takes its key', async () => {
  const { env } = await installWidgets(sandbox)
  const [pinger, events] = [WIDGETS.replace('widgets', 'pinger'), `127.0.0.1:${await freePort()}`]
  const source = await sandbox.start(['sources', pinger, `--sink=http://${events}`], env.functions)
  await expect.poll(() => logsOf(source).some(({ msg }) => msg.includes('trying again'))).toBe(true)
  await sandbox.start(['bridge', pinger, '--sink=http://127.0.0.1:1'], { ...env.bridge, EVENTS_BIND_ADDRESS: events })
  await expect
    .poll(async () => (await (await fetch(`http://${events}/sweep`)).json()).lastRun?.outcome)
    .toBe('undelivered')
  expect(await source.stop('SIGTERM')).toBe(0)
})

test('wrong usage exits with 2, a failure with 1, and each names the cause', async () => {
  const directory = await temporaryDirectory()
  const file = async (name, content) => writeFile(`${directory}/${name}`, content).then(() => `${directory}/${name}`)
  const prometheus = '--prometheus-base-url=https://127.0.0.1:1'
  const cases = [
    [['serve', 'nonesuch'], 2, 'one of autoscaler'],
    [['serve', '.'], 2, '"." is a directory: give the path of a module'],
    [['explain', './operator.ts', 'default/blog'], 2, 'expected SET/FUNCTION'],
    [['serve', 'autoscaler', '--colour'], 2, "unknown option '--colour'"],
    [['serve', 'autoscaler'], 2, 'PROMETHEUS_BASE_URL (--prometheus-base-url) is required'],
    [
      ['serve', 'autoscaler', prometheus, '--global-opt-interval=30'],
      2,
      'GLOBAL_OPT_INTERVAL has the bad value "30" from --global-opt-interval: expected a duration above zero such as 30s, or a cron',
    ],
    [
      ['serve', 'autoscaler', '--prometheus-base-url=https://127.0.0.1:1', '--prometheus-ca-cert-path=/nonexistent'],
      1,
      'PROMETHEUS_CA_CERT_PATH must name',
    ],
    [
      ['serve', 'autoscaler', prometheus, '--prometheus-ca-cert-path', await file('ca', 'junk')],
      1,
      'PROMETHEUS_CA_CERT_PATH must name a file of PEM',
    ],
    [['serve', 'autoscaler', prometheus], 1, 'no cluster was found'],
    [['bridge', 'autoscaler'], 2, 'K_SINK (--sink) is required'],
    [['run', 'autoscaler', '--rate-limiter-qps=200'], 1, 'bucket-size must not be below --rate-limiter-qps'],
    [['run', 'autoscaler', '--config-file', await file('nested.yaml', 'A:\n  b: c')], 2, 'A must have a single value'],
    [['run', 'autoscaler', '--config-file', await file('large.yaml', '#'.repeat(2 ** 20 + 1))], 2, 'limit of 1 MiB'],
    [['invoke', 'autoscaler/variant', 'only-a-name'], 2, 'variant takes NAMESPACE/NAME'],
    [['invoke', 'autoscaler/nonesuch'], 2, 'choose one of model, variant, '],
    [['serve', await file('typo.ts', 'const a = \nconst b')], 1, 'typo.ts:2:1'],
    [['serve', await file('empty.ts', 'export const a = 1')], 2, 'export default functionSet'],
  ]
  const results = await Promise.all(cases.map(([args]) => ebbtide(args)))
  expect(results).toEqual(
    cases.map(([, code, cause]) => ({ code, stdout: '', stderr: expect.stringContaining(cause) })),
  )
})

test("a set's help lists its settings with their variables and defaults", async () => {
  const { code, stdout } = await ebbtide(['run', 'autoscaler', '--help'])
  expect([code, stdout.replace(/\s+/g, ' ')]).toEqual([
    0,
    expect.stringContaining('(default: 30s) [GLOBAL_OPT_INTERVAL]'),
  ])
  expect(await ebbtide(['help', 'run', 'autoscaler'])).toMatchObject({ code, stdout })
})
