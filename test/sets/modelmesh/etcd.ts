import { join } from 'node:path'
import { findPrograms } from '../../../runtime/sandbox/programs.ts'
import { despitePortRaces, freePort, waitOn } from '../../../runtime/sandbox/waiting.ts'
import type { Program } from '../../../runtime/sandbox/workspace.ts'

const base64 = (text) => Buffer.from(text).toString('base64')

/**
 * A real etcd on loopback that ends with the workspace. Tests reach it through its JSON gateway, so that they share no
 * code with the client under test.
 *
 * @param tls With `{ server, client }` key pairs, it also listens at `secureUrl`, and there asks for that client.
 */
export function startEtcd(workspace, tls = undefined) {
  return despitePortRaces(async () => {
    const paths = await findPrograms(['etcd'], { env: process.env, progress() {} })
    const [port, peerPort, securePort] = [await freePort(), await freePort(), await freePort()]
    const [url, peer, secureUrl] = [
      `http://127.0.0.1:${port}`,
      `http://127.0.0.1:${peerPort}`,
      `https://127.0.0.1:${securePort}`,
    ]
    const file = (name, content) => workspace.write(`etcd-${port}.${name}`, content)
    const args = [
      `--data-dir=${join(workspace.directory, `etcd-${port}`)}`,
      `--listen-client-urls=${tls ? `${url},${secureUrl}` : url}`,
      `--advertise-client-urls=${url}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
      ...['--heartbeat-interval=20', '--election-timeout=200'],
      ...(tls
        ? [
            `--cert-file=${await file('crt', tls.server.cert)}`,
            `--key-file=${await file('key', tls.server.key)}`,
            `--trusted-ca-file=${await file('ca', tls.client.cert)}`,
            '--client-cert-auth',
          ]
        : []),
    ]
    let program: Program
    const post = async (path, body, headers = {}) => {
      const response = await fetch(`${url}/v3/${path}`, { method: 'POST', headers, body: JSON.stringify(body) })
      if (!response.ok) throw new Error(`etcd refused ${path}: ${await response.text()}`)
      return response.json()
    }
    const etcd = {
      url,
      secureUrl,
      post,
      put: (key, value) => post('kv/put', { key: base64(key), value: base64(value) }),
      putAll: (keys) =>
        post('kv/txn', { success: keys.map((key) => ({ request_put: { key: base64(key), value: base64('{}') } })) }),
      delete: (key) => post('kv/deleterange', { key: base64(key) }),
      async keys(prefix) {
        const { kvs = [] } = await post('kv/range', { key: base64(prefix), range_end: base64(`${prefix}~`) })
        return kvs.map(({ key }) => Buffer.from(key, 'base64').toString())
      },
      async compact() {
        const { header } = await etcd.put('compaction', '')
        await post('kv/compaction', { revision: header.revision, physical: true })
      },
      stop: () => program.stop(),
      async start() {
        program = workspace.spawn(
          'mesh-etcd',
          paths.etcd,
          args,
          process.arch === 'arm64' ? { ETCD_UNSUPPORTED_ARCH: 'arm64' } : {},
        )
        await waitOn(program, () => etcd.put('started', ''))
      },
    }
    await etcd.start()
    return etcd
  })
}
