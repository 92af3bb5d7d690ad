import { type KeyedFunction, perNamespace } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { VariantAutoscaling } from '../api/variant-autoscaling.ts'
import { SCALER_KINDS } from '../cluster/scalers.ts'
import { belongsToInstance, isOutOfScope } from '../cluster/scope.ts'
import { TARGET_KINDS } from '../cluster/targets.ts'
import { annotations, declaredOn, isAnnotated } from '../declarations/annotations.ts'
import { readMembers } from '../declarations/fleet.ts'
import { declaredByAll } from '../declarations/variant-autoscaling.ts'
import { isScaledToZero } from '../model/variant.ts'
import { GAUGES, reportGauges } from '../publish/gauges.ts'
import { scopeSettings } from '../settings.ts'
import { Decisions } from '../store/in-document.ts'

/**
 * Reports the gauges of a namespace's variants that are declared on an HPA or a ScaledObject. Their decisions are in
 * a state document, which triggers nothing: whoever changes one queues this function.
 */
export const annotated: KeyedFunction = perNamespace(SCALER_KINDS, {
  select: annotations.select,
  reads: [
    // The selected ones trigger it as its keys. This keeps the others in its lists from doing so.
    ...SCALER_KINDS.map((kind) => kind.wakes('never') as (typeof SCALER_KINDS)[number]),
    VariantAutoscaling.optional().wakes('spec'),
    ...TARGET_KINDS,
    Namespace,
  ],
  settings: scopeSettings,
  metrics: GAUGES,
  state: [Decisions],
  // Every annotated HPA in the namespace triggers this each time it updates its status.
  minInterval: '1s',
  async reconcile(namespace, c) {
    const { instance } = c.settings
    const listed = await Promise.all(SCALER_KINDS.map((kind) => c.list(kind)))
    const scalers = listed.flat().filter((each) => isAnnotated(each) && belongsToInstance(each.metadata, instance))
    if (scalers.length === 0 || (await isOutOfScope(c, namespace))) return c.done()

    const taken = declaredByAll(await c.list(VariantAutoscaling))
    const { declarations, refusals } = declaredOn(scalers, taken)
    const { members, isComplete } = await readMembers(c, new Map([[annotations, declarations]]))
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
    if (members.some(({ variant }) => variant && isScaledToZero(variant))) c.enqueue('wake')
    // Also polls, as a cycle that ran without the bridge cannot queue this function.
    return c.done({ after: '30s' })
  },
})
