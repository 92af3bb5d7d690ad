import { isDeepStrictEqual } from 'node:util'
import { type Context, isConflict, mapConcurrently } from 'ebbtide'
import { type VA, type VAStatus, VariantAutoscaling } from '../api/variant-autoscaling.ts'
import type { Verdict } from '../decide/verdict.ts'
import { type DecisionChange, storeDecisions, storedFor } from '../facts/decisions.ts'
import { isVA } from '../facts/declaration.ts'
import type { Fleet, Member } from '../facts/fleet.ts'
import { standingOf } from '../facts/variant.ts'
import { conditionOf, failureReason, replicasAfter, withResolution, withVerdict } from '../status.ts'
import { type Announcer, announceScaling, announceShortage } from './announce.ts'

type Publisher = Announcer &
  Pick<
    Context<typeof VariantAutoscaling, { status: [typeof VariantAutoscaling] }>,
    'get' | 'saveStatus' | 'state' | 'enqueue' | 'now'
  >

/** A verdict that has been stored, and the explanation that it replaced. */
interface Stored {
  readonly member: Member
  readonly earlierWhy: string | undefined
}

const CONCURRENT_WRITES = 16

/** Stores the verdicts that change something, then announces them. Throws at the end, so one failure stops no other. */
export async function publishVerdicts(
  c: Publisher,
  fleet: Fleet,
  verdicts: ReadonlyMap<string, Verdict>,
): Promise<void> {
  const failures: unknown[] = []
  const noteFailure = (error: unknown): Stored[] => {
    failures.push(error)
    return []
  }
  const stored = await Promise.all([
    writeDecisions(c, fleet, verdicts).catch(noteFailure),
    writeStatuses(c, fleet.members, verdicts, noteFailure),
  ])
  await mapConcurrently(stored.flat(), CONCURRENT_WRITES, (each) =>
    announce(c, each, verdicts.get(each.member.declaration.id)),
  )
  if (failures.length > 0) throw new Error(`${failures.length} decisions were not stored`, { cause: failures[0] })
}

async function writeStatuses(
  c: Publisher,
  members: readonly Member[],
  verdicts: ReadonlyMap<string, Verdict>,
  noteFailure: (error: unknown) => Stored[],
): Promise<Stored[]> {
  const now = c.now()
  const pending = members.flatMap((member) => {
    const {
      declaration: { id, object: va },
      resolution,
      variant,
    } = member
    if (!isVA(va)) return []
    const verdict = verdicts.get(id)
    const statusFor = (current: VA): VAStatus =>
      variant && verdict ? withVerdict(current, variant, verdict, now) : withResolution(current, resolution, now)
    const status = statusFor(va)
    const moves = status.desiredOptimizedAlloc?.numReplicas !== standingOf(va).decided
    return isDeepStrictEqual(status, va.status) ? [] : { member, va, status, statusFor, moves }
  })
  // New decisions first, in case a large fleet runs out of time.
  pending.sort((a, b) => Number(b.moves) - Number(a.moves))
  const written = await mapConcurrently(pending, CONCURRENT_WRITES, ({ member, va, status, statusFor }) =>
    c
      .saveStatus(va, status)
      .catch((error: unknown) => (isConflict(error) ? saveOnLatest(c, va, statusFor) : Promise.reject(error)))
      .then(
        (saved) => (saved ? [{ member, earlierWhy: conditionOf(va, 'OptimizationReady')?.message }] : []),
        noteFailure,
      ),
  )
  return written.flat()
}

/** The `variant` function writes the status too. Its writes leave a decision valid; a new spec or decision does not. */
async function saveOnLatest(c: Publisher, read: VA, statusFor: (va: VA) => VAStatus): Promise<VA | undefined> {
  const latest = await c.get(VariantAutoscaling, read.metadata)
  const basis = (va: VA): unknown[] => [va.metadata.uid, va.metadata.generation, standingOf(va)]
  return latest && isDeepStrictEqual(basis(latest), basis(read)) ? c.saveStatus(latest, statusFor(latest)) : undefined
}

async function writeDecisions(c: Publisher, fleet: Fleet, verdicts: ReadonlyMap<string, Verdict>): Promise<Stored[]> {
  const { decisions } = fleet
  // A wake-up that was stored since the fleet was read is newer than this cycle's verdict.
  const changeTo = (id: string, next: DecisionChange['next']): DecisionChange => ({
    id,
    next,
    holdsOver: (stored) => isDeepStrictEqual(stored, decisions.get(id)),
  })
  const members = fleet.members.filter(({ declaration }) => !isVA(declaration.object))
  const changes = members.flatMap(({ declaration: { id, object }, variant }) => {
    const verdict = verdicts.get(id)
    if (!variant || !verdict) return []
    const decided = replicasAfter(variant, verdict)
    const { uid } = object.metadata
    const next = {
      uid,
      ...(decided === undefined ? {} : { decided }),
      isMeasured: verdict.replicas !== undefined,
      why: verdict.why,
    }
    return isDeepStrictEqual(next, decisions.get(id)) ? [] : changeTo(id, next)
  })
  const present = new Set(members.map(({ declaration }) => declaration.id))
  const gone = fleet.isComplete ? [...decisions.keys()].filter((id) => !present.has(id)) : []
  const ids = await storeDecisions(c, [...changes, ...gone.map((id) => changeTo(id, undefined))])
  const stored = members.filter(({ declaration }) => ids.has(declaration.id))
  for (const namespace of new Set(stored.map(({ declaration }) => declaration.namespace)))
    c.enqueue('annotated', { namespace })
  return stored.map((member) => ({ member, earlierWhy: storedFor(member.declaration, decisions)?.why }))
}

async function announce(c: Publisher, { member, earlierWhy }: Stored, verdict: Verdict | undefined): Promise<void> {
  const {
    variant,
    declaration: { object },
  } = member
  if (!variant || !verdict) return
  const { why } = verdict
  const from = variant.decided ?? variant.target.specReplicas
  const to = replicasAfter(variant, verdict) ?? from
  if (to !== from) {
    const reason = verdict.replicas === undefined ? 'safety-net' : verdict.isIdle ? 'scale-to-zero' : verdict.mode
    await announceScaling(c, object, variant, { from, to, reason, why })
  }
  if (why === earlierWhy) return
  if (verdict.replicas !== undefined) {
    if (verdict.isLimited) await announceShortage(c, object, why)
  } else if (!isVA(object)) {
    // An HPA or a ScaledObject has no condition of ours to say this in.
    await c.event(object, { type: 'Warning', reason: failureReason(verdict), message: why })
  }
}
