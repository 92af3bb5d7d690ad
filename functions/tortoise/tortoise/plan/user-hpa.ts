import { isDeepStrictEqual } from 'node:util'
import type { Metadata } from 'ebbtide'
import type { MetricSpec } from 'ebbtide/types/autoscaling/v2'
import { z } from 'zod'
import type { Hpa, HpaSpec } from '../../api/kinds.ts'
import { attachedHpaOf, type Tortoise } from '../../api/tortoise.ts'
import { parseAnnotation } from './annotation.ts'
import { isSameBehavior } from './hpa-spec.ts'

/*
 * A user's HPA carries two specs while Tortoise tunes it: the user's, and the one last written. Whatever differs from
 * the second is a later edit of the user's, and so belongs to the first.
 */

export const ORIGINAL_ANNOTATION = 'tortoise.ebbtide.dev/v1-original'

const outline = z.object({ maxReplicas: z.int(), metrics: z.array(z.object({ type: z.string() })).optional() })
const spec = z.custom<HpaSpec>((value) => outline.safeParse(value).success)
const Record = z.object({ original: spec, written: spec })

type Annotated = Pick<Partial<Metadata>, 'name' | 'annotations'>

export const ownHpaName = ({ metadata }: Tortoise): string => `tortoise-hpa-${metadata.name}`

export function isTuned({ annotations }: Annotated): boolean {
  return annotations?.[ORIGINAL_ANNOTATION] !== undefined
}

/** It stays the user's after its name is taken out of the Tortoise's spec. */
export function isUsersHpa(tortoise: Tortoise, hpa: Annotated): boolean {
  return attachedHpaOf(tortoise.spec) !== undefined || hpa.name !== ownHpaName(tortoise) || isTuned(hpa)
}

export function scalesTarget({ spec }: Tortoise, hpa: Pick<Hpa, 'spec'>): boolean {
  const { kind, name } = hpa.spec?.scaleTargetRef ?? {}
  return kind === 'Deployment' && name === spec.targetRefs.scaleTargetRef.name
}

/** The HPA as it would be if Tortoise had never changed it. */
export function usersSpec({ annotations }: Annotated, current: HpaSpec): HpaSpec {
  const record = parseAnnotation(Record, annotations?.[ORIGINAL_ANNOTATION])
  if (!record) return current
  const { original, written } = record
  const { maxReplicas } = current.maxReplicas === written.maxReplicas ? original : current
  const { minReplicas = 1 } = current.minReplicas === written.minReplicas ? original : current
  return {
    ...current,
    minReplicas: Math.min(minReplicas, maxReplicas),
    maxReplicas,
    metrics: usersMetrics(original.metrics, written.metrics, current.metrics),
    behavior: isSameBehavior(current.behavior, written.behavior) ? original.behavior : current.behavior,
  }
}

/** The annotation to store along with `written`. */
export function recordOriginal(stored: Annotated, current: HpaSpec, written: HpaSpec): Record<string, string> {
  return { [ORIGINAL_ANNOTATION]: JSON.stringify({ original: usersSpec(stored, current), written }) }
}

function usersMetrics(
  original: MetricSpec[] = [],
  written: MetricSpec[] = [],
  current: MetricSpec[] = [],
): MetricSpec[] {
  const subjectOf = (metric: MetricSpec): unknown =>
    JSON.parse(JSON.stringify(metric, (key, value) => (key === 'target' ? undefined : value)))
  const twinIn = (list: MetricSpec[], metric: MetricSpec): MetricSpec | undefined =>
    list.find((other) => isDeepStrictEqual(subjectOf(other), subjectOf(metric)))
  const edited = current.filter((metric) => !written.some((other) => isDeepStrictEqual(other, metric)))
  const kept = original.filter((metric) => twinIn(current, metric) || !twinIn(written, metric))
  return [
    ...kept.map((metric) => twinIn(edited, metric) ?? metric),
    ...edited.filter((metric) => !twinIn(kept, metric)),
  ]
}
