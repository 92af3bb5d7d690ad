import type { AdmissionContext } from './admission.ts'
import type { Context, NoWrites, ReconcileContext, ScheduleContext, Writes } from './context.ts'
import type { Declarations } from './functions.ts'
import type { Kind } from './kind.ts'
import type { PodAccess, PodContext, PodUse } from './pods.ts'
import type { Settings } from './settings.ts'

type Uses = Declarations & { readonly owns?: readonly Kind[] }

type Reads<U> = U extends { readonly reads: readonly (infer K extends Kind)[] } ? K : never
type Owns<U> = U extends { readonly owns: readonly (infer K extends Kind)[] } ? K : never
type Written<U> = U extends { readonly writes: infer W extends Writes } ? W : NoWrites
type Values<U> = U extends { readonly settings: Settings<infer V> } ? V : unknown
type Pods<U> = PodContext<U extends { readonly pods: readonly PodAccess<infer Use extends PodUse>[] } ? Use : never>

/**
 * The `c` of a function with these declarations. With a kind, it is that of the kind's reconciler, or with
 * `'admission'` that of its validator or mutator. With `'schedule'` in place of a kind, it is a schedule's.
 *
 * @example
 * ```ts
 * const uses = { reads: [Secret], owns: [ConfigMap] }
 * const hasToken = async (c: ContextOf<typeof uses, typeof Deployment>) => Boolean(await c.get(Secret, 'token'))
 * const gate = reconciler(Deployment, {
 *   ...uses,
 *   reconcile: async (_, c) => ((await hasToken(c)) ? c.done() : c.wait('NoToken')),
 * })
 * ```
 */
export type ContextOf<
  U extends Uses,
  Of extends Kind | 'schedule' | undefined = undefined,
  Form extends 'reconciler' | 'admission' = 'reconciler',
> = [Of] extends [infer K extends Kind]
  ? Form extends 'admission'
    ? AdmissionContext<K, Reads<U>, Written<U>, Values<U>>
    : ReconcileContext<K, Reads<U>, Owns<U>, Written<U>, Values<U>> & Pods<U>
  : Of extends 'schedule'
    ? ScheduleContext<Reads<U>, Written<U>, Values<U>> & Pods<U>
    : Context<Reads<U>, Written<U>, Values<U>> & Pods<U>
