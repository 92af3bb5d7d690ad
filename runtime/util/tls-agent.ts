import { readFile } from 'node:fs/promises'
import { Agent } from 'undici'

/** The CA to trust, and the client certificate to present. */
export interface TlsOptions {
  /** Replaces the system's roots. */
  readonly caFile?: string | undefined
  readonly certFile?: string | undefined
  readonly keyFile?: string | undefined
  readonly serverName?: string | undefined
  /** Does not verify the server's certificate, and presents no client certificate. */
  readonly insecureSkipVerify?: boolean | undefined
}

/** Connections that are opened at first use, so that a new holder sees renewed certificates. */
export interface LazyAgent {
  open(): Promise<Agent>
  close(): Promise<void>
}

export function lazyAgent(options: TlsOptions): LazyAgent {
  let agent: Promise<Agent> | undefined
  return {
    open() {
      agent ??= openAgent(options)
      return agent
    },
    close: async () => (await agent?.catch(() => undefined))?.destroy(),
  }
}

async function openAgent({ caFile, certFile, keyFile, serverName, insecureSkipVerify }: TlsOptions): Promise<Agent> {
  const read = async (path: string | undefined): Promise<Buffer | undefined> =>
    path && !insecureSkipVerify ? readFile(path) : undefined
  const identity = certFile && keyFile ? { cert: await read(certFile), key: await read(keyFile) } : {}
  const tls = { ...identity, ca: await read(caFile), servername: serverName, rejectUnauthorized: !insecureSkipVerify }
  // As in Go, an intermediate in the CA file is trusted without its root.
  return new Agent({ connect: { ...tls, allowPartialTrustChain: tls.ca !== undefined, minVersion: 'TLSv1.2' } })
}
