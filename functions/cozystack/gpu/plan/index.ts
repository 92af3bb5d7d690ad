import { isDeleted } from '../model/device.ts'
import { followVmis } from './attachments.ts'
import { answerBindRequests } from './bind-requests.ts'
import type { Change } from './change.ts'
import { placeNewOrders, rebindLostSets, reuniteMixedSets } from './orders.ts'
import { addFinalizers, addFinalizersToOrders, release } from './protection.ts'
import { publishClasses, publishNodes, publishSettings } from './publish.ts'
import { relocate } from './relocation.ts'
import type { Graces, Snapshot } from './snapshot.ts'
import { PassState } from './state.ts'
import { recordUsage } from './usage.ts'

export interface Plan extends Graces {
  /** In an order such that stopping after any of them leaves no node overbooked. */
  readonly changes: readonly Change[]
  /** When to run again though nothing changes, in milliseconds from now. */
  readonly after: number | undefined
}

const ENABLED = [
  addFinalizers,
  followVmis,
  reuniteMixedSets,
  answerBindRequests,
  relocate,
  rebindLostSets,
  addFinalizersToOrders,
  placeNewOrders,
  release,
  recordUsage,
  publishClasses,
  publishNodes,
  publishSettings,
]
/** Objects must stay deletable, and billed, after GPUs are turned off. */
const DISABLED = [addFinalizers, addFinalizersToOrders, release, recordUsage]

/** What the binder should write. Each step sees what the earlier ones decided. */
export function planPass(snapshot: Snapshot, now: number): Plan {
  const state = new PassState(snapshot, now)
  for (const step of snapshot.isEnabled ? ENABLED : DISABLED) step(state)
  const { changes, capacity, attachedSince, timers } = state
  const isPolling = snapshot.isEnabled || state.devices().some(isDeleted)
  const after = isPolling ? Math.min(snapshot.settings.resyncMs, timers.nextEnd - now) : undefined
  return { changes, degradedSince: capacity.degradedSince, attachedSince, after }
}
