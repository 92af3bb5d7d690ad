import { isDeepStrictEqual } from 'node:util'
import { isConflict, type KeyedFunction, messageOf, reconciler } from 'ebbtide'
import { ConfigMap, Namespace } from 'ebbtide/kinds'
import { type Model, ModelAutoscaler, variantStatusIn } from '../api/model-autoscaler.ts'
import { asStored } from '../api/model-status/index.ts'
import { lastDecisionFor } from '../api/model-status/variant.ts'
import { withWorkloads } from '../api/model-status/workloads.ts'
import { belongsToInstance, isOutOfScope } from '../cluster/scope.ts'
import { areCyclesSuspended } from '../cluster/suspension.ts'
import { readTarget, TARGET_KINDS } from '../cluster/targets.ts'
import { untilBoundsChange } from '../declarations/model-autoscaler/bounds.ts'
import { declaredBy } from '../declarations/model-autoscaler/declare.ts'
import { clamp, isInShadow, type Variant, variantOf } from '../model/variant.ts'
import { GAUGES, reportGauges } from '../publish/gauges.ts'
import { reportStatus, STATUS_GAUGES } from '../publish/model-gauges.ts'
import { canStart } from '../scale-from-zero/choose.ts'
import { modelSettings } from '../settings.ts'
import { forgetHistory, History } from '../store/history.ts'

const RETRY_MS = 30_000

/** Whether the last cycle was for another spec, or for bounds that a schedule or the end of a pin has since moved. */
function needsCycle({ metadata, status }: Model, variants: readonly Variant[]): boolean {
  const isOutside = (variant: Variant): boolean =>
    variant.decided !== undefined && clamp(variant.decided, variant) !== variant.decided
  return (
    status?.observedGeneration !== metadata.generation ||
    (status?.mode !== 'Paused' && variants.some((each) => !each.rival && isOutside(each)))
  )
}

/**
 * Keeps a ModelAutoscaler's replica counts and gauges current, and asks for a cycle when it should not wait for the next
 * tick. It decides nothing.
 */
export const model: KeyedFunction = reconciler(ModelAutoscaler.optional().wakes('always'), {
  // No `select`: beside `gone` that takes a finalizer, which would hold up a deletion once the autoscaler is removed.
  reads: [...TARGET_KINDS, Namespace, ConfigMap.wakes('never')],
  settings: modelSettings,
  metrics: [...GAUGES, ...STATUS_GAUGES],
  state: [History],
  async reconcile(object, c) {
    const { instance } = c.settings
    const { metadata } = object
    if (!belongsToInstance(metadata, instance) || (await isOutOfScope(c, metadata.namespace))) return c.done()
    const now = c.now()
    // Only a cycle looks for other scalers.
    const declarations = declaredBy(object, (_, { name }) => variantStatusIn(object, name)?.scaledBy, now.getTime())
    const resolved = await Promise.all(
      declarations.map(async (declaration) => {
        const { target } = await readTarget(c, declaration)
        return target ? [variantOf(declaration, target, lastDecisionFor(declaration))] : []
      }),
    )
    const variants = resolved.flat()

    reportStatus(c, object, variants)
    // An HPA would act on a shadow's gauge, and add it to that of another variant with the same name.
    const published = variants.filter((each) => each.decided !== undefined && !isInShadow(each) && !each.rival)
    for (const variant of published) reportGauges(c, variant, instance)
    if (variants.some(canStart)) c.enqueue('wake')
    if (needsCycle(object, variants) && !(await areCyclesSuspended(c))) c.enqueue('evaluate')

    const after = untilBoundsChange(object, now.getTime())
    const status = asStored(withWorkloads(object, new Map(variants.map(({ name, target }) => [name, target])), now))
    try {
      if (!isDeepStrictEqual(status, object.status)) await c.saveStatus(object, status)
      return c.done({ after })
    } catch (error) {
      if (isConflict(error)) throw error
      // A failed run would leave the old gauges up, and an HPA may follow those.
      c.log.error({ error: messageOf(error) }, 'could not write the status; the gauges are reported all the same')
      return c.done({ after: Math.min(after ?? RETRY_MS, RETRY_MS) })
    }
  },
  async gone(key, c) {
    await forgetHistory(c, key)
  },
})
