import { Deployment, HorizontalPodAutoscaler } from 'ebbtide/kinds'
import type { Hpa } from '../../api/kinds.ts'
import { TARGET_LABEL, targetLabelOf } from '../../api/target-label.ts'
import { attachedHpaOf } from '../../api/tortoise.ts'
import { type Demand, demandOf } from '../plan/demand.ts'
import { DECLARED_ANNOTATION, type Declaration, honourEdits, noteEdits } from '../plan/edits.ts'
import { checkHealth, hasReported } from '../plan/health.ts'
import { newHpa, withMetricsFor } from '../plan/hpa-spec.ts'
import { succeeded } from '../plan/news.ts'
import { noteOmissions, observeVpa } from '../plan/observe.ts'
import { hasHorizontal } from '../plan/pairs.ts'
import { advancePhase, startVertical } from '../plan/phase.ts'
import { derivePolicy } from '../plan/policy.ts'
import { faultInTarget } from '../plan/review.ts'
import { learnReplicas } from '../plan/slots.ts'
import { isFrozen, type Requests } from '../plan/state.ts'
import { refreshRequests, templateRequests } from '../plan/template.ts'
import { recommendUtilization } from '../plan/utilization.ts'
import { recommendRequests } from '../plan/vertical.ts'
import { applyToHpa, ensureHpa, specOf, syncHpa } from './hpa.ts'
import type { Pass, Target } from './pass.ts'
import { reportReplacement } from './report.ts'
import { replaceRequests, restart } from './requests.ts'
import { ensureVpa, readyVpa } from './vpa.ts'

export const FINALIZER = 'tortoise.autoscaling.mercari.com/finalizer'

export async function runPass(pass: Pass, isOverridden: boolean): Promise<void> {
  const hadRequests = pass.state.requests.length > 0
  const { deployment, attached, edits } = await readTargets(pass)
  const demand = demandOf(deployment)
  const declared = templateRequests(deployment.spec?.template ?? {}, pass.facts.config)
  pass.decide(refreshRequests, deployment.spec?.template ?? {})
  pass.state = { ...pass.state, requests: honourEdits(pass.state.requests, edits, pass.state.policy) }
  pass.decide(derivePolicy, attached?.spec)
  pass.decide(advancePhase)

  const hasRecommended = await recommend(pass, attached, demand, declared)
  if (!hasRecommended || pass.state.phase === 'GatheringData') return succeed(pass)
  if (pass.hpa && !isOverridden) await applyToHpa(pass, pass.hpa.found, demand)

  const before = pass.state.requests
  const isStale = await replaceRequests(pass, deployment, edits, hadRequests)
  // The Pods that a restart makes take their requests from the status.
  await succeed(pass)
  reportReplacement(pass, before)
  if (isStale) await restart(pass, deployment)
}

async function readTargets(
  pass: Pass,
): Promise<{ deployment: Target; attached: Hpa | undefined; edits: Declaration[] }> {
  const {
    c,
    tortoise,
    facts: { spec, config, now },
  } = pass
  const [name, hpaName] = [spec.targetRefs.scaleTargetRef.name, attachedHpaOf(spec)]
  const fault = faultInTarget(spec)
  const [deployment, attached] = await Promise.all([
    fault ? undefined : c.get(Deployment, name),
    hpaName === undefined ? undefined : c.get(HorizontalPodAutoscaler, hpaName),
  ])
  const edits =
    deployment && noteEdits(tortoise.metadata, templateRequests(deployment.spec?.template ?? {}, config), now)
  // Labelled even without a target, or every admission review in the namespace would have to read this Tortoise.
  await pass.mark((metadata) => {
    metadata.finalizers = [...new Set([...(metadata.finalizers ?? []), FINALIZER])]
    metadata.labels = { ...metadata.labels, [TARGET_LABEL]: targetLabelOf(name) }
    if (edits) metadata.annotations = { ...metadata.annotations, [DECLARED_ANNOTATION]: JSON.stringify(edits) }
  })
  if (!edits)
    throw new Error(fault ?? `the Deployment ${name}, named in spec.targetRefs.scaleTargetRef, does not exist`)
  if (hpaName && !attached) {
    throw new Error(`the HPA ${hpaName}, named in spec.targetRefs.horizontalPodAutoscalerName, does not exist`)
  }
  return { deployment, attached, edits }
}

/** Reconciles the HPA and the VPA, and learns from them. False while either has no status yet. */
async function recommend(pass: Pass, attached: Hpa | undefined, demand: Demand, declared: Requests): Promise<boolean> {
  const { replicas, serving, isFailing } = demand
  if (pass.state.phase === 'Initializing') {
    await ensureHpa(pass, attached, replicas)
    await ensureVpa(pass)
    return false
  }
  const hpa = await syncHpa(pass, attached, replicas)
  const vpa = await readyVpa(pass)
  if (!vpa) return false
  pass.decide(startVertical)

  if (hpa) {
    pass.hpa = { found: hpa, left: hpa }
    if (!hasReported(hpa)) return false
    pass.decide(checkHealth, hpa)
  }
  pass.decide(observeVpa, vpa)
  pass.decide(noteOmissions, vpa)
  if (isFrozen(pass.state)) return true
  const { policy } = pass.state
  // While nothing is applied no HPA is made, and the recommendations are for the one that would be.
  const planned = hasHorizontal(policy) ? withMetricsFor(policy, newHpa(pass.facts, replicas)).hpa : undefined
  const workload = { replicas, isFailing, declared, hpa: hpa ? specOf(hpa) : planned }
  pass.decide(recommendUtilization, workload)
  if (!isFailing) pass.decide(learnReplicas, serving)
  pass.decide(recommendRequests, workload)
  return true
}

async function succeed(pass: Pass): Promise<void> {
  pass.decide(succeeded)
  await pass.storeNews(pass.state)
}
