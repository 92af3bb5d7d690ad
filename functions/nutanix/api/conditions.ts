import { byteOrder, timestamp } from 'ebbtide'
import { z } from 'zod'

/** Cluster API's v1beta1 form, which has a severity and needs no reason. */
export const Condition = z.object({
  type: z.string(),
  status: z.string(),
  severity: z.string().optional(),
  reason: z.string().optional(),
  message: z.string().optional(),
  lastTransitionTime: z.string().meta({ format: 'date-time' }),
})
export type Condition = z.output<typeof Condition>

const SEVERITIES = {
  BootstrapDataNotReady: 'Info',
  ClusterInfrastructureNotReady: 'Info',
  ControlplaneNotInitialized: 'Info',
  Deleting: 'Info',
  VMCreating: 'Info',
  DeletionFailed: 'Warning',
  PrismRequestFailed: 'Warning',
  Unsupported: 'Warning',
  VolumeGroupDetachFailed: 'Warning',
  ClusterCategoryCreationFailed: 'Error',
  CredentialRefSecretOwnerSetFailed: 'Error',
  FailedVMTask: 'Error',
  PrismClientInitFailed: 'Error',
  ProjectAssignationFailed: 'Error',
  TrustBundleSecretOwnerSetFailed: 'Error',
  VMAddressesFailed: 'Error',
  VMBootTypeInvalid: 'Error',
  VMConfigInvalid: 'Error',
  VMNameConflict: 'Error',
  VMNotFound: 'Error',
} as const

export type Reason = keyof typeof SEVERITIES

/** The conditions that a run has set so far. Only the last of each type is stored, so nothing flickers. */
export class ConditionSet {
  readonly #byType = new Map<string, Omit<Condition, 'lastTransitionTime'> | undefined>()

  met(type: string): void {
    this.#byType.set(type, { type, status: 'True' })
  }

  unmet(type: string, reason: Reason, message?: string): void {
    this.#byType.set(type, { type, status: 'False', severity: SEVERITIES[reason], reason, ...(message && { message }) })
  }

  remove(type: string): void {
    this.#byType.set(type, undefined)
  }

  appliedTo(stored: readonly Condition[] | undefined, now: Date): Condition[] | undefined {
    const changed = [...this.#byType.values()].flatMap((next): Condition[] => {
      if (!next) return []
      const previous = stored?.find(({ type }) => type === next.type)
      const fields = ['status', 'severity', 'reason', 'message'] as const
      const isSame = previous && fields.every((field) => previous[field] === next[field])
      return [isSame ? previous : { ...next, lastTransitionTime: timestamp(now) }]
    })
    const all = [...(stored?.filter(({ type }) => !this.#byType.has(type)) ?? []), ...changed]
    return all.length > 0 ? all.sort((a, b) => byteOrder(a.type, b.type)) : undefined
  }
}

export function reasonOf(conditions: readonly Condition[] | undefined, type: string): string | undefined {
  const found = conditions?.find((each) => each.type === type)
  return found?.status === 'True' ? 'True' : found?.reason
}
