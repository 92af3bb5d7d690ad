import type { Headers } from './rate-limiter.ts'

/* Prism Central may hand a request to another server. The request carries credentials and bootstrap data. */

const REDIRECTS = [302, 307, 308]

export interface Redirect {
  readonly origin: string
  readonly path: string
  readonly cookie: string | undefined
  /** The host is not one that was named, so only the cluster's own trust bundle can vouch for it. */
  readonly needsBundle: boolean
}

export interface RedirectPolicy {
  readonly origin: string
  readonly redirectHosts: readonly string[]
  readonly trustBundle: string
}

/** A redirect that is not followed. The message completes "Prism Central …". */
export class RefusedRedirect extends Error {
  override readonly name = 'RefusedRedirect'
}

export function isRedirect(status: number): boolean {
  return REDIRECTS.includes(status)
}

export function untrusted(origin: string): RefusedRedirect {
  const remedy = 'if that host may have the credentials, add it to --prism-redirect-hosts'
  return new RefusedRedirect(`redirected to ${origin}, which is not trusted: ${remedy}`)
}

/** Where to repeat a request for `path`. Throws `RefusedRedirect` if it must not be. */
export function redirectIn(headers: Headers, path: string, policy: RedirectPolicy): Redirect {
  const { location, 'x-redirect-token': token } = headers
  const base = new URL(path, policy.origin)
  if (typeof location !== 'string' || !location || !URL.canParse(location, base.href)) {
    throw new RefusedRedirect('redirected without a valid Location')
  }
  const { protocol, hostname, origin, pathname, search } = new URL(location, base)
  if (protocol !== 'https:') throw new RefusedRedirect('redirected to an address that is not HTTPS')
  const needsBundle = hostname !== base.hostname && !policy.redirectHosts.includes(hostname)
  if (needsBundle && !policy.trustBundle) throw untrusted(origin)
  return { origin, path: pathname + search, cookie: typeof token === 'string' ? token : undefined, needsBundle }
}
