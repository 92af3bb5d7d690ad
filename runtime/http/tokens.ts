import { hash } from 'node:crypto'
import type { JWTVerifyGetKey } from 'jose'
import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import type { KubeClient } from '../kube/client.ts'
import { Refusal } from '../protocol/message.ts'
import type { Clock } from '../util/clock.ts'
import { messageOf } from '../util/errors.ts'

const Identity = z.object({
  username: z.string(),
  uid: z.string().optional(),
  groups: z.array(z.string()).optional(),
  extra: z.record(z.string(), z.array(z.string())).optional(),
})
export type Identity = z.output<typeof Identity>

/** Throws a 401 `Refusal` for a bad token, and any other error when it cannot tell. */
export type VerifyToken = (token: string) => Promise<Identity>

const TokenReview = z.object({
  status: z.object({
    authenticated: z.boolean().optional(),
    audiences: z.array(z.string()).optional(),
    error: z.string().optional(),
    user: z.unknown().optional(),
  }),
})

const refused = (why: string): Refusal => new Refusal(401, `the bearer token was refused: ${why}`)

function post(kube: KubeClient, action: string, path: string, spec: object): Promise<unknown> {
  const headers = { 'content-type': 'application/json' }
  return kube.request(action, { method: 'POST', path, headers, body: JSON.stringify({ spec }) })
}

/**
 * Asks the API server, which also knows whether the token's Pod and ServiceAccount still exist. Needs a cluster-wide
 * permission.
 */
export function byTokenReview(kube: KubeClient, audience?: string): VerifyToken {
  return async (token) => {
    const spec = { token, audiences: audience ? [audience] : undefined }
    const answer = await post(kube, 'review a token', '/apis/authentication.k8s.io/v1/tokenreviews', spec)
    const { status } = TokenReview.parse(answer)
    if (!status.authenticated) throw refused(status.error ?? 'the API server does not know it')
    // An authenticator that ignores audiences answers for the API server's own.
    if (audience && !status.audiences?.includes(audience)) throw refused(`it is not for the audience ${audience}`)
    return Identity.parse(status.user)
  }
}

/** Lets through those whom RBAC allows to `get` the path. */
export function permittedToGet(kube: KubeClient, path: string, verify: VerifyToken): VerifyToken {
  return async (token) => {
    const identity = await verify(token)
    const { username: user, ...rest } = identity
    const spec = { user, ...rest, nonResourceAttributes: { verb: 'get', path } }
    const answer = await post(kube, 'review access', '/apis/authorization.k8s.io/v1/subjectaccessreviews', spec)
    const { status } = z.object({ status: z.object({ allowed: z.boolean() }) }).parse(answer)
    if (!status.allowed) throw new Refusal(403, `${user} may not get ${path}`)
    return identity
  }
}

const KEYS_REQUEST = {
  method: 'GET',
  path: '/openid/v1/jwks',
  headers: { accept: 'application/jwk-set+json' },
} as const
/** A stream of forged tokens must not become a stream of requests to the API server. */
const KEYS_COOLDOWN_MS = 10_000

/** Checks the signature against the cluster's published keys, which every ServiceAccount may read. */
export function bySigningKeys(kube: KubeClient, audience: string | undefined, clock: Clock): VerifyToken {
  let keys: JWTVerifyGetKey | undefined
  return async (token) => {
    const { createRemoteJWKSet, customFetch, errors, jwtVerify } = await import('jose')
    // The URL is never dialled: the client knows the API server's address, and logs in.
    keys ??= createRemoteJWKSet(new URL(KEYS_REQUEST.path, 'https://kubernetes.default.svc'), {
      cooldownDuration: KEYS_COOLDOWN_MS,
      [customFetch]: async () => Response.json(await kube.request("read the cluster's signing keys", KEYS_REQUEST)),
    })
    const options = { audience, currentDate: new Date(clock.now()), requiredClaims: ['exp', 'sub'], clockTolerance: 30 }
    try {
      return { username: String((await jwtVerify(token, keys, options)).payload.sub) }
    } catch (error) {
      throw error instanceof errors.JOSEError ? refused(messageOf(error)) : error
    }
  }
}

const REVIEWS_PER_SECOND = 10
const REVIEWS_IN_A_BURST = 50
const BUDGETS = 1000

/**
 * Rate-limits TokenReviews, so that forged tokens cannot flood the API server. Once the shared limit is reached, a
 * token with a valid signature counts against a limit for its own ServiceAccount, so a flood locks nobody out.
 */
export function rateLimited(review: VerifyToken, bySignature: VerifyToken, clock: Clock): VerifyToken {
  const budgets = new LRUCache<string, { readonly left: number; readonly at: number }>({ max: BUDGETS })
  const spend = (account: string): boolean => {
    const at = clock.elapsed()
    const last = budgets.get(account) ?? { left: REVIEWS_IN_A_BURST, at }
    const left = Math.min(REVIEWS_IN_A_BURST, last.left + ((at - last.at) / 1000) * REVIEWS_PER_SECOND)
    budgets.set(account, { left: left >= 1 ? left - 1 : left, at })
    return left >= 1
  }
  return async (token) => {
    if (!spend('')) {
      const signed = await bySignature(token).catch(() => undefined)
      if (!signed || !spend(signed.username)) throw new Refusal(429, 'too many tokens are waiting to be checked')
    }
    return review(token)
  }
}

const ACCEPTED_MS = 60_000
const REFUSED_MS = 5000
const CACHED_TOKENS = 1000

/** Remembers briefly whether a token was accepted, by its hash. A check that could not be made is not remembered. */
export function cached(verify: VerifyToken, clock: Clock): VerifyToken {
  const checks = new LRUCache<string, { readonly identity: Promise<Identity>; until: number }>({ max: CACHED_TOKENS })
  return (token) => {
    const id = hash('sha256', token, 'base64')
    const known = checks.get(id)
    if (known && clock.elapsed() < known.until) return known.identity
    const check = { identity: verify(token), until: clock.elapsed() + ACCEPTED_MS }
    checks.set(id, check)
    check.identity.catch((error: unknown) => {
      check.until = clock.elapsed() + (error instanceof Refusal ? REFUSED_MS : 0)
      // Or a stream of made-up tokens would push out the good ones.
      if (error instanceof Refusal && error.status === 429) checks.delete(id)
    })
    return check.identity
  }
}
