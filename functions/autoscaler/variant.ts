import { isConflict, type KeyedFunction, messageOf, reconciler } from 'ebbtide'
import { Deployment, Namespace } from 'ebbtide/kinds'
import { belongsToInstance, ifForbidden, isExcluded } from './facts/scope.ts'
import { namesDeployment, resolveTarget } from './facts/target.ts'
import { variantOf } from './facts/variant.ts'
import { GAUGES, reportGauges } from './gauges.ts'
import { scopeSettings } from './settings.ts'
import { publishedReplicas, withResolution } from './status.ts'
import { VariantAutoscaling } from './variant-autoscaling.ts'

/**
 * Resolves a variant's target and reports its gauges. It wakes on status changes too, because the gauges follow the
 * stored decision, whichever process made it.
 */
export const variant: KeyedFunction = reconciler(VariantAutoscaling.wakes('always'), {
  reads: [Deployment, Namespace],
  settings: scopeSettings,
  metrics: GAUGES,
  async reconcile(va, c) {
    if (!belongsToInstance(va.metadata, c.settings.instance)) return c.done()
    const [namespace, workload] = await Promise.all([
      c.watchNamespace ? undefined : c.get(Namespace, va.metadata.namespace).catch(ifForbidden(undefined)),
      namesDeployment(va) ? c.get(Deployment, va.spec.scaleTargetRef.name) : undefined,
    ])
    if (isExcluded(namespace?.metadata)) return c.done()

    const resolution = resolveTarget(va, workload)
    const status = withResolution(va, resolution, c.now())
    if (resolution.target) {
      const facts = variantOf(va, resolution.target)
      reportGauges(c, facts, publishedReplicas(va, facts), c.settings.instance)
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
