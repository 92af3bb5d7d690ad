import type { ContextOf } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { Workload, WorkloadMonitor } from '../api/workloads.ts'
import { bucketSettings } from '../settings.ts'
import { SOURCE_KINDS } from './plan/sources.ts'

const SOURCES = Object.values(SOURCE_KINDS)

export const uses = {
  reads: [...SOURCES, Workload, WorkloadMonitor.wakes('spec'), Namespace],
  writes: { create: [Workload], patch: [Workload], delete: [Workload], finalizers: SOURCES },
  settings: bucketSettings,
}

export type MonitorContext = ContextOf<typeof uses, typeof WorkloadMonitor>
