import type { ContextOf } from 'ebbtide'
import { ApplicationDefinition } from '../api/application-definition.ts'
import { HelmRelease } from '../api/flux.ts'
import { SECRET_READS, SECRET_WRITES } from '../api/secret.ts'
import { TenantProjection } from '../api/tenant-projection.ts'
import { secretSettings } from '../settings.ts'

export const uses = {
  reads: [
    ...SECRET_READS,
    TenantProjection.wakes('spec'),
    HelmRelease.optional().wakes('spec'),
    ApplicationDefinition.wakes('spec'),
  ],
  writes: SECRET_WRITES,
  settings: secretSettings,
}

export type CaContext = ContextOf<typeof uses, typeof TenantProjection>
