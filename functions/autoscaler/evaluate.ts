import { isDeepStrictEqual } from 'node:util'
import { type Context, isConflict, type KeyedFunction, mapConcurrently, messageOf, schedule, state } from 'ebbtide'
import { prometheus } from 'ebbtide/prometheus'
import { z } from 'zod'
import { resolveConfig } from './config/config.ts'
import { decideCycle } from './decide/cycle.ts'
import type { Verdict } from './decide/verdict.ts'
import { FLEET_KINDS, type Fleet, type Member, readConfigMaps, readFleet, readPodWorkloads } from './facts/fleet.ts'
import { type Readings, readFleetMetrics } from './facts/readings.ts'
import { isParked } from './facts/target.ts'
import { variantOf } from './facts/variant.ts'
import { type CycleSettings, cycleSettings } from './settings.ts'
import { withResolution, withVerdict } from './status.ts'
import { type VA, type VAStatus, VariantAutoscaling } from './variant-autoscaling.ts'

/** When each model's hold began, in milliseconds since the epoch. */
const Holds = state('holds', { version: 1, entry: z.number() })

const WRITES = { status: [VariantAutoscaling] } as const
type CycleContext = Context<(typeof FLEET_KINDS)[number], typeof WRITES, CycleSettings>

const CONCURRENT_WRITES = 16
const MAX_CONFIG_EVENTS = 20

/** One cycle: read the whole fleet, decide, and write the statuses that changed. It never scales anything itself. */
export const evaluate: KeyedFunction = schedule(({ intervalMs }) => intervalMs, {
  reads: FLEET_KINDS,
  writes: WRITES,
  settings: cycleSettings,
  state: [Holds],
  exclusive: true,
  timeout: '60s',
  async run(c) {
    const fleet = await readFleet(c)
    const variants = fleet.members.flatMap(({ va, resolution: { target } }) => (target ? variantOf(va, target) : []))
    const hasActive = variants.some(({ target }) => !isParked(target))
    const [configMaps, workloads, readings, holds] = await Promise.all([
      readConfigMaps(c, fleet, c.settings.saturationMapName),
      hasActive ? readPodWorkloads(c, fleet) : new Map<string, string>(),
      hasActive ? askPrometheus(c, fleet) : { pods: [], warnings: [] },
      c.state(Holds).catch((error: unknown) => c.log.warn({ error: messageOf(error) }, 'could not load the holds')),
    ])
    const config = resolveConfig(configMaps, c.settings)
    const cycle = decideCycle({
      variants,
      config,
      readings,
      workloads,
      holds: holds ?? new Map(),
      now: c.now().getTime(),
    })

    const failures = await writeStatuses(c, fleet.members, cycle.verdicts)
    if (holds) {
      holds.clear()
      for (const [id, since] of cycle.holds) holds.set(id, since)
      await holds.save().catch((error: unknown) => c.log.warn({ error: messageOf(error) }, 'could not save the holds'))
    }
    for (const { configMap, key, message } of config.problems.slice(0, MAX_CONFIG_EVENTS)) {
      const where = `${configMap.metadata.namespace}/${configMap.metadata.name}, key ${key}`
      c.log.warn({ where }, message)
      await c.event(configMap, { type: 'Warning', reason: 'InvalidConfiguration', message: `${where}: ${message}` })
    }
    if (failures.length > 0) throw new Error(`${failures.length} statuses were not written`, { cause: failures[0] })
  },
})

async function askPrometheus(c: CycleContext, { namespace }: Fleet): Promise<Readings> {
  const client = prometheus({ ...c.settings, signal: c.signal })
  const readings = await readFleetMetrics(client, namespace, c.settings.windowMs).finally(client.close)
  if (readings.failure) c.log.warn({ error: readings.failure }, 'the last decisions stand')
  return readings
}

/** Returns the errors, so that a status which cannot be written holds up no other. */
async function writeStatuses(
  c: CycleContext,
  members: readonly Member[],
  verdicts: ReadonlyMap<string, Verdict>,
): Promise<unknown[]> {
  const now = c.now()
  const pending = members.flatMap(({ va, resolution }) => {
    const verdict = verdicts.get(`${va.metadata.namespace}/${va.metadata.name}`)
    const statusFor = (current: VA): VAStatus =>
      resolution.target && verdict
        ? withVerdict(current, variantOf(current, resolution.target), verdict, now)
        : withResolution(current, resolution, now)
    const status = statusFor(va)
    return isDeepStrictEqual(status, va.status)
      ? []
      : { va, status, statusFor, verdict, moves: decisionOf(status) !== decisionOf(va.status) }
  })
  // New decisions first, in case a large fleet runs out of time.
  pending.sort((a, b) => Number(b.moves) - Number(a.moves))
  const failures: unknown[] = []
  await mapConcurrently(pending, CONCURRENT_WRITES, async ({ va, status, statusFor, verdict, moves }) => {
    try {
      await c
        .saveStatus(va, status)
        .catch((error: unknown) => (isConflict(error) ? saveOnLatest(c, va, statusFor) : Promise.reject(error)))
      const { namespace, name } = va.metadata
      if (moves)
        c.log.info(
          { namespace, variant: name, from: decisionOf(va.status), to: decisionOf(status) },
          verdict?.why ?? '',
        )
    } catch (error) {
      failures.push(error)
    }
  })
  return failures
}

/** The `variant` function writes the status too. Its writes leave a decision valid; a new spec or decision does not. */
async function saveOnLatest(c: CycleContext, read: VA, statusFor: (va: VA) => VAStatus): Promise<void> {
  const latest = await c.get(VariantAutoscaling, read.metadata)
  const basis = (va: VA): unknown[] => [va.metadata.uid, va.metadata.generation, decisionOf(va.status)]
  if (latest && isDeepStrictEqual(basis(latest), basis(read))) await c.saveStatus(latest, statusFor(latest))
}

function decisionOf(status: VAStatus | undefined): number | undefined {
  return status?.desiredOptimizedAlloc?.numReplicas
}
