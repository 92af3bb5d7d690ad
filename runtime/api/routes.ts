import type { Hono, Context as HonoContext } from 'hono'
import type { Key } from '../protocol/key.ts'
import type { ReadingContext } from './context.ts'
import type { Declarations } from './functions.ts'
import type { Kind } from './kind.ts'

/** The Hono environment of a set's own routes: `c.var.ebbtide` reads the cluster and enqueues keys. */
export interface RouteEnv<Read extends Kind = never, Values = unknown> {
  Variables: {
    ebbtide: ReadingContext<Read, Values> & {
      /** Queues a key of a function in this set. Resolves once the bridge has it. */
      enqueue(functionName: string, key?: Key): Promise<void>
    }
  }
}

/** `'service-account'` takes the tokens of the allowed senders. A function lets in the requests for which it gives `true`. */
type Authenticate<Read extends Kind, Values> =
  'service-account' | 'none' | { check(c: HonoContext<RouteEnv<Read, Values>>): boolean | Promise<boolean> }['check']

export type RoutesOptions<Read extends Kind = Kind, Values = unknown> = Pick<
  Declarations<Read, never, Values>,
  'reads' | 'settings' | 'timeout'
> & {
  /** Adds routes and middleware. Their paths follow `/NAME`. */
  mount(app: Hono<RouteEnv<Read, Values>>): unknown
} & (
    | { readonly public?: false; readonly authenticate?: Authenticate<Read, Values> }
    | { readonly public: true; readonly authenticate: Authenticate<Read, Values> }
  )

export type Routes = RoutesOptions & { readonly form: 'routes' }

/**
 * A Hono app of the set's own, served under `/NAME`. Only one that is `public` can be reached from outside the cluster,
 * and it must say how it authenticates.
 *
 * @example
 * ```ts
 * const api = routes({
 *   reads: [Deployment],
 *   mount: (app) =>
 *     app.post('/refresh/:namespace', async (c) => {
 *       const { list, enqueue } = c.var.ebbtide
 *       for (const { metadata } of await list(Deployment, c.req.param())) await enqueue('rollout', metadata)
 *       return c.body(null, 202)
 *     }),
 * })
 * ```
 */
export function routes<Read extends Kind = never, Values = unknown>(options: RoutesOptions<Read, Values>): Routes {
  const { authenticate = options.public ? undefined : 'service-account' } = options
  if (typeof authenticate !== 'function' && authenticate !== 'service-account' && authenticate !== 'none') {
    throw new TypeError("say how these routes authenticate: by a function, 'service-account' or 'none'")
  }
  return { ...options, authenticate, form: 'routes' } as unknown as Routes
}
