import type { ClientRequest, IncomingMessage } from 'node:http'
import type { KubeConfig } from '@kubernetes/client-node'
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent'
import { LIMITS, readText } from '../util/limits.ts'
import type { Cluster, Credentials } from './credentials.ts'
import { errorFromResponse, hasStatus } from './errors.ts'

/** As much of a `ws` WebSocket as is used here. */
interface Socket {
  once(event: 'close', listener: () => void): void
  once(event: 'unexpected-response', listener: (request: ClientRequest, response: IncomingMessage) => void): void
  terminate(): void
}

export interface Stream {
  /** Resolves once the connection has ended, whichever side ended it. */
  readonly closed: Promise<void>
  close(): void
}

export interface StreamRequest {
  /** Completes "could not …" in its errors. */
  readonly action: string
  /** Cuts the connection, at any stage. */
  readonly signal: AbortSignal
  /** Makes the one call to `@kubernetes/client-node` that opens it. */
  open(config: KubeConfig): Promise<unknown>
}

/** Opens a WebSocket to a Pod's subresource, with the credentials that every other request has. */
export async function openStream(cluster: Cluster, request: StreamRequest): Promise<Stream> {
  const credentials = await cluster.credentials()
  return attempt(cluster, credentials, request).catch(async (error: unknown) => {
    if (!hasStatus(error, 401)) throw error
    return attempt(cluster, await cluster.credentials(credentials), request)
  })
}

function attempt(cluster: Cluster, credentials: Credentials, { action, signal, open }: StreamRequest): Promise<Stream> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    let stream: Stream | undefined
    // The library gives out its socket only once that is open, and drops the body of a refusal.
    const finishRequest = (request: ClientRequest, socket: Socket): void => {
      const close = (): void => socket.terminate()
      const closed = new Promise<void>((ended) => socket.once('close', ended))
      stream = { closed, close }
      signal.addEventListener('abort', close)
      void closed.then(() => signal.removeEventListener('abort', close))
      socket.once('unexpected-response', (_, response) => {
        readText(response, LIMITS.eventBytes, 'the answer')
          .then((body) => reject(errorFromResponse(action, undefined, response.statusCode ?? 0, body)), reject)
          .finally(close)
      })
      if (signal.aborted) close()
      else request.end()
    }
    open(configOf(cluster, credentials, { finishRequest })).then(
      () => stream && resolve(stream),
      (cause: unknown) => reject(signal.aborted ? signal.reason : new Error(`could not ${action}`, { cause })),
    )
  })
}

/** All that the library's streams ask of a `KubeConfig`. Its own would drop `tokenFile` and `as-groups`. */
function configOf({ server, proxy }: Cluster, { headers, tls }: Credentials, socketOptions: object): KubeConfig {
  const Agent = server.protocol === 'https:' ? HttpsProxyAgent : HttpProxyAgent
  const trust = { ...tls, allowPartialTrustChain: tls.ca !== undefined }
  // Node refuses a `checkServerIdentity` that is present and undefined.
  const defined = Object.fromEntries(Object.entries(trust).filter(([, value]) => value !== undefined))
  const options = { ...defined, ...socketOptions, headers, agent: proxy ? new Agent({ proxy }) : undefined }
  const config: Pick<KubeConfig, 'getCurrentCluster' | 'applyToHTTPSOptions'> = {
    getCurrentCluster: () => ({ name: 'current', server: server.href.replace(/\/$/, ''), skipTLSVerify: false }),
    applyToHTTPSOptions: async (target) => void Object.assign(target, options),
  }
  return config as KubeConfig
}
