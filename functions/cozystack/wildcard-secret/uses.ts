import type { ContextOf } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { SECRET_READS, SECRET_WRITES } from '../api/secret.ts'
import { TenantGateway } from '../api/tenant-gateway.ts'
import { secretSettings } from '../settings.ts'

export const uses = {
  reads: [...SECRET_READS, Namespace, TenantGateway.optional().wakes('spec')],
  writes: SECRET_WRITES,
  settings: secretSettings,
}

export type WildcardContext = ContextOf<typeof uses>
