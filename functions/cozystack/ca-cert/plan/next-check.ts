import type { Condition } from 'ebbtide'

/** Only an edit of the projection can change these. */
const FINAL_REASONS = ['NoRelease', 'MultipleCACertProjections']
const FIRST_WAIT_MS = 2000

/**
 * When to read the Secrets again, in milliseconds. A new release's CA comes within moments, so a projection that is not
 * ready is checked soon, and then less often the longer it has waited.
 */
export function nextCheck(ready: Condition | undefined, now: Date, resyncMs: number): number | undefined {
  if (!ready || ready.status === 'True') return resyncMs
  if (FINAL_REASONS.includes(ready.reason)) return undefined
  const waitedMs = now.getTime() - Date.parse(ready.lastTransitionTime)
  return Math.min(resyncMs, Math.max(FIRST_WAIT_MS, Math.round(waitedMs / 2)))
}
