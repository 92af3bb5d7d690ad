import { controllerOf, type KubeObject, type ObjectOf, PermanentError } from 'ebbtide'
import { ConfigMap, Deployment, HorizontalPodAutoscaler, Secret } from 'ebbtide/kinds'
import type { Config } from '../../api/config.ts'
import { ClusterServingRuntime, type Runtime, ServingRuntime } from '../../api/kinds.ts'
import { isManaged } from '../../api/names.ts'
import type { Demand } from '../../predictor/plan/demand.ts'
import { ensure } from '../../write/ensure.ts'
import { autoscalingOf, hpaOf } from '../plan/autoscaling.ts'
import { type ClaimFacts, claimsOf } from '../plan/claims.ts'
import type { RuntimeContext } from '../uses.ts'
import { deploymentName, deploymentOf, IDLE_MARK, revised } from '../plan/deployment.ts'
import { labelsOf, supports } from '../plan/labels.ts'
import { decideScale } from '../plan/scale.ts'
import { problemsOf } from '../plan/validate.ts'

export interface NamespaceFacts {
  readonly namespace: string
  readonly config: Config
  readonly demands: readonly Demand[]
  /** Why the list of demands may be incomplete. */
  readonly unreadDemand: string | undefined
  readonly claims: ClaimFacts
  /** Why no runtime can be deployed here. */
  readonly obstacle: string | undefined
}

/** The name of the runtime that controls an object, if one does. */
export function owningRuntime({ metadata }: KubeObject): string | undefined {
  const owner = controllerOf(metadata)
  const isRuntime = [ServingRuntime, ClusterServingRuntime].some(
    ({ id }) => id === `${owner?.apiVersion}/${owner?.kind}`,
  )
  return isRuntime ? owner?.name : undefined
}

/** Keeps an active runtime's Deployment and HPA. Returns the time until its grace period ends, if one is running. */
export async function deploy(c: RuntimeContext, runtime: Runtime, facts: NamespaceFacts): Promise<number | undefined> {
  const { config, namespace, unreadDemand } = facts
  if (facts.obstacle) throw new PermanentError('NameTaken', facts.obstacle)
  const problems = problemsOf(runtime.spec, config)
  if (problems.length > 0) throw new PermanentError('InvalidRuntime', problems.join('; '))
  const name = deploymentName(runtime, config)
  const [live, { hasCa }] = await Promise.all([c.get(Deployment, name), checkPreconditions(c, runtime, config)])
  if (live && !isManaged(live.metadata) && owningRuntime(live) !== runtime.metadata.name) {
    throw new PermanentError('NameTaken', `the Deployment ${name} is not ModelMesh's: delete or rename it`)
  }

  const labels = labelsOf(runtime, config)
  const demands = facts.demands.filter(({ type }) => supports(labels, type))
  const { mounted, skipped } = claimsOf(runtime.spec, facts.claims, [
    ...demands,
    ...(unreadDemand ? mountedClaims(live, runtime) : []),
  ])
  const warn = (reason: string, message: string): Promise<void> =>
    c.event(runtime, { type: 'Warning', reason, message: `in ${namespace}, ${message}` })
  if (skipped.length > 0) await warn('ClaimSkipped', `no volume can be named after the claims ${skipped.join(', ')}`)

  const liveReplicas = live?.spec?.replicas ?? 0
  const isHeld = unreadDemand !== undefined && demands.length === 0 && liveReplicas > 0
  if (isHeld)
    await warn('DemandUnknown', `the runtime is not scaled to zero while predictors cannot be read: ${unreadDemand}`)
  const scale = decideScale(
    {
      wanted: runtime.spec.replicas ?? config.podsPerRuntime,
      isInUse: demands.length > 0 || isHeld,
      liveReplicas,
      idleSince: live?.metadata.annotations?.[IDLE_MARK],
      now: c.now(),
    },
    config.scaleToZero,
  )
  const minimum = await keepHpa(c, runtime, name, scale.replicas > 0, warn)
  const replicas = minimum === undefined ? scale.replicas : liveReplicas || minimum
  const wanted = deploymentOf({ runtime, config, claims: mounted, hasCa })
  await ensure(c, Deployment, live, revised(live, wanted, { ...scale, replicas }), runtime)
  return scale.againMs
}

function mountedClaims(
  live: ObjectOf<typeof Deployment> | undefined,
  { spec }: Runtime,
): { claim: string | undefined }[] {
  const added = live?.spec?.template.spec?.volumes?.filter(
    ({ name }) => !spec.volumes?.some((own) => own.name === name),
  )
  return (added ?? []).map(({ persistentVolumeClaim }) => ({ claim: persistentVolumeClaim?.claimName }))
}

async function checkPreconditions(c: RuntimeContext, runtime: Runtime, { tls }: Config): Promise<{ hasCa: boolean }> {
  const product = runtime.metadata.annotations?.productConfig
  if (product && !(await c.get(ConfigMap, product))) {
    throw new Error(`the ConfigMap ${product}, which the annotation productConfig names, does not exist`)
  }
  if (!tls.secretName) return { hasCa: false }
  const secret = await c.get(Secret, tls.secretName)
  if (!secret) throw new Error(`the TLS Secret ${tls.secretName} does not exist`)
  return { hasCa: secret.data?.['ca.crt'] !== undefined }
}

/** Returns the HPA's minimum when an HPA decides the replicas. */
async function keepHpa(
  c: RuntimeContext,
  runtime: Runtime,
  name: string,
  isRunning: boolean,
  warn: (reason: string, message: string) => Promise<void>,
): Promise<number | undefined> {
  const { class: given = 'none' } = autoscalingOf(runtime.metadata)
  if (given !== 'hpa' && given !== 'none') await warn('UnknownAutoscaler', `the autoscaler class "${given}" is ignored`)
  const live = await c.get(HorizontalPodAutoscaler, name)
  const isOurs = live !== undefined && owningRuntime(live) === runtime.metadata.name
  if (given !== 'hpa' || !isRunning) {
    if (isOurs) await c.delete(live)
    return undefined
  }
  const wanted = hpaOf(runtime, name)
  const { minReplicas, maxReplicas = 1, metrics } = wanted.spec ?? {}
  if (!live) await ensure(c, HorizontalPodAutoscaler, live, wanted, runtime)
  else if (!isOurs) await warn('NameTaken', `the HorizontalPodAutoscaler ${name} is not ModelMesh's, and is left alone`)
  else {
    const spec = live.spec && { ...live.spec, minReplicas, maxReplicas, metrics }
    await ensure(c, HorizontalPodAutoscaler, live, { metadata: { name }, spec }, runtime)
  }
  return minReplicas
}
