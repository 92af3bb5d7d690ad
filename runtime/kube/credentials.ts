import type { ConnectionOptions } from 'node:tls'
import type { Clock } from '../util/clock.ts'

export interface Credentials {
  readonly headers: Readonly<Record<string, string | string[]>>
  readonly tls: {
    readonly ca?: string | undefined
    readonly cert?: string | undefined
    readonly key?: string | undefined
    readonly servername?: string | undefined
    readonly checkServerIdentity?: ConnectionOptions['checkServerIdentity']
    readonly rejectUnauthorized?: boolean | undefined
  }
}

/** The current credentials. Passing the ones that the server just refused makes it load them afresh. */
export type CredentialSource = (refused?: Credentials) => Promise<Credentials>

/** The kubelet renews a projected token minutes before it expires, so this is soon enough. */
const REREAD_MS = 60_000

/** Caches what `load` gives for a minute. Many requests that are refused together share one reload. */
export function rotating(clock: Clock, load: (wasRefused: boolean) => Promise<Credentials>): CredentialSource {
  let current: Credentials | undefined
  let loadedAt = 0
  let loading: Promise<Credentials> | undefined

  async function reload(wasRefused: boolean): Promise<Credentials> {
    try {
      current = await load(wasRefused)
    } catch (error) {
      // A file that is being replaced can be unreadable for a moment, while what we hold still works.
      if (wasRefused || !current) throw error
    }
    loadedAt = clock.elapsed()
    return current
  }

  return async (refused) => {
    const wasRefused = refused !== undefined && refused === current
    if (current && !wasRefused && !loading && clock.elapsed() - loadedAt < REREAD_MS) return current
    loading ??= reload(wasRefused).finally(() => {
      loading = undefined
    })
    return loading
  }
}

/** Where the API server is, and how to prove who we are. */
export interface Cluster {
  readonly server: URL
  readonly proxy?: string | undefined
  /** The Pod's namespace, or that of the kubeconfig's context. */
  readonly namespace: string
  readonly credentials: CredentialSource
}
