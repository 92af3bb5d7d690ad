import { once } from 'node:events'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { z } from 'zod'
import { functionSet } from '../api/function-set.ts'
import { reconciler } from '../api/functions.ts'
import { resource } from '../api/resource.ts'
import { SettingValues } from '../api/setting-values.ts'
import { httpSink } from '../bridge/queue/sink.ts'
import { openEnvironment } from '../host/environment.ts'
import { serveFunctions } from '../host/start-server.ts'
import { audienceOf } from '../protocol/names.ts'
import { decodeResult } from '../protocol/result.ts'
import { encodeRun, REPLY_HEADER } from '../protocol/run-event.ts'
import { createLogger } from '../util/logger.ts'

/*
 * V8 compiles a function when it is first called, and can save only what it has compiled. So a build goes once through
 * a function server's start and first run, on loopback. It uses a set of its own: an author's functions have effects.
 */

const NAME = 'rehearsal'
const Part = resource('rehearsal.ebbtide.dev/v1', 'Part', { spec: z.object({ size: z.int().default(1) }) })
const part = reconciler(Part, {
  owns: [Part],
  async reconcile({ spec }, c) {
    await c.get(Part, 'other')
    await c.apply(Part, { metadata: { name: 'child' }, spec })
    return c.ready()
  },
})

/** Serves as the answer to every request: it is both an object and a TokenReview. */
const ANSWER = JSON.stringify({
  apiVersion: Part.apiVersion,
  kind: Part.kind,
  metadata: { namespace: NAME, name: NAME, uid: NAME, resourceVersion: '2', generation: 1 },
  status: {
    authenticated: true,
    audiences: [audienceOf(NAME)],
    user: { username: `system:serviceaccount:${NAME}:bridge` },
  },
})

const kubeconfigFor = (port: number): string => `current-context: c
contexts: [{ name: c, context: { cluster: c, user: u } }]
users: [{ name: u, user: { token: "${NAME}" } }]
clusters:
  - name: c
    cluster:
      server: http://127.0.0.1:${port}
`

/** What it opens stays open: the process ends next. */
export async function rehearse(): Promise<void> {
  const apiServer = createServer((request, response) => request.resume().on('end', () => response.end(ANSWER)))
  await once(apiServer.listen(0, '127.0.0.1'), 'listening')
  const directory = await mkdtemp(join(tmpdir(), 'ebbtide-build-'))
  try {
    const KUBECONFIG = join(directory, 'kubeconfig')
    await writeFile(KUBECONFIG, kubeconfigFor((apiServer.address() as AddressInfo).port))
    const env = { KUBECONFIG, BIND_HOST: '127.0.0.1', PORT: '0', BRIDGE_ACCOUNT: `${NAME}/bridge` }
    const log = createLogger('info', { write() {} })
    const environment = await openEnvironment(functionSet(NAME, { part }), new SettingValues({ env }), { env, log })
    const { url } = await serveFunctions(environment)
    const { deliver } = httpSink({ url: new URL(url), tokenFile: undefined, clock: environment.clock })
    const request = { key: { namespace: NAME, name: NAME }, children: [] }
    const event = encodeRun(NAME, request, { [REPLY_HEADER]: 'result', authorization: `Bearer ${NAME}` })
    const { error } = decodeResult(await deliver('part', event, environment.signal))
    if (error) throw new Error(`the rehearsal of a run failed: ${error}`)
  } finally {
    await rm(directory, { recursive: true })
  }
}
