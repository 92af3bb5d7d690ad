import { once } from 'node:events'
import { connect } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import faulty from '../../fixtures/sets/faulty.ts'
import { BIN, ebbtide, ROOT, startProgram } from '../../support/cli.ts'
import { clientOf } from '../../support/client.ts'
import { logsOf } from '../processes.ts'
import { objectsOf } from '../widget.ts'
import { sandbox } from './sandbox.ts'

const FAULTY = `${ROOT}test/fixtures/sets/faulty.ts`

test('whatever a function throws, and from wherever, the process lives and one short line has the key and the cause', async () => {
  const namespace = await sandbox.namespace()
  const { bridge } = await sandbox.install(faulty, {
    settings: { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace },
  })
  const program = await sandbox.start(['run', FAULTY], {
    ...bridge,
    KUBECONFIG: sandbox.kubeconfig,
    RATE_LIMITER_BASE_DELAY: '5m',
  })
  const causes = { floating: 'lost: true', huge: 'xxx…', object: 'quota exceeded', timer: 'from a callback' }
  for (const name of Object.keys(causes)) await objectsOf(sandbox, { namespace }).put(name)
  for (const name of Object.keys(causes)) {
    await expect
      .poll(async () => (await (await fetch(`${program.urls.events}/widget?key=${namespace}/${name}`)).json()).lastRun)
      .toBeDefined()
  }
  const failures = () => logsOf(program).filter(({ level, error }) => level !== 'info' && error)
  await expect.poll(() => failures().length).toBeGreaterThanOrEqual(4)
  expect(failures().sort((a, b) => (a.key < b.key ? -1 : 1))).toMatchObject(
    Object.entries(causes).map(([name, cause]) => ({
      key: `${namespace}/${name}`,
      error: expect.stringContaining(cause),
    })),
  )
  expect([program.isRunning, program.output().length < 30_000]).toEqual([true, true])
})

test('SIGTERM ends a process that holds half-sent requests', async () => {
  const env = { KUBECONFIG: sandbox.kubeconfig, PORT: '0' }
  const { child, seen, done } = startProgram(process.execPath, [BIN, 'serve', FAULTY], { env })
  await expect.poll(() => seen.stderr).toContain('"started"')
  const { port } = new URL(/"url":"([^"]+)"/.exec(seen.stderr)[1])
  const [headers, body] = [0, 1].map(() => connect(port, '127.0.0.1').on('error', () => {}))
  onTestFinished(() => void [headers, body].map((socket) => socket.destroy()))
  headers.write('POST /widget HTTP/1.1\r\nHost: a')
  body.write('POST /widget HTTP/1.1\r\nHost: a\r\nContent-Length: 100\r\nExpect: 100-continue\r\n\r\n')
  await once(body, 'data')
  child.kill('SIGTERM')
  expect((await done).code).toBe(0)
})

test('a key of the config file that is no setting is named, with the right spelling', async () => {
  const text = 'GLOBAL_OPT_INTERVALL: 5s\nwatch-namespace: a\nleader_elect: true\nCOLOUR: blue\n'
  const { stderr } = await ebbtide([
    'manifests',
    'autoscaler',
    '--crds',
    '--config-file',
    await sandbox.write('keys.yaml', text),
  ])
  expect(
    stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg),
  ).toEqual([
    expect.stringMatching(/GLOBAL_OPT_INTERVALL .*mean GLOBAL_OPT_INTERVAL\?$/),
    expect.stringMatching(/watch-namespace .*mean WATCH_NAMESPACE\?$/),
    expect.stringMatching(/COLOUR .*ignored$/),
  ])
})

const kubeconfig = ({ server = sandbox.plane.url, trust = 'insecure-skip-tls-verify: true', user } = {}) => `
current-context: c
contexts: [{ name: c, context: { cluster: c, user: u } }]
clusters: [{ name: c, cluster: { server: "${server}", ${trust} } }]
users: [{ name: u, user: ${user ?? `{ token: "${sandbox.plane.adminToken}" }`} }]
`

test.each([
  ['in UTF-16', () => Buffer.from(`\ufeff${kubeconfig()}`, 'utf16le')],
  ['in big-endian UTF-16', () => Buffer.from(`\ufeff${kubeconfig()}`, 'utf16le').swap16()],
  ['of over 1 MiB', () => `${kubeconfig()}preferences: { note: ${'x'.repeat(2 ** 21)} }`],
  ['with a trailing ---', () => `${kubeconfig()}---\n`],
  ['with a repeated key', () => `current-context: other${kubeconfig()}`],
  ['with yes for true', () => kubeconfig({ trust: 'insecure-skip-tls-verify: yes' })],
  ['with no scheme', () => kubeconfig({ server: new URL(sandbox.plane.url).host })],
])('a kubeconfig %s is read', async (_, content) => {
  const kube = await clientOf(await sandbox.write(crypto.randomUUID(), content()))
  expect(await kube.request('ask', { method: 'GET', path: '/api/v1/namespaces/default' })).toMatchObject({
    kind: 'Namespace',
  })
})

test("a login's prompt is shown while it waits", async () => {
  const answer = await sandbox.write('answer', '')
  const script = `echo Enter the code ABCD >&2; until [ -s ${answer} ]; do sleep 0.05; done; cat ${answer}`
  const user = JSON.stringify({ exec: { command: '/bin/sh', args: ['-c', script] } })
  const env = { PATH: process.env.PATH, KUBECONFIG: await sandbox.write('login', kubeconfig({ user })) }
  const { seen, done } = startProgram(process.execPath, [BIN, 'invoke', `${FAULTY}/widget`, 'default/absent'], { env })
  try {
    await expect.poll(() => seen.stderr).toContain('Enter the code ABCD')
  } finally {
    await sandbox.write('answer', JSON.stringify({ status: { token: sandbox.plane.adminToken } }))
  }
  expect((await done).code).toBe(0)
})
