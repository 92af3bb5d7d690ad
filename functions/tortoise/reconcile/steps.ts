import { type ObjectOf, timestamp } from 'ebbtide'
import { Deployment, HorizontalPodAutoscaler } from 'ebbtide/kinds'
import { checkHealth, hasReported } from '../decide/health.ts'
import { observeVpa } from '../decide/observe.ts'
import { hasHorizontal } from '../decide/pairs.ts'
import { advancePhase, startVertical } from '../decide/phase.ts'
import { derivePolicy } from '../decide/policy.ts'
import { faultInTarget } from '../decide/review.ts'
import { applyRequests, owesRestart } from '../decide/rollout.ts'
import { learnReplicas } from '../decide/slots.ts'
import { isFrozen, withCondition } from '../decide/state.ts'
import { refreshRequests } from '../decide/template.ts'
import { recommendUtilization } from '../decide/utilization.ts'
import { recommendRequests } from '../decide/vertical.ts'
import type { Hpa } from '../kinds.ts'
import { attachedHpaOf, modeOf } from '../tortoise.ts'
import { applyToHpa, ensureHpa, recordedHpa, specOf, syncHpa } from './hpa.ts'
import { despiteStatusChanges, type Pass } from './pass.ts'
import { reportReplacement } from './report.ts'
import { ensureVpa, readyVpa } from './vpa.ts'

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt'

type Target = ObjectOf<typeof Deployment>

export async function runPass(pass: Pass, isOverridden: boolean): Promise<void> {
  const hadRequests = pass.state.requests.length > 0
  const { deployment, attached } = await readTargets(pass)
  const { replicas = 1, template = {} } = deployment.spec ?? {}
  pass.decide(refreshRequests, template)
  pass.decide(derivePolicy, attached?.spec)
  pass.decide(advancePhase)

  const hasRecommended = await recommend(pass, attached, replicas)
  if (!hasRecommended || pass.state.phase === 'GatheringData') return succeed(pass)
  if (pass.hpa && !isOverridden) await applyToHpa(pass, pass.hpa.found)

  const before = pass.state.requests
  pass.decide(applyRequests)
  // The Pods that a restart makes take their requests from the status.
  await succeed(pass)
  reportReplacement(pass, before)
  const isStale = !hadRequests || owesRestart(pass.state, pass.facts, template.metadata?.annotations?.[RESTARTED_AT])
  if (pass.facts.isApplying && isStale) await restart(pass, deployment)
}

async function readTargets({ c, facts: { spec } }: Pass): Promise<{ deployment: Target; attached: Hpa | undefined }> {
  const fault = faultInTarget(spec)
  if (fault) throw new Error(fault)
  const [name, hpaName] = [spec.targetRefs.scaleTargetRef.name, attachedHpaOf(spec)]
  const [deployment, attached] = await Promise.all([
    c.get(Deployment, name),
    hpaName === undefined ? undefined : c.get(HorizontalPodAutoscaler, hpaName),
  ])
  if (!deployment) throw new Error(`the Deployment ${name}, named in spec.targetRefs.scaleTargetRef, does not exist`)
  if (hpaName && !attached) {
    throw new Error(`the HPA ${hpaName}, named in spec.targetRefs.horizontalPodAutoscalerName, does not exist`)
  }
  return { deployment, attached }
}

/** Sees to the HPA and the VPA, and learns from them. False while either has nothing to say yet. */
async function recommend(pass: Pass, attached: Hpa | undefined, replicas: number): Promise<boolean> {
  if (pass.state.phase === 'Initializing') {
    await ensureHpa(pass, attached)
    await ensureVpa(pass)
    return false
  }
  const synced = modeOf(pass.facts.spec) === 'Off' ? undefined : await syncHpa(pass, attached, replicas)
  const vpa = await readyVpa(pass)
  if (!vpa) return false
  pass.decide(startVertical)

  if (hasHorizontal(pass.state.policy)) {
    const hpa = synced ?? (await recordedHpa(pass))
    if (!hpa) {
      const name = pass.state.targets.horizontalPodAutoscaler || 'that a Horizontal resource needs'
      throw new Error(`the HPA ${name} does not exist, and is not made while updateMode is Off`)
    }
    pass.hpa = { found: hpa, left: hpa }
    if (!hasReported(hpa)) return false
    pass.decide(checkHealth, hpa)
  }
  pass.decide(observeVpa, vpa)
  if (isFrozen(pass.state)) return true
  const workload = { replicas, hpa: pass.hpa && specOf(pass.hpa.found) }
  pass.decide(recommendUtilization, workload)
  pass.decide(learnReplicas, replicas)
  pass.decide(recommendRequests, workload)
  return true
}

async function succeed(pass: Pass): Promise<void> {
  pass.state = withCondition(pass.state, 'FailedToReconcile', false, pass.facts.now)
  await pass.store(pass.state)
}

async function restart(pass: Pass, deployment: Target): Promise<void> {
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
