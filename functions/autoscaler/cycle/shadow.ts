import { groupBy } from 'ebbtide'
import { z } from 'zod'
import { keptFor, type Learning, type Section, WEEK_MS } from '../model/memory.ts'
import { IDLE_KV, type ObservedModel, type ObservedVariant, type Sample } from '../model/sample.ts'
import type { ServedVariant } from '../model/server.ts'
import { type Supply, UNHINDERED } from '../model/supply.ts'
import { isScaledToZero, modelKey, readyIn } from '../model/variant.ts'

/*
 * A model in shadow has two sizes: the one that another scaler gives its workloads, and that of its own course. The
 * demand and each replica's capacity are measured on the first, and every decision goes on from the second.
 */

const Entry = z.object({ at: z.number() })

/** When each model in shadow was last seen with a request, by `namespace/modelID`. */
export const lastRequests: Section<z.output<typeof Entry>> = {
  name: 'lastRequests',
  schema: Entry,
  carryOver: keptFor(WEEK_MS),
}

/** The variant as if its last decision had been applied. A course begins at the workload's size. */
export function onOwnCourse(variant: ServedVariant): ServedVariant {
  const { target: actual, decided: replicas = actual.specReplicas } = variant
  const counts = { specReplicas: replicas, statusReplicas: replicas, current: replicas, pending: 0 }
  return { ...variant, actual, target: { ...actual, ...counts, olderPods: 0, isRollingOut: false } }
}

/** Replicas that the cluster refuses to the other scaler would not come to this one either. */
export function supplyOnOwnCourse({ target }: ServedVariant, actual: Supply): Supply {
  const { stuck, ceiling, obstacle, noWayBack, isDirect } = actual
  return { ...UNHINDERED, ceiling: Math.max(target.specReplicas, ceiling - stuck), obstacle, noWayBack, isDirect }
}

export function hasRequests({ members, reading }: ObservedModel): boolean {
  const isBusy = ({ kv, queue, served }: Sample): boolean => kv > IDLE_KV || queue > 0 || !!served
  return !!reading.queuedRequests || members.some(({ samples }) => samples.some(isBusy))
}

const IDLE: Sample = {
  ...{ kv: 0, queue: 0, kvTokens: 0, usedTokens: 0, avgIn: 0, avgOut: 0, hitRate: 0, ttft: 0, itl: 0, arrival: 0 },
  ...{ waiting: 0, served: 0, growth: 0, flow: { served: 0, growth: 0, meanKv: 0, meanRunning: 0, waiting: 0 } },
}

/**
 * What policies are shown of the models in shadow: the real samples, on variants that are on their own course.
 * @param observed The same models as they really run. One whose workloads are all at zero is not among them.
 */
export function observeOwnCourses(
  variants: readonly ServedVariant[],
  observed: readonly ObservedModel[],
  learning: Learning,
): ObservedModel[] {
  const running = new Map(observed.map((model) => [modelKey(model), model]))
  return [...groupBy(variants, modelKey)].flatMap(([key, own]) => {
    const [first] = own
    const real = running.get(key)
    if (real && hasRequests(real)) learning.notes(lastRequests).set(key, { at: learning.now })
    if (!first || own.every((each) => isScaledToZero(each) && each.min === 0)) return []
    if (real) return { ...real, members: own.flatMap((variant) => memberOf(variant, real) ?? []) }

    // The other scaler has taken it to zero, and would start it again for a request.
    const { namespace, modelID, model } = first
    const { retentionMs = 0 } = model ?? {}
    const idleMs = learning.now - (learning.known(lastRequests).get(key)?.at ?? 0)
    const members = own
      .filter((variant) => !isScaledToZero(variant))
      .map((variant) => ({ variant, samples: [IDLE], readings: [], gap: undefined }))
    const reading = { inFlight: 0, recent: { [retentionMs]: Number(idleMs < retentionMs) } }
    return members.length > 0 ? { namespace, modelID, members, reading } : []
  })
}

function memberOf(variant: ServedVariant, { members }: ObservedModel): ObservedVariant | undefined {
  const real = members.find((each) => each.variant.id === variant.id)
  const hasData = members.some(({ samples }) => samples.length > 0)
  // A variant with no ready replica lacks no data, while another has some.
  if (!real || (hasData && real.samples.length === 0 && readyIn(real.variant.target) === 0))
    return isScaledToZero(variant) ? undefined : { variant, samples: [], readings: [], gap: undefined }
  return { ...real, variant: { ...variant, server: real.variant.server, actual: real.variant.target } }
}
