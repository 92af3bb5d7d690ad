import type { Condition, ObjectOf } from 'ebbtide'
import type { Gateway } from '../../api/gateway-api.ts'
import type { Tenant } from '../../api/tenant-gateway.ts'

export interface Readiness {
  readonly reason: string
  readonly message: string
  readonly listeners?: NonNullable<Tenant['status']>['listeners']
}

const holds = (list: readonly Condition[] | undefined, type: string): boolean =>
  list?.some((each) => each.type === type && each.status === 'True') ?? false

export function readinessOf({ metadata, spec, status }: ObjectOf<typeof Gateway>): Readiness {
  const listeners = spec.listeners.map(({ name, hostname, tls }) => {
    const reason = faultOf(status?.listeners?.find((each) => each.name === name))
    return { name, hostname, certificateName: tls?.certificateRefs?.[0]?.name, ready: !reason, reason }
  })
  const because = (reason: string, what: string): Readiness => ({
    reason,
    message: `the Gateway ${metadata.name} ${what}`,
    listeners,
  })
  if (!holds(status?.conditions, 'Accepted')) return because('GatewayNotAccepted', 'is not accepted')
  if (!holds(status?.conditions, 'Programmed')) return because('GatewayNotProgrammed', 'is not programmed')
  const waiting = listeners.filter(({ ready }) => !ready).map(({ name }) => name)
  if (waiting.length > 0) return because('ListenersNotReady', `has listeners that are not ready: ${waiting.join(', ')}`)
  return because('Reconciled', 'and its listeners are ready')
}

function faultOf(entry: { conditions?: Condition[] } | undefined): string | undefined {
  if (!entry) return 'Pending'
  if (!holds(entry.conditions, 'Accepted')) return 'NotAccepted'
  return holds(entry.conditions, 'Programmed') ? undefined : 'NotProgrammed'
}
