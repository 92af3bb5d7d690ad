import { isConflict, type KeyedFunction, messageOf, reconciler } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { lastDecisionIn, withResolution } from '../api/status.ts'
import { VariantAutoscaling } from '../api/variant-autoscaling.ts'
import { belongsToInstance, isOutOfScope } from '../cluster/scope.ts'
import { readTarget, TARGET_KINDS } from '../cluster/targets.ts'
import { declaredBy, variantAutoscalings } from '../declarations/variant-autoscaling.ts'
import { isScaledToZero, variantOf } from '../model/variant.ts'
import { GAUGES, reportGauges } from '../publish/gauges.ts'
import { scopeSettings } from '../settings.ts'

/**
 * Resolves a variant's target and reports its gauges. It runs on status changes too, because the gauges follow the
 * stored decision, whichever process made it.
 */
export const variant: KeyedFunction = reconciler(VariantAutoscaling.wakes('always'), {
  select: variantAutoscalings.select,
  reads: [...TARGET_KINDS, Namespace],
  settings: scopeSettings,
  metrics: GAUGES,
  async reconcile(va, c) {
    if (!belongsToInstance(va.metadata, c.settings.instance)) return c.done()
    const declaration = declaredBy(va)
    const [isIgnored, resolution] = await Promise.all([
      isOutOfScope(c, declaration.namespace),
      readTarget(c, declaration),
    ])
    if (isIgnored) return c.done()

    const status = withResolution(va, resolution, c.now())
    if (resolution.target) {
      reportGauges(c, variantOf(declaration, resolution.target, lastDecisionIn(va)), c.settings.instance)
      if (isScaledToZero(resolution)) c.enqueue('wake')
      status.actuation &&= { applied: true }
    }
    try {
      await c.saveStatus(va, status)
      return c.done()
    } catch (error) {
      if (isConflict(error)) throw error
      // A failed run would leave the old gauges up, and those are what the replicas follow.
      c.log.error({ error: messageOf(error) }, 'could not write the status; the gauges are reported all the same')
      return c.done({ after: '30s' })
    }
  },
})
