import type { StatusOf } from 'ebbtide'
import { ConditionUpdates, conditionOf } from '../../api/conditions.ts'
import { initializationOf } from '../../api/contract.ts'
import type { NutanixMachine } from '../../api/index.ts'
import { hasFailed } from './next-step.ts'

type Status = StatusOf<typeof NutanixMachine>

export const PROVISIONED = 'VMProvisioned'
export const ADDRESSED = 'VMAddressesAssigned'
export const PROJECT_ASSIGNED = 'ProjectAssigned'
const READY = 'Ready'

/**
 * Adds what Cluster API reads besides `ready`. It copies the condition `Ready` to the Machine, and from 1.11 on that
 * is the only way in which a failure shows there.
 */
export function inContractForm(status: Status, isDeleting: boolean, now: Date): Status {
  const summary = new ConditionUpdates()
  const unmet = [PROVISIONED, ADDRESSED].map((type) => conditionOf(status, type)).find((it) => it?.status === 'False')
  if (hasFailed({ status }) && !isDeleting) {
    summary.copy(READY, {
      ...{ type: READY, status: 'False', severity: 'Error' },
      reason: unmet?.reason ?? status.failureReason,
      message: unmet?.message ?? (status.failureMessage || undefined),
    })
  } else if (status.ready && !isDeleting) summary.met(READY)
  else if (unmet) summary.copy(READY, unmet)
  return { ...status, ...summary.appliedTo(status, now), initialization: initializationOf(status) }
}
