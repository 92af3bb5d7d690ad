import { byteOrder, type Condition, conditions, setCondition } from 'ebbtide'
import { z } from 'zod'

/** Cluster API's v1beta1 form, which has a severity and needs no reason or message. */
const V1beta1Condition = z.object({
  type: z.string().describe('What it is about.'),
  status: z.string().describe('`True`, `False` or `Unknown`.'),
  severity: z.string().describe('For a false one: `Info`, `Warning` or `Error`.').optional(),
  reason: z.string().describe('The cause, in one word for programs.').optional(),
  message: z.string().describe('The cause, for people.').optional(),
  lastTransitionTime: z.string().meta({ format: 'date-time' }).describe('When `status` last changed.'),
})
type V1beta1Condition = z.output<typeof V1beta1Condition>

export const conditionFields = {
  conditions: z.array(V1beta1Condition).describe('How each step went.'),
  v1beta2: z
    .object({ conditions: conditions.describe('The same conditions, without a severity.').optional() })
    .describe("The conditions in Kubernetes' standard form."),
}

export interface ConditionFields {
  readonly conditions?: V1beta1Condition[] | undefined
  readonly v1beta2?: { conditions?: Condition[] | undefined } | undefined
}

/** CAPX's CRDs refuse a longer one. */
const MAX_MESSAGE_LENGTH = 10_240

const SEVERITIES = {
  BootstrapDataNotReady: 'Info',
  ClusterInfrastructureNotReady: 'Info',
  ControlplaneNotInitialized: 'Info',
  Deleting: 'Info',
  FailureDomainInUse: 'Info',
  VMCreating: 'Info',
  DeletionFailed: 'Warning',
  FailureDomainNotFound: 'Warning',
  FailureDomainsMisconfigured: 'Warning',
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

type Update = Omit<V1beta1Condition, 'lastTransitionTime'>

/** The conditions that a run has set so far. Only the last of each type is stored, so nothing flickers. */
export class ConditionUpdates {
  readonly #byType = new Map<string, Update | undefined>()

  met(type: string): void {
    this.#byType.set(type, { type, status: 'True', reason: type })
  }

  unmet(type: string, reason: Reason, message = ''): void {
    const details = message ? { message: message.slice(0, MAX_MESSAGE_LENGTH) } : {}
    this.#byType.set(type, { type, status: 'False', severity: SEVERITIES[reason], reason, ...details })
  }

  remove(type: string): void {
    this.#byType.set(type, undefined)
  }

  /** Gives `type` the outcome of another condition. */
  copy(type: string, from: Update): void {
    const { status, severity, reason, message } = from
    this.#byType.set(type, { type, status, severity, reason, message })
  }

  /** Both lists of a status, with these updates. Conditions of other types stay as they are. */
  appliedTo(stored: ConditionFields | undefined, now: Date): ConditionFields {
    const { conditions: before = [], v1beta2: { conditions: standardBefore = [] } = {} } = stored ?? {}
    const updated = [...this.#byType.values()].flatMap((update) => {
      if (!update) return []
      const [{ lastTransitionTime }] = inStandardForm(
        before.find(({ type }) => type === update.type),
        update,
        now,
      )
      return { ...update, lastTransitionTime }
    })
    const all = sorted([...before.filter(({ type }) => !this.#byType.has(type)), ...updated])
    const mirrored = all.flatMap((each) => {
      const kept = standardBefore.find(({ type, status }) => type === each.type && status === each.status)
      return kept && !this.#byType.has(each.type) ? kept : inStandardForm(each, each, now)
    })
    const isOthers = ({ type }: Condition): boolean => !this.#byType.has(type) && !all.some((it) => it.type === type)
    const standard = sorted([...standardBefore.filter(isOthers), ...mirrored])
    return {
      conditions: all.length > 0 ? all : undefined,
      v1beta2: standard.length > 0 ? { conditions: standard } : undefined,
    }
  }
}

function inStandardForm(previous: V1beta1Condition | undefined, update: Update, now: Date): [Condition] {
  const known = (status: string): Condition['status'] => (status === 'True' || status === 'False' ? status : 'Unknown')
  const { type, reason, message } = update
  const status = known(update.status) === 'Unknown' ? 'Unknown' : update.status === 'True'
  const list = previous && [{ ...previous, status: known(previous.status), reason: '', message: '' }]
  // A list of at most one condition, of this type, comes back with exactly one.
  return setCondition(list, { type, status, reason: reason || type, message }, now) as [Condition]
}

function sorted<T extends { readonly type: string }>(list: readonly T[]): T[] {
  return [...new Map(list.map((each) => [each.type, each])).values()].sort((a, b) => byteOrder(a.type, b.type))
}

export function conditionOf(status: ConditionFields | undefined, type: string): V1beta1Condition | undefined {
  return status?.conditions?.find((each) => each.type === type)
}

/** `True`, or the reason why it is not. */
export function reasonOf(status: ConditionFields | undefined, type: string): string | undefined {
  const found = conditionOf(status, type)
  return found?.status === 'True' ? 'True' : found?.reason
}
