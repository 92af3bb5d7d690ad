import { setMaxListeners } from 'node:events'
import { type Context, groupBy, type KeyedFunction, messageOf, singleton } from 'ebbtide'
import { Node } from 'ebbtide/kinds'
import { GpuBudget, shortOfGpus } from '../decide/gpu-budget.ts'
import { readInventory } from '../facts/cluster.ts'
import { Decisions } from '../facts/decisions.ts'
import { type Declaration, isVA } from '../facts/declaration.ts'
import { FLEET_KINDS, readFleet, variantsOf } from '../facts/fleet.ts'
import type { Variant } from '../facts/variant.ts'
import { announceShortage, scalings } from '../publish/announce.ts'
import { LONGEST_POLLING_MS, type WakeSettings, wakeSettings } from '../settings.ts'
import { chooseToWake, type Group, groupsToWatch } from './choose.ts'
import { findPickers, PICKER_KINDS } from './pickers.ts'
import { pollPicker, readPickerToken } from './poll.ts'
import { rouse, WAKE_WRITES } from './rouse.ts'

const KINDS = [...FLEET_KINDS, ...PICKER_KINDS, Node] as const
type WakeContext = Context<(typeof KINDS)[number], typeof WAKE_WRITES, WakeSettings>

/** A failed wake-up is tried again after this long, and not at every poll. */
const RETRY_MS = 1000

/**
 * Wakes parked variants when requests wait for them. A run finds the endpoint pickers once, polls them for a while,
 * and asks to run again only if something is still parked. Whichever function sees a parked variant queues it.
 */
export const wake: KeyedFunction = singleton({
  // Otherwise every change to a pod or a workload would start a run that reads the whole fleet.
  reads: KINDS.map((kind) => kind.wakes('never') as (typeof KINDS)[number]),
  writes: WAKE_WRITES,
  settings: wakeSettings,
  state: [Decisions],
  metrics: [scalings],
  // With no picker to poll a run ends at once, and each parked variant's changes would queue another.
  minInterval: '1s',
  timeout: 2 * LONGEST_POLLING_MS,
  async run(c) {
    const fleet = await readFleet(c)
    const parked = groupsToWatch(variantsOf(fleet), c.settings.policy)
    if (parked.length === 0) return c.done()
    const urls = await findPickers(c, parked.flat())
    const groups = parked
      .map((group) => group.filter((variant) => urls.get(variant)?.length))
      .filter(({ length }) => length > 0)
    if (groups.length === 0) return c.done({ after: c.settings.refreshMs })
    await watch(c, groups, urls, new Map(fleet.members.map(({ declaration }) => [declaration.id, declaration])))
    // At once, and yet not 0, which the bridge takes for a loop.
    return c.done({ after: '1ms' })
  },
})

async function watch(
  c: WakeContext,
  groups: readonly Group[],
  urls: ReadonlyMap<Variant, readonly string[]>,
  declarations: ReadonlyMap<string, Declaration>,
): Promise<void> {
  const { policy, concurrency, pollMs, refreshMs, pickerTokenFile } = c.settings
  const token = await readPickerToken(pickerTokenFile)
  const polling = new AbortController()
  setMaxListeners(0, polling.signal)
  const stop = (): void => polling.abort()
  const timer = setTimeout(stop, refreshMs)
  c.signal.addEventListener('abort', stop)

  const settled = new Set<Group>()
  const underWay = new Map<Group, Promise<void>>()
  const notBefore = new Map<Group, number>()
  const chosen = new Map<Group, Variant | undefined>()
  // Read at the first wake-up, as most runs have none.
  let budget: Promise<GpuBudget | undefined> | undefined
  let woken = 0

  async function wakeOneOf(group: Group): Promise<void> {
    if (policy === 'cheapest') budget ??= readInventory(c).then((inventory) => inventory && GpuBudget.of(inventory, []))
    if (!chosen.has(group)) chosen.set(group, chooseToWake(group, await budget))
    const variant = chosen.get(group) ?? group[0]
    const declaration = variant && declarations.get(variant.id)
    if (!variant || !declaration) return
    if (!chosen.get(group))
      return announceShortage(c, declaration.object, `Cannot wake. ${shortOfGpus(variant.target)}`)
    if (!(await rouse(c, declaration, variant))) return
    // An HPA's or a ScaledObject's gauge is published once this run has ended.
    if (++woken === groups.length || !isVA(declaration.object)) stop()
  }

  function start(group: Group): void {
    if (settled.has(group) || underWay.has(group) || underWay.size >= concurrency) return
    if (performance.now() < (notBefore.get(group) ?? 0)) return
    const work = wakeOneOf(group)
      .then(() => void settled.add(group))
      .catch((error: unknown) => {
        notBefore.set(group, performance.now() + RETRY_MS)
        c.log.error(
          { variant: (chosen.get(group) ?? group[0])?.id, error: messageOf(error) },
          'could not wake the variant',
        )
      })
      .finally(() => underWay.delete(group))
    underWay.set(group, work)
  }

  const reports: Promise<void>[] = []
  const listeners = groups.flatMap((group) =>
    group.flatMap((variant) => (urls.get(variant) ?? []).map((url) => ({ url, group, modelID: variant.modelID }))),
  )
  await Promise.all(
    [...groupBy(listeners, ({ url }) => url)].map(([url, waiting]) =>
      pollPicker(url, {
        token,
        periodMs: pollMs,
        signal: polling.signal,
        queued(models) {
          for (const { group, modelID } of waiting) if (models.has(modelID)) start(group)
        },
        failed: (error) =>
          void reports.push(
            reportUnpolled(
              c,
              url,
              error,
              waiting.flatMap(({ group }) => declarations.get(group[0]?.id ?? '') ?? []),
            ),
          ),
      }),
    ),
  )
  clearTimeout(timer)
  await Promise.all([...underWay.values(), ...reports])
}

/** A model whose picker cannot be polled stays at zero, so its owner must hear of it. One Event keeps the cost fixed. */
async function reportUnpolled(
  c: WakeContext,
  url: string,
  error: unknown,
  [first]: readonly Declaration[],
): Promise<void> {
  const message = `Could not poll the endpoint picker at ${url}: ${messageOf(error)}`
  c.log.warn(message)
  if (first) await c.event(first.object, { type: 'Warning', reason: 'PickerUnreachable', message })
}
