import { setMaxListeners } from 'node:events'
import { type Context, messageOf } from 'ebbtide'
import type { Endpoint } from '../cluster/endpoints.ts'
import { driversAmong } from '../cluster/scalers.ts'
import { FLEET_KINDS, type Fleet, type Member } from '../declarations/fleet.ts'
import { SCALED_FROM_ZERO } from '../model/decision.ts'
import { Reason } from '../model/reason.ts'
import { announceShortage } from '../publish/announce.ts'
import type { WakeSettings } from '../settings.ts'
import type { Group } from './choose.ts'
import { type Chooser, LIMIT_KINDS, readChooser } from './limits.ts'
import { LISTENER_KINDS, type Listener } from './listeners.ts'
import { isTrusted, pollPicker, readPickerToken } from './poll.ts'
import { type START_WRITES, scaleFromZero } from './scale.ts'

export const WAKE_KINDS = [...FLEET_KINDS, ...LISTENER_KINDS, ...LIMIT_KINDS] as const
type WakeContext = Context<(typeof WAKE_KINDS)[number], typeof START_WRITES, WakeSettings>

/** A scale from zero that failed is tried again after this long, and not at every poll. */
const RETRY_MS = 1000

/** Polls endpoint pickers for one refresh interval, and starts one variant of each group for which requests wait. */
export async function watchQueues(c: WakeContext, listeners: readonly Listener[], fleet: Fleet): Promise<void> {
  const members = new Map(fleet.members.map((member) => [member.declaration.id, member]))
  const driversOf = driversAmong(fleet.scalers ?? [])
  const { concurrency, refreshMs, pickerTokenFile } = c.settings
  const watched = new Set(listeners.flatMap(({ groups }) => groups))
  const token = await readPickerToken(pickerTokenFile)
  const polling = new AbortController()
  const signal = AbortSignal.any([c.signal, polling.signal])
  setMaxListeners(0, signal)
  const stop = (): void => polling.abort()
  // Not `AbortSignal.timeout`: on Node 20, one that only `AbortSignal.any` holds can be garbage collected.
  const timer = setTimeout(stop, refreshMs)

  const settled = new Set<Group>()
  const underWay = new Map<Group, Promise<void>>()
  const notBefore = new Map<Group, number>()
  const chosen = new Map<Group, ReturnType<Chooser>>()
  // Read when it is first needed, as most runs start nothing.
  let chooser: Promise<Chooser> | undefined
  let started = 0

  async function startOneOf(group: Group): Promise<void> {
    chooser ??= readChooser(c, fleet, [...watched].flat()).catch((error: unknown) => {
      chooser = undefined
      throw error
    })
    const choice = chosen.get(group) ?? (await chooser)(group)
    chosen.set(group, choice)
    const variant = choice instanceof Reason ? group[0] : choice
    const member = variant && members.get(variant.id)
    if (!variant || !member) return
    if (choice instanceof Reason)
      return announceShortage(c, member.declaration.object, `Cannot scale from zero. ${choice.describe()}`)
    if (
      !(await scaleFromZero(c, member, variant, driversOf(variant), {
        replicas: Math.max(1, variant.min),
        reason: SCALED_FROM_ZERO,
        policy: 'scale-from-zero',
      }))
    )
      return
    if (++started === watched.size || !member.store.publishesAtOnce) stop()
  }

  function start(group: Group): void {
    if (settled.has(group) || underWay.has(group) || underWay.size >= concurrency) return
    if (performance.now() < (notBefore.get(group) ?? 0)) return
    const work = startOneOf(group)
      .then(() => void settled.add(group))
      .catch((error: unknown) => {
        notBefore.set(group, performance.now() + RETRY_MS)
        c.log.error({ variant: group[0]?.id, error: messageOf(error) }, 'could not scale the variant from zero')
      })
      .finally(() => underWay.delete(group))
    underWay.set(group, work)
  }

  const reports: Promise<void>[] = []
  await Promise.all(
    listeners.map(({ endpoint, groups, groupsFor }) =>
      pollPicker(endpoint, {
        token: isTrusted(endpoint, c.settings) ? token : undefined,
        settings: c.settings,
        signal,
        queued(requested) {
          for (const group of requested.flatMap(groupsFor)) start(group)
        },
        failed: (error) =>
          void reports.push(
            reportUnpolled(c, endpoint, token !== undefined, error, members.get(groups[0]?.[0]?.id ?? '')),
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
  endpoint: Endpoint,
  hasToken: boolean,
  error: unknown,
  first: Member | undefined,
): Promise<void> {
  const { url, picker } = endpoint
  const isUntrusted = url.startsWith('https:') && !c.settings.pickerCaFile && !c.settings.pickerSkipsVerify
  const hint = isUntrusted ? '. If its certificate is from a private CA, set EPP_METRICS_CA_CERT_PATH' : ''
  const withheld =
    hasToken && !isTrusted(endpoint, c.settings)
      ? `. If it needs the token, add ${picker} to EPP_METRICS_TRUSTED_PICKERS`
      : ''
  const message = `Could not poll the endpoint picker at ${url}: ${messageOf(error)}${hint}${withheld}`
  c.log.warn(message)
  if (first) await c.event(first.declaration.object, { type: 'Warning', reason: 'PickerUnreachable', message })
}
