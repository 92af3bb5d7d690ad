import { type Context, eventType } from 'ebbtide'
import { z } from 'zod'
import type { Change } from '../model/decision.ts'
import type { Variant } from '../model/variant.ts'

/** A variant's decided replica count has changed. The subject is its `NAMESPACE/NAME`. */
export const Decided = eventType(
  'dev.ebbtide.autoscaler.decided.v1',
  z.object({
    namespace: z.string(),
    variant: z.string(),
    model: z.string(),
    from: z.int().min(0),
    to: z.int().min(0),
    reason: z.object({ code: z.string(), message: z.string() }),
    policy: z.string(),
  }),
)

/** Call it just before the write to `recordedIn` that stores the decision. */
export function emitDecided(
  c: Pick<Context, 'emit'>,
  { namespace, name, modelID, model, servedAs }: Variant,
  { from, to, reason, policy }: Change,
  options: NonNullable<Parameters<Context['emit']>[2]>,
): void {
  const why = { code: reason.code, message: reason.describe() }
  const data = {
    namespace,
    variant: name,
    model: servedAs?.[0] ?? model?.name ?? modelID,
    from,
    to,
    reason: why,
    policy,
  }
  c.emit(Decided, { subject: `${namespace}/${name}`, data }, options)
}
