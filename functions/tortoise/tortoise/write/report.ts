import type { Hpa } from '../../api/kinds.ts'
import { modeOf } from '../../api/tortoise.ts'
import * as metrics from '../../metrics.ts'
import { milli } from '../plan/amounts.ts'
import { targetOf } from '../plan/hpa-spec.ts'
import { type Pair, pairsOf, pairsScaled, readyPairs, requestOf, scalingOf } from '../plan/pairs.ts'
import { candidateRequests, changesBetween } from '../plan/rollout.ts'
import { findSlot } from '../plan/slots.ts'
import { conditionOf, PHASES, type Requests } from '../plan/state.ts'
import { proposedBounds, recommendedTarget } from '../plan/tune.ts'
import type { Pass } from './pass.ts'

/** Each metric uses only the labels that it declares. */
function labelsOf({ tortoise: { metadata, spec }, state }: Pass, pair?: Pair): Record<string, string | undefined> {
  const { kind, name } = spec.targetRefs.scaleTargetRef
  return {
    tortoise_name: metadata.name,
    namespace: metadata.namespace,
    controller_name: name,
    controller_kind: kind,
    kube_deployment: name,
    hpa_name: state.targets.horizontalPodAutoscaler,
    container_name: pair?.container,
    resource_name: pair?.resource,
  }
}

export function countChanges(pass: Pass, changes: readonly { from: number; to: number }[]): void {
  for (const { from, to } of changes) {
    if (to !== from) pass.c.count(to > from ? metrics.INCREASES : metrics.DECREASES, labelsOf(pass))
  }
}

export function reportReplacement(pass: Pass, before: Requests): void {
  const after = pass.state.requests
  if (after === before) return
  countChanges(
    pass,
    changesBetween(before, after).filter((pair) => requestOf(after, pair) !== undefined),
  )
  for (const pair of pairsOf(after).filter((each) => requestOf(after, each) !== undefined)) {
    const saved = milli(requestOf(before, pair)) - milli(requestOf(after, pair))
    pass.c.gauge(metrics.NET_REQUEST[pair.resource], labelsOf(pass, pair), saved)
  }
}

/** These follow from the status and the HPA alone, so they are the same whichever process made the last decision. */
export function reportGauges(pass: Pass): void {
  const { c, state, facts } = pass
  const mode = modeOf(facts.spec)
  const place = (update_mode: string, tortoise_phase: string): void => {
    const isCurrent = update_mode === mode && tortoise_phase === state.phase
    c.gauge(metrics.TORTOISE_NUMBER, { ...labelsOf(pass), update_mode, tortoise_phase }, Number(isCurrent))
  }
  for (const phase of PHASES) place(mode, phase)
  for (const other of ['Off', 'Auto', 'Emergency']) if (other !== mode) place(other, state.phase)

  const scaled = pairsOf(state.policy).filter((pair) => scalingOf(state.policy, pair) !== 'Off')
  reportRequests(pass, metrics.PROPOSED_REQUEST, candidateRequests(state), scaled)
  if (facts.isApplying && conditionOf(state, 'VerticalRecommendationUpdated')?.status === 'True') {
    reportRequests(pass, metrics.APPLIED_REQUEST, state.requests, pairsOf(state.requests))
  }
  reportHpa(pass)
}

function reportRequests(pass: Pass, gauges: typeof metrics.PROPOSED_REQUEST, requests: Requests, pairs: Pair[]): void {
  for (const pair of pairs) {
    const amount = requestOf(requests, pair)
    if (amount === undefined) continue
    const value = pair.resource === 'cpu' ? milli(amount) : Math.ceil(milli(amount) / 1000)
    pass.c.gauge(gauges[pair.resource], labelsOf(pass, pair), value)
  }
}

function reportHpa(pass: Pass): void {
  const { c, state, facts } = pass
  const { found, left } = pass.hpa ?? {}
  type Bounds = { min: number; max: number }
  const boundsOf = ({ spec }: Hpa): Bounds => ({ min: spec?.minReplicas ?? 1, max: spec?.maxReplicas ?? 0 })
  const report = (gauges: metrics.HpaGauges, bounds: Bounds, pairs: Pair[], target: (pair: Pair) => unknown): void => {
    c.gauge(gauges.min, labelsOf(pass), bounds.min)
    c.gauge(gauges.max, labelsOf(pass), bounds.max)
    for (const pair of pairs) {
      const value = target(pair)
      if (typeof value === 'number') c.gauge(gauges.target, labelsOf(pass, pair), value)
    }
  }
  if (found)
    report(metrics.ACTUAL_HPA, boundsOf(found), pairsScaled(state.policy, 'Horizontal'), (pair) =>
      targetOf(found.spec, pair),
    )

  const ready = readyPairs(state)
  if (ready.length === 0 || !findSlot(state.minSlots, facts.now) || !findSlot(state.maxSlots, facts.now)) return
  const proposed = proposedBounds(state, facts)
  report(metrics.PROPOSED_HPA, proposed, ready, (pair) => recommendedTarget(state, pair))
  if (!facts.isApplying || !left) return
  const applied = boundsOf(left)
  report(metrics.APPLIED_HPA, applied, ready, (pair) => targetOf(left.spec, pair))
  c.gauge(metrics.NET_HPA.min, labelsOf(pass), applied.min - proposed.min)
  c.gauge(metrics.NET_HPA.max, labelsOf(pass), applied.max - proposed.max)
}
