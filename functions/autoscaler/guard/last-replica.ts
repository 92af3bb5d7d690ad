import { reasons } from '../model/reason.ts'
import { DEFAULT_COST } from '../model/variant.ts'
import type { Decided, Rule } from './rule.ts'

const because = reasons({ LastReplica: () => 'Kept at one: only scale to zero takes the last replica' })

const costOf = ({ variant }: Decided): number => variant.cost || DEFAULT_COST

/**
 * Keeps a ready replica in each role, unless the model is proved idle. Allocation could otherwise remove the last among
 * variants of equal cost, or beside a variant whose Pods never start.
 */
export const keepLastReplica: Rule = (role) => {
  const serving = role.filter(({ variant: { target } }) => target.pending < target.current)
  const candidates = serving.length > 0 ? serving : role.filter(({ variant }) => variant.target.current > 0)
  if (candidates.some(({ decision }) => decision.replicas > 0 || decision.isIdle)) return role
  const [cheapest] = candidates.toSorted((a, b) => costOf(a) - costOf(b))
  return role.map((each) =>
    each === cheapest ? { ...each, decision: { ...each.decision, replicas: 1, reason: because.LastReplica() } } : each,
  )
}
