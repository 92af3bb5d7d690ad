import { ApiError, isConflict, messageOf, PermanentError } from 'ebbtide'
import { Deployment } from 'ebbtide/kinds'
import type { Config } from '../../api/config.ts'
import type { Runtime } from '../../api/index.ts'
import { assertAsRead, isManaged } from '../../api/names.ts'
import type { Demand } from '../../predictor/plan/demand.ts'
import { autoscalingOf } from '../plan/autoscaling.ts'
import { type ClaimFacts, claimsOf, mountedClaims } from '../plan/claims.ts'
import { deploymentName, deploymentOf, EXTERNAL_MARK, IDLE_MARK, revised } from '../plan/deployment.ts'
import { labelsOf, supports } from '../plan/labels.ts'
import { owningRuntime } from '../plan/owner.ts'
import { decideScale, externalScale } from '../plan/scale.ts'
import { problemsOf } from '../plan/validate.ts'
import { readPrerequisites } from '../read.ts'
import type { RuntimesContext } from '../uses.ts'
import { writeHpa } from './hpa.ts'

const RETRY_MS = 15_000

interface NamespaceFacts {
  readonly namespace: string
  readonly config: Config
  readonly demands: readonly Demand[]
  /** Why the list of demands may be incomplete. */
  readonly unreadDemand: string | undefined
  readonly claims: ClaimFacts
  /** Why no runtime can be deployed here. */
  readonly obstacle: string | undefined
}

/** A failure is reported on its runtime and not thrown, as that would put the others' grace periods into backoff. */
export async function deployAll(
  c: RuntimesContext,
  active: readonly Runtime[],
  facts: NamespaceFacts,
): Promise<{ deployed: Set<Runtime>; timers: number[]; conflict: unknown }> {
  const result = { deployed: new Set<Runtime>(), timers: [] as number[], conflict: undefined as unknown }
  for (const runtime of active) {
    try {
      const againMs = await deploy(c, runtime, facts)
      result.deployed.add(runtime)
      if (againMs !== undefined) result.timers.push(againMs)
    } catch (error) {
      c.signal.throwIfAborted()
      if (isConflict(error)) {
        result.conflict = error
        continue
      }
      const isRefused = error instanceof ApiError && (error.status === 422 || error.status === 400)
      const reason = error instanceof PermanentError ? error.reason : isRefused ? 'InvalidRuntime' : 'DeployFailed'
      if (reason === 'DeployFailed') result.timers.push(RETRY_MS)
      c.log.warn({ runtime: runtime.metadata.name, error: messageOf(error) }, 'could not deploy a runtime')
      await c.event(runtime, { type: 'Warning', reason, message: `in ${facts.namespace}, ${messageOf(error)}` })
    }
  }
  return result
}

/** Writes an active runtime's Deployment and HPA. Returns the time until its grace period ends, if one is running. */
async function deploy(c: RuntimesContext, runtime: Runtime, facts: NamespaceFacts): Promise<number | undefined> {
  const { config, namespace, unreadDemand } = facts
  if (facts.obstacle) throw new PermanentError('NameTaken', facts.obstacle)
  const problems = problemsOf(runtime.spec, config)
  if (problems.length > 0) throw new PermanentError('InvalidRuntime', problems.join('; '))
  const name = deploymentName(runtime, config)
  const [stored, { hasCa }] = await Promise.all([c.get(Deployment, name), readPrerequisites(c, runtime, config)])
  if (stored && !isManaged(stored.metadata) && owningRuntime(stored) !== runtime.metadata.name) {
    throw new PermanentError('NameTaken', `the Deployment ${name} is not ModelMesh's: delete or rename it`)
  }

  const labels = labelsOf(runtime, config)
  const demands = facts.demands.filter(({ type }) => supports(labels, type))
  const { mounted, skipped } = claimsOf(runtime.spec, facts.claims, [
    ...demands,
    ...(unreadDemand ? mountedClaims(stored?.spec?.template.spec?.volumes ?? [], runtime.spec) : []),
  ])
  const warn = (reason: string, message: string): Promise<void> =>
    c.event(runtime, { type: 'Warning', reason, message: `in ${namespace}, ${message}` })
  if (skipped.length > 0) await warn('ClaimSkipped', `no volume can be named after the claims ${skipped.join(', ')}`)

  const { [IDLE_MARK]: idleSince, [EXTERNAL_MARK]: handedOver } = stored?.metadata.annotations ?? {}
  const counts = { wanted: runtime.spec.replicas ?? config.podsPerRuntime, liveReplicas: stored?.spec?.replicas ?? 0 }
  const isExternal = autoscalingOf(runtime.metadata).class === 'external'
  const isHeld = !isExternal && unreadDemand !== undefined && demands.length === 0 && counts.liveReplicas > 0
  if (isHeld)
    await warn('DemandUnknown', `the runtime is not scaled to zero while predictors cannot be read: ${unreadDemand}`)
  const scale = isExternal
    ? externalScale(counts, handedOver !== undefined)
    : decideScale({ ...counts, isInUse: demands.length > 0 || isHeld, idleSince, now: c.now() }, config.scaleToZero)
  const minimum = await writeHpa(c, runtime, name, scale.replicas > 0, warn)
  const replicas = minimum === undefined ? scale.replicas : counts.liveReplicas || minimum
  const wanted = deploymentOf({ runtime, config, claims: mounted, hasCa })
  const { metadata, spec } = revised(stored, wanted, { ...scale, replicas })
  await c.createOrPatch(Deployment, { name }, { controller: runtime, adopt: 'always', stored }, (deployment, found) => {
    assertAsRead(stored, found)
    Object.assign(deployment.metadata, metadata)
    deployment.spec = spec
  })
  return scale.againMs
}
