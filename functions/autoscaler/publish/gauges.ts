import { type Context, gauge } from 'ebbtide'
import { isScaledToZero, publishedReplicas, type Variant } from '../model/variant.ts'

const LABELS = ['variant_name', 'namespace', 'accelerator_type', 'controller_instance'] as const

export const desiredReplicas = gauge('wva_desired_replicas', 'The replicas that the variant should have', LABELS)
const currentReplicas = gauge('wva_current_replicas', "The replicas in the status of the variant's workload", LABELS)
const desiredRatio = gauge('wva_desired_ratio', 'Desired over current replicas, or desired when there are none', LABELS)

const shortOfCapacity = gauge(
  'wva_short_of_capacity',
  "1 while the variant's model needs more than it is getting",
  LABELS,
)

export const GAUGES = [desiredReplicas, currentReplicas, desiredRatio, shortOfCapacity]

export function reportGauges(c: Pick<Context, 'gauge'>, variant: Variant, instance: string | undefined): void {
  const { name, namespace, target } = variant
  const desired = publishedReplicas(variant)
  const labels = { variant_name: name, namespace, accelerator_type: target.accelerator, controller_instance: instance }
  c.gauge(desiredReplicas, labels, desired)
  c.gauge(currentReplicas, labels, target.statusReplicas)
  c.gauge(desiredRatio, labels, desired / (target.statusReplicas || 1))
  c.gauge(shortOfCapacity, labels, variant.isShortOfCapacity && !isScaledToZero(variant) ? 1 : 0)
}
