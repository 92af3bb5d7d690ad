import { isDeepStrictEqual } from 'node:util'
import { VerticalPodAutoscaler, type Vpa } from '../../api/kinds.ts'
import type { Spec, Tortoise } from '../../api/tortoise.ts'
import { isMadeHere } from '../plan/made-here.ts'
import { isVpaReady } from '../plan/observe.ts'
import { despiteStatusChanges, type Pass } from './pass.ts'

type VpaSpec = NonNullable<Vpa['spec']>
type ContainerPolicies = NonNullable<NonNullable<VpaSpec['resourcePolicy']>['containerPolicies']>

export function vpaNameOf({ metadata }: Tortoise): string {
  return `tortoise-monitor-${metadata.name}`
}

export function isOwnVpa({ status }: Tortoise, vpa: Vpa): boolean {
  const isRecorded = status?.targets?.verticalPodAutoscalers.some(({ name }) => name === vpa.metadata.name)
  return isRecorded || isMadeHere(vpa, 'targetRef')
}

/** Maximums are left out, so that the VPA shows what a container would need. */
function policiesOf({ resourcePolicy = [] }: Spec): ContainerPolicies {
  return resourcePolicy.map(({ containerName, minAllocatedResources: minAllowed = {} }) =>
    Object.keys(minAllowed).length > 0 ? { containerName, minAllowed } : { containerName },
  )
}

/** Makes the monitor VPA, or adopts one that an earlier Tortoise left. Returns it, unless it has only now been pointed at the Deployment. */
export async function ensureVpa(pass: Pass): Promise<Vpa | undefined> {
  const { c, facts } = pass
  const name = vpaNameOf(pass.tortoise)
  const targetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: facts.spec.targetRefs.scaleTargetRef.name }
  const monitoring = { targetRef, updatePolicy: { updateMode: 'Off' } }
  const found = await c.get(VerticalPodAutoscaler, name)
  if (found && !isOwnVpa(pass.tortoise, found)) {
    throw new Error(
      `the VPA ${name} is in the way, and is not this Tortoise's: delete it, or give the Tortoise another name`,
    )
  }
  const isMonitoring = found?.spec?.targetRef?.name === targetRef.name && found.spec.updatePolicy?.updateMode === 'Off'
  if (!found) {
    const containerPolicies = policiesOf(facts.spec).filter(({ minAllowed }) => minAllowed)
    const spec = { ...monitoring, resourcePolicy: { containerPolicies } }
    await c.create(VerticalPodAutoscaler, { metadata: { name }, spec })
    await pass.tell({ reason: 'VPACreated', message: `created the VPA ${name}` })
  } else if (!isMonitoring) await writeVpa(pass, found, monitoring)

  const { targets } = pass.state
  if (!targets.verticalPodAutoscalers.some((listed) => listed.name === name)) {
    const verticalPodAutoscalers = [...targets.verticalPodAutoscalers, { name, role: 'Monitor' as const }]
    pass.state = { ...pass.state, targets: { ...targets, verticalPodAutoscalers } }
  }
  return isMonitoring ? found : undefined
}

/** The monitor VPA, once it has a recommendation for some container. */
export async function readyVpa(pass: Pass): Promise<Vpa | undefined> {
  const vpa = await ensureVpa(pass)
  if (!vpa || !isVpaReady(vpa, pass.state)) return undefined
  const containerPolicies = policiesOf(pass.facts.spec)
  // The VPA's own webhook may add fields to an entry, and those are no reason to write.
  const stored = (vpa.spec?.resourcePolicy?.containerPolicies ?? []).map(({ containerName, minAllowed }) =>
    minAllowed ? { containerName, minAllowed } : { containerName },
  )
  if (!isDeepStrictEqual(stored, containerPolicies))
    await writeVpa(pass, vpa, { resourcePolicy: { containerPolicies } })
  return vpa
}

function writeVpa({ c }: Pass, vpa: Vpa, spec: VpaSpec): Promise<Vpa> {
  return despiteStatusChanges(
    vpa,
    () => c.get(VerticalPodAutoscaler, vpa.metadata.name),
    (current) => c.patch<Vpa>(current, { spec }),
  )
}
