import { readFile, writeFile } from 'node:fs/promises'
import { expect, test } from 'vitest'
import { temporaryDirectory } from '../../test/support/cli.ts'
import { systemClock } from '../util/clock.ts'
import { messageOf } from '../util/errors.ts'
import { kubeconfigCluster } from './kubeconfig.ts'

const API_VERSION = 'client.authentication.k8s.io/v1'
const MINUTE = 60_000

const printing = (status) => `echo '${JSON.stringify({ apiVersion: API_VERSION, kind: 'ExecCredential', status })}'`

/** A cluster whose user logs in with a shell script, which first notes down its input. */
async function withPlugIn(script, exec = {}, clusterFields = {}) {
  const directory = await temporaryDirectory()
  const args = ['-c', `printf '%s\\n' "$KUBERNETES_EXEC_INFO" >> "$NOTES"; ${script}`]
  const env = [{ name: 'NOTES', value: `${directory}/notes` }]
  const config = {
    'current-context': 'x',
    contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
    clusters: [{ name: 'c', cluster: { server: 'https://127.0.0.1:1', ...clusterFields } }],
    users: [{ name: 'u', user: { exec: { apiVersion: API_VERSION, command: 'sh', args, env, ...exec } } }],
  }
  await writeFile(`${directory}/config`, JSON.stringify(config))
  const time = { ms: 0 }
  const clock = { ...systemClock, now: () => time.ms, elapsed: () => time.ms }
  const { credentials } = await kubeconfigCluster([`${directory}/config`], clock)
  const inputs = async () => (await readFile(`${directory}/notes`, 'utf8')).split('\n').slice(0, -1)
  return { credentials, inputs, time }
}

test('a plug-in is told the version to answer in, and that it has no input', async () => {
  const { credentials, inputs } = await withPlugIn(`cat; ${printing({ token: 't' })}`)
  expect((await credentials()).headers).toEqual({ authorization: 'Bearer t' })
  expect(JSON.parse(await inputs())).toEqual({
    apiVersion: API_VERSION,
    kind: 'ExecCredential',
    spec: { interactive: false },
  })
})

test('a plug-in that asks is told about the cluster, and may answer with a certificate', async () => {
  const shown = { 'certificate-authority-data': btoa('CA'), 'tls-server-name': 'api' }
  const extensions = [
    { name: 'other', extension: 1 },
    { name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } },
  ]
  const script = printing({ clientCertificateData: 'CERT', clientKeyData: 'KEY' })
  const { credentials, inputs } = await withPlugIn(script, { provideClusterInfo: true }, { ...shown, extensions })
  expect((await credentials()).tls).toMatchObject({ ca: 'CA', cert: 'CERT', key: 'KEY' })
  expect(JSON.parse(await inputs()).spec.cluster).toEqual({
    server: 'https://127.0.0.1:1',
    ...shown,
    config: { audience: 'a' },
  })
})

test('an answer without an expiry is kept until the server refuses it', async () => {
  const { credentials, inputs, time } = await withPlugIn(printing({ token: 't' }))
  await credentials()
  time.ms = 600 * MINUTE
  const kept = await credentials()
  expect(await inputs()).toHaveLength(1)
  await credentials(kept)
  expect(await inputs()).toHaveLength(2)
})

test('an answer with an expiry is kept until then', async () => {
  const { credentials, inputs, time } = await withPlugIn(
    printing({ token: 't', expirationTimestamp: '1970-01-01T01:10:00+01:00' }),
  )
  const runs = []
  for (const minutes of [0, 9, 10]) {
    time.ms = minutes * MINUTE
    await credentials()
    runs.push((await inputs()).length)
  }
  expect(runs).toEqual([1, 1, 2])
})

test.each([
  ['is not installed', '', { command: './absent', installHint: 'Install it with brew' }, 'Install it with brew'],
  ['needs a terminal', printing({ token: 't' }), { interactiveMode: 'Always' }, 'needs a terminal'],
  ['fails', 'exit 3', {}, 'code 3'],
  ['says why it fails', 'echo s3cret; echo session expired >&2; exit 1', {}, 'session expired'],
  ['prints a bare token', 'echo s3cret', {}, 'did not print an ExecCredential'],
  ['prints half a key pair', printing({ clientKeyData: 's3cret' }), {}, 'neither a token nor a certificate'],
])('when a plug-in %s, the error says so and quotes no credential', async (_, script, exec, cause) => {
  const { credentials } = await withPlugIn(script, exec)
  const message = await credentials().catch(messageOf)
  expect(message).toEqual(expect.stringContaining(cause))
  expect(message).not.toContain('s3cret')
})
