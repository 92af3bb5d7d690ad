import { type Context, counter, type KubeObject } from 'ebbtide'
import type { Variant } from '../model/variant.ts'
import { desiredReplicas } from './gauges.ts'

export const scalings = counter(
  'wva_replica_scaling_total',
  'Changes of the desired replicas',
  ['variant_name', 'namespace', 'direction', 'reason', 'controller_instance'],
  { goesWith: desiredReplicas },
)

export type Announcer = Pick<
  Context<never, Record<never, never>, { readonly instance: string | undefined }>,
  'count' | 'event' | 'log' | 'settings'
>

export interface Scaling {
  readonly from: number
  readonly to: number
  /** The counter's `reason` label. */
  readonly cause: string
  readonly message: string
}

/** Tells the log, the counter and the variant's Events of a change that has been stored. */
export async function announceScaling(
  c: Announcer,
  about: KubeObject,
  { name, namespace, model }: Variant,
  { from, to, cause: reason, message }: Scaling,
): Promise<void> {
  const direction = to > from ? 'up' : 'down'
  c.log.info({ namespace, variant: name, from, to }, message)
  c.count(scalings, { variant_name: name, namespace, direction, reason, controller_instance: c.settings.instance })
  await c.event(about, {
    reason: to > from ? 'ScaledUp' : to === 0 ? 'ScaledToZero' : 'ScaledDown',
    message: `Desired replicas ${model ? `of ${name} ` : ''}from ${from} to ${to}. ${message}`,
  })
}

export function announceShortage(c: Announcer, about: KubeObject, message: string): Promise<void> {
  return c.event(about, { type: 'Warning', reason: 'ResourceConstrained', message })
}
