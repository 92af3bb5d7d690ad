import { setMaxListeners } from 'node:events'
import { type Context, messageOf } from 'ebbtide'
import { Node } from 'ebbtide/kinds'
import { GpuBudget, shortOfGpus } from '../allocate/gpu-budget.ts'
import { readInventory } from '../cluster/read.ts'
import { FLEET_KINDS, type Member } from '../declarations/fleet.ts'
import type { Variant } from '../model/variant.ts'
import { announceShortage } from '../publish/announce.ts'
import type { WakeSettings } from '../settings.ts'
import { chooseToStart, type Group } from './choose.ts'
import { LISTENER_KINDS, type Listener } from './listeners.ts'
import { pollPicker, readPickerToken } from './poll.ts'
import { scaleFromZero, type WAKE_WRITES } from './scale.ts'

export const WAKE_KINDS = [...FLEET_KINDS, ...LISTENER_KINDS, Node] as const
type WakeContext = Context<(typeof WAKE_KINDS)[number], typeof WAKE_WRITES, WakeSettings>

/** A scale from zero that failed is tried again after this long, and not at every poll. */
const RETRY_MS = 1000

/** Polls endpoint pickers for one refresh interval, and starts one variant of each group for which requests wait. */
export async function watchQueues(
  c: WakeContext,
  listeners: readonly Listener[],
  members: ReadonlyMap<string, Member>,
): Promise<void> {
  const { policy, concurrency, refreshMs, pickerTokenFile } = c.settings
  const watched = new Set(listeners.flatMap(({ groups }) => groups))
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
  // Read when it is first needed, as most runs start nothing.
  let budget: Promise<GpuBudget | undefined> | undefined
  let started = 0

  async function startOneOf(group: Group): Promise<void> {
    if (policy === 'cheapest') budget ??= readInventory(c).then((inventory) => inventory && GpuBudget.of(inventory, []))
    if (!chosen.has(group)) chosen.set(group, chooseToStart(group, await budget))
    const variant = chosen.get(group) ?? group[0]
    const member = variant && members.get(variant.id)
    if (!variant || !member) return
    if (!chosen.get(group)) {
      const message = `Cannot scale from zero. ${shortOfGpus(variant.target).describe()}`
      return announceShortage(c, member.declaration.object, message)
    }
    if (!(await scaleFromZero(c, member, variant))) return
    if (++started === watched.size || !member.store.publishesAtOnce) stop()
  }

  function start(group: Group): void {
    if (settled.has(group) || underWay.has(group) || underWay.size >= concurrency) return
    if (performance.now() < (notBefore.get(group) ?? 0)) return
    const work = startOneOf(group)
      .then(() => void settled.add(group))
      .catch((error: unknown) => {
        notBefore.set(group, performance.now() + RETRY_MS)
        c.log.error(
          { variant: (chosen.get(group) ?? group[0])?.id, error: messageOf(error) },
          'could not scale the variant from zero',
        )
      })
      .finally(() => underWay.delete(group))
    underWay.set(group, work)
  }

  const reports: Promise<void>[] = []
  await Promise.all(
    listeners.map(({ endpoint, groups, groupsFor }) =>
      pollPicker(endpoint, {
        token,
        settings: c.settings,
        signal: polling.signal,
        queued(requested) {
          for (const group of requested.flatMap(groupsFor)) start(group)
        },
        failed: (error) =>
          void reports.push(reportUnpolled(c, endpoint.url, error, members.get(groups[0]?.[0]?.id ?? ''))),
      }),
    ),
  )
  clearTimeout(timer)
  await Promise.all([...underWay.values(), ...reports])
}

/** A model whose picker cannot be polled stays at zero, so its owner must hear of it. One Event keeps the cost fixed. */
async function reportUnpolled(c: WakeContext, url: string, error: unknown, first: Member | undefined): Promise<void> {
  const isUntrusted = url.startsWith('https:') && !c.settings.pickerCaFile && !c.settings.pickerSkipsVerify
  const hint = isUntrusted ? '. If its certificate is from a private CA, set EPP_METRICS_CA_CERT_PATH' : ''
  const message = `Could not poll the endpoint picker at ${url}: ${messageOf(error)}${hint}`
  c.log.warn(message)
  if (first) await c.event(first.declaration.object, { type: 'Warning', reason: 'PickerUnreachable', message })
}
