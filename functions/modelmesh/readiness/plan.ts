import { hash } from 'node:crypto'
import { byteOrder, type Metadata } from 'ebbtide'

/*
 * A mesh's EndpointSlices change with every Pod that starts, and a predictor that watched them would run each time. So
 * each served namespace has a ConfigMap that changes only with the ready addresses, and predictors watch that. It holds
 * everything in its metadata, which is all that a watch sees. It only saves work: a predictor that finds it absent or
 * behind polls.
 */

export const READINESS_RECORD = 'ebbtide-modelmesh-readiness'
/** `true` while the mesh has a ready address, else `false`. */
export const READY_LABEL = 'modelmesh.ebbtide.dev/v1-ready'
const ADDRESSES = 'modelmesh.ebbtide.dev/v1-addresses'
const CHANGED_AT = 'modelmesh.ebbtide.dev/v1-changed-at'
const TLS_VERSION = 'modelmesh.ebbtide.dev/v1-tls-version'

const POLL_MS = 3000
/** A new Pod, or a new `tc-config`, takes a while to reach the mesh's other Pods. The kubelet alone may take 90 s. */
const RECHECKS_AFTER_CHANGE_MS = [10_000, 120_000]

/**
 * What can change a predictor's status, apart from its spec and the mesh's writes to etcd.
 *
 * - `outage`: only the loss of the last ready Pod.
 * - `pods`: any change of the ready Pods.
 * - `placement`: that too, but the mesh may learn of it later than we do.
 */
export type Awaited = 'outage' | 'pods' | 'placement'

function digestOf(addresses: readonly string[]): string {
  return hash('sha256', [...new Set(addresses)].sort(byteOrder).join(), 'base64url').slice(0, 16)
}

/** @param tlsVersion Of the TLS Secret, so that a new certificate retries the calls that failed with the old one. */
export function recordFor(
  addresses: readonly string[],
  tlsVersion: string | undefined,
  stored: Metadata | undefined,
  now: Date,
): { labels: Record<string, string>; annotations: Record<string, string | undefined> } {
  const digest = digestOf(addresses)
  const since = stored?.annotations?.[ADDRESSES] === digest ? stored.annotations[CHANGED_AT] : undefined
  return {
    labels: { [READY_LABEL]: String(addresses.length > 0) },
    annotations: { [ADDRESSES]: digest, [CHANGED_AT]: since ?? now.toISOString(), [TLS_VERSION]: tlsVersion },
  }
}

/**
 * When a predictor must run again although the record has not changed. The record may miss a short-lived state that the
 * predictor saw, so it can be relied on only once the two agree.
 *
 * @param record For `outage`, given only while it says that no Pod is ready.
 * @param addresses The ready ones that the predictor saw.
 */
export function recheckDelayMs(
  awaited: Awaited,
  record: Metadata | undefined,
  addresses: readonly string[],
  now: Date,
): number | undefined {
  if (awaited === 'outage') return record ? POLL_MS : undefined
  if (record?.annotations?.[ADDRESSES] !== digestOf(addresses)) return POLL_MS
  if (awaited === 'pods') return undefined
  const age = now.getTime() - Date.parse(record.annotations[CHANGED_AT] ?? '')
  const next = RECHECKS_AFTER_CHANGE_MS.find((at) => at > age)
  return next && next - Math.max(age, 0)
}
