import { ApiError, ownerReferenceTo, timestamp, unreviewedNamespaces } from 'ebbtide'
import { Deployment, Pod } from 'ebbtide/kinds'
import { POD_NOTE } from '../../api/pod-note.ts'
import { type Constraints, quotaAgainstGrowth, type SizedSpec, withServerDefaults } from '../plan/constraints.ts'
import { type Declaration, honourEdits } from '../plan/edits.ts'
import { fitPod } from '../plan/fit.ts'
import { applyRequests, candidateRequests, owesRestart } from '../plan/rollout.ts'
import { type Requests, withWarning } from '../plan/state.ts'
import { readConstraints } from '../read/constraints.ts'
import { despiteStatusChanges, type Pass, type Target } from './pass.ts'

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt'

interface Obstacle {
  readonly reason: string
  readonly message: string
}

const NOT_REVIEWED: Obstacle = {
  reason: 'PodsNotReviewed',
  message:
    "the requests stay as they are, because the Pod admission webhook skips Tortoise's own namespace, kube-system and Knative's: move the workload or Tortoise",
}

function refused(why: string): Obstacle {
  const message = `the requests stay as they are, because Pods with the recommended ones could not be made: ${why}`
  return { reason: 'PodRefused', message }
}

/** Replaces the requests in the pass's state, unless Pods could not be made with them. True if a restart is due. */
export async function replaceRequests(
  pass: Pass,
  deployment: Target,
  edits: readonly Declaration[],
  hadRequests: boolean,
): Promise<boolean> {
  const { state, facts } = pass
  const { template, replicas = 1 } = deployment.spec ?? {}
  if (!facts.isApplying || !template?.spec) {
    pass.state = withWarning(applyRequests(state, facts), 'ResizeLimited', facts.now, undefined)
    return false
  }
  const constraints = await readConstraints(pass.c)
  // A quota's room changes with other Pods, so it can delay a change but does not alter the requests.
  const ranges: Constraints = { ...constraints, quotas: [] }
  const declared = withServerDefaults(template.spec, ranges)
  const fit = (requests: Requests): ReturnType<typeof fitPod> => fitPod(declared, requests, facts.config, ranges)
  const { requests, limitedBy } = fit(honourEdits(candidateRequests(state), edits, state.policy))
  const next = applyRequests(state, facts, requests)

  const isStale = !hadRequests || owesRestart(next, facts, template.metadata?.annotations?.[RESTARTED_AT])
  if (isStale || next.requests !== state.requests) {
    const { spec } = fit(next.requests)
    const quota = quotaAgainstGrowth(fit(state.requests).spec, spec, replicas, constraints)
    const obstacle = quota ? refused(`${quota} has no room for them`) : await rehearse(pass, deployment, spec)
    if (obstacle) {
      pass.state = withWarning(state, 'ResizeLimited', facts.now, obstacle)
      return false
    }
  }
  const why = limitedBy ? { reason: 'Constrained', message: `the requests are kept within ${limitedBy}` } : undefined
  pass.state = withWarning(next, 'ResizeLimited', facts.now, why)
  return isStale
}

/** Creates a Pod as a dry run, since any admission rule may refuse it, and a restart takes the old ones down. */
async function rehearse({ c }: Pass, deployment: Target, spec: SizedSpec): Promise<Obstacle | undefined> {
  const { labels, annotations } = deployment.spec?.template.metadata ?? {}
  // A fixed name keeps the refusal's text the same from pass to pass. Some clusters refuse a Pod without an owner.
  const metadata = {
    name: `tortoise-dry-run-${deployment.metadata.uid}`,
    labels,
    annotations,
    ownerReferences: [ownerReferenceTo(deployment)],
  }
  try {
    const made = await c.create(Pod, { metadata, spec }, { dryRun: true })
    // A webhook configuration of the user's own may cover these namespaces too.
    const mayBeSkipped = unreviewedNamespaces(c.settings.podNamespace).includes(deployment.metadata.namespace)
    return mayBeSkipped && made.metadata.annotations?.[POD_NOTE] === undefined ? NOT_REVIEWED : undefined
  } catch (error) {
    if (error instanceof ApiError && [400, 403, 422].includes(error.status)) return refused(error.message)
    throw error
  }
}

export async function restart(pass: Pass, deployment: Target): Promise<void> {
  const { c, facts } = pass
  const { name } = deployment.metadata
  const template = { metadata: { annotations: { [RESTARTED_AT]: timestamp(facts.now) } } }
  await despiteStatusChanges(
    deployment,
    () => c.get(Deployment, name),
    (current) => c.patch<Target>(current, { spec: { template } }),
  )
  await pass.tell({ reason: 'RestartDeployment', message: `restarted the Deployment ${name} for its new requests` })
}
