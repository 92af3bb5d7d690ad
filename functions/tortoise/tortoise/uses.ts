import type { ContextOf } from 'ebbtide'
import { Deployment, HorizontalPodAutoscaler, Pod } from 'ebbtide/kinds'
import { VerticalPodAutoscaler } from '../api/kinds.ts'
import { Tortoise } from '../api/tortoise.ts'
import { TORTOISE_METRICS } from '../metrics.ts'
import { tortoiseSettings } from '../settings.ts'
import { CONSTRAINT_KINDS } from './read/constraints.ts'
import { OVERRIDE_KINDS } from './read/override.ts'

export const uses = {
  // These watches let a failing Tortoise recover as soon as what it lacks arrives. All else waits for the periodic pass.
  reads: [
    Deployment.wakes('spec'),
    VerticalPodAutoscaler.wakes('spec'),
    HorizontalPodAutoscaler.wakes('never'),
    ...OVERRIDE_KINDS,
    ...CONSTRAINT_KINDS,
  ],
  writes: {
    // Pods are created only as a dry run.
    create: [HorizontalPodAutoscaler, VerticalPodAutoscaler, Pod],
    patch: [HorizontalPodAutoscaler, VerticalPodAutoscaler, Deployment, Tortoise],
    delete: [HorizontalPodAutoscaler, VerticalPodAutoscaler],
  },
  settings: tortoiseSettings,
  metrics: TORTOISE_METRICS,
}

export type TortoiseContext = ContextOf<typeof uses, typeof Tortoise>
