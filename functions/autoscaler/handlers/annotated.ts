import { type KeyedFunction, perNamespace } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { VariantAutoscaling } from '../api/variant-autoscaling.ts'
import { Decisions } from '../facts/decisions.ts'
import { declaredOn, isAnnotated } from '../facts/declaration.ts'
import { readMembers, SCALER_KINDS } from '../facts/fleet.ts'
import { belongsToInstance, isOutOfScope } from '../facts/scope.ts'
import { isParked, WORKLOAD_KINDS } from '../facts/target.ts'
import { GAUGES, reportGauges } from '../publish/gauges.ts'
import { scopeSettings } from '../settings.ts'

/**
 * Reports the gauges of a namespace's variants that are declared on an HPA or a ScaledObject. Their decisions are in
 * a state document, which wakes nothing: whoever changes one queues this function.
 */
export const annotated: KeyedFunction = perNamespace(SCALER_KINDS, {
  reads: [VariantAutoscaling.optional().wakes('spec'), ...WORKLOAD_KINDS, Namespace],
  settings: scopeSettings,
  metrics: GAUGES,
  state: [Decisions],
  // Every HPA in the namespace wakes this each time it updates its status.
  minInterval: '1s',
  async reconcile(namespace, c) {
    const { instance } = c.settings
    const listed = await Promise.all(SCALER_KINDS.map((kind) => c.list(kind)))
    const scalers = listed.flat().filter((each) => isAnnotated(each) && belongsToInstance(each.metadata, instance))
    if (scalers.length === 0 || (await isOutOfScope(c, namespace))) return c.done()

    const { declarations, refusals } = declaredOn(scalers, await c.list(VariantAutoscaling))
    const { members, isComplete } = await readMembers(c, declarations)
    if (!isComplete) throw new Error('not every variant could be read, so the gauges stay as they are')
    for (const { object, why } of refusals)
      await c.event(object, { type: 'Warning', reason: 'InvalidConfiguration', message: `Not a variant: ${why}` })
    for (const { declaration, resolution, variant } of members) {
      if (variant) reportGauges(c, variant, instance)
      else
        await c.event(declaration.object, {
          type: 'Warning',
          reason: 'TargetNotFound',
          message: resolution.problem ?? '',
        })
    }
    if (members.some(({ variant }) => variant && isParked(variant.target))) c.enqueue('wake')
    // A cycle that bypassed the bridge could not queue this.
    return c.done({ after: '30s' })
  },
})
