import type { ContextOf } from 'ebbtide'
import { ConfigMap, Deployment, Namespace, Service } from 'ebbtide/kinds'
import { ServiceMonitor } from '../api/index.ts'
import { meshSettings } from '../settings.ts'

const WRITTEN = [Service, ServiceMonitor.optional()]

export const uses = {
  reads: [...WRITTEN, Namespace, ConfigMap, Deployment.wakes('spec')],
  writes: { create: WRITTEN, patch: WRITTEN, delete: WRITTEN, finalizers: [Deployment, Service] },
  settings: meshSettings,
}

export type ServiceContext = ContextOf<typeof uses>
