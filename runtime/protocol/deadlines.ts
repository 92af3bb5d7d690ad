/*
 * Deadlines are ordered: function, then Knative, then bridge. So a run can no longer write by the time anyone gives up
 * on it and tries again. Knative has one limit for all of a Service's functions, so both later deadlines count from the
 * slowest one.
 */

type Timed = readonly { readonly timeoutMs: number }[]

/** Room for a cold start. */
const PLATFORM_MARGIN_MS = 30_000
/** Knative also takes its limit as the Pod's grace period, and its sidecar spends the first 30 s of that draining. */
const SHORTEST_PLATFORM_MS = 60_000
const BRIDGE_MARGIN_MS = 15_000

export function platformTimeoutMs(functions: Timed): number {
  return Math.max(SHORTEST_PLATFORM_MS, ...functions.map(({ timeoutMs }) => timeoutMs + PLATFORM_MARGIN_MS))
}

export function bridgeTimeoutMs(functions: Timed): number {
  return platformTimeoutMs(functions) + BRIDGE_MARGIN_MS
}
