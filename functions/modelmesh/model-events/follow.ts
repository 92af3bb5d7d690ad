import { setTimeout as delay } from 'node:timers/promises'
import { type Context, mapConcurrently, messageOf } from 'ebbtide'
import { type EtcdEvent, openEtcd, type Prefix } from '../clients/etcd/client.ts'
import type { EtcdConnection } from '../clients/etcd/secret.ts'
import { parseRecord } from '../encoding.ts'
import type { PredictorKey } from '../predictor/plan/keys.ts'

type Named = Omit<PredictorKey, 'namespace'>

export interface Following {
  readonly connection: EtcdConnection
  /** The prefix of one mesh's keys. */
  readonly base: string
  readonly retryMs: number
  readonly auditMs: number
  readonly log: Context['log']
  readonly signal: AbortSignal
  /** The predictors that should be in the mesh. */
  expected(): Promise<readonly Named[]>
  emit(predictor: Named): Promise<void>
}

const SENDS_AT_ONCE = 8

const idOf = ({ source, name }: Named): string => `${source}/${name}`
const vModelsOf = (base: string): Prefix => ({ path: `${base}/vmodels/`, needsValues: true })

/** The predictor that a change in etcd is about, if any. */
function predictorOf(base: string, { type, key, value }: EtcdEvent): Named | undefined {
  if (key.startsWith(`${base}/vmodels/`)) {
    const record = parseRecord(value)
    const owner = record?.o ?? ''
    if (!record || typeof owner !== 'string') return undefined
    return { source: owner || 'ksp', name: key.slice(`${base}/vmodels/`.length) }
  }
  if (type !== 'put' || !key.startsWith(`${base}/registry/`)) return undefined
  const id = key.slice(`${base}/registry/`.length)
  const split = id.lastIndexOf('__')
  const source = /^(.+)-.{10}$/.exec(id.slice(split + 2))?.[1]
  return split > 0 && source ? { source, name: id.slice(0, split) } : undefined
}

/**
 * Emits every predictor of one mesh, and then each that changes, until `signal` aborts. After any break it starts over,
 * at the next member. A key that vanished meanwhile matters only if its predictor exists, so those are emitted too, and
 * nothing has to be remembered.
 */
export async function follow({ connection, base, retryMs, log, signal, expected, emit }: Following): Promise<void> {
  const prefixes = [vModelsOf(base), { path: `${base}/registry/`, needsValues: false }]
  const emitOnce = async (events: readonly EtcdEvent[], others: readonly Named[] = []): Promise<void> => {
    const all = [...events.flatMap((event) => predictorOf(base, event) ?? []), ...others]
    const distinct = new Map(all.map((each) => [idOf(each), each]))
    await mapConcurrently([...distinct.values()], SENDS_AT_ONCE, emit)
  }
  while (!signal.aborted) {
    for (const peer of connection.peers) {
      try {
        const etcd = await openEtcd(peer, connection.login, signal)
        const { events, revision } = await etcd.list(prefixes)
        await emitOnce(events, await expected())
        log.debug({ base, keys: events.length, revision }, 'watching etcd')
        for await (const changes of etcd.watch(prefixes, revision)) await emitOnce(changes)
      } catch (error) {
        if (signal.aborted) return
        log.warn({ base, error: messageOf(error) }, 'the etcd watch broke, and will start over')
      }
    }
    await pause(retryMs, signal)
  }
}

/**
 * Emits the vmodels that have no predictor, now and then. A deletion while the bridge is down reaches no function and
 * changes nothing in etcd, so nothing else would find it before the next replay.
 */
export async function audit(following: Following): Promise<void> {
  const { auditMs, signal } = following
  for (await pause(auditMs, signal); !signal.aborted; await pause(auditMs, signal)) await emitStrays(following)
}

/** Emits the vmodels that have no predictor. A failure is only logged. */
export async function emitStrays({ connection, base, log, signal, expected, emit }: Following): Promise<void> {
  for (const peer of connection.peers) {
    try {
      const etcd = await openEtcd(peer, connection.login, signal)
      const { events } = await etcd.list([vModelsOf(base)])
      const known = new Set(events.length > 0 ? (await expected()).map(idOf) : [])
      const strays = events.flatMap((event) => predictorOf(base, event) ?? []).filter((each) => !known.has(idOf(each)))
      await mapConcurrently(strays, SENDS_AT_ONCE, emit)
      return
    } catch (error) {
      if (!signal.aborted) log.warn({ base, error: messageOf(error) }, 'could not look for vmodels without a predictor')
    }
  }
}

export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return delay(ms, undefined, { signal }).catch(() => {})
}
