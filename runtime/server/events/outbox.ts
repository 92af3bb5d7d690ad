import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { KubeClient } from '../../kube/client.ts'
import type { Metadata } from '../../kube/objects.ts'
import { type ApiRequest, type ApiResponse, type Transport, until } from '../../kube/transport.ts'
import { loadDocument, type TransientDocument } from '../../state/document.ts'
import { digest } from '../../util/digest.ts'
import { messageOf } from '../../util/errors.ts'
import { LIMITS } from '../../util/limits.ts'
import type { Logger } from '../../util/logger.ts'
import { fieldOf } from '../../util/rebase.ts'
import type { Emitted } from './emitted.ts'
import { type EventSink, sendEvent } from './sink.ts'
import { changedNothing, findWrite, isApply, objectWrittenBy, probeFor, WriteProbe } from './write-probe.ts'

/*
 * One key's events on their way to the sink, in a state document that exists only while it has any. An event is
 *   `writing`  from just before the write that records it, until that write's fate is known;
 *   `written`  once the write is known to be stored, until a run of the key succeeds;
 *   `ready`    from then on, with its id, until the sink has taken it.
 */

const Entry = z.object({
  state: z.enum(['writing', 'written', 'ready']),
  order: z.int(),
  id: z.string().optional(),
  attributes: z.record(z.string(), z.string()),
  data: z.string(),
  probe: WriteProbe.optional(),
  /** The object that recorded it, as the write left it. */
  recordedAs: z.object({ uid: z.string(), revision: z.string() }).optional(),
})
type Entry = z.output<typeof Entry>

export interface OutboxOptions {
  readonly send: Transport
  readonly sink: EventSink
  readonly namespace: string
  /** The installation, the function and the key. */
  readonly owner: string
  readonly fieldManager: string
  readonly log: Logger
}

/** An event of this run that no stored write has recorded yet. */
interface Waiting {
  readonly event: Emitted
  /** Whether a write to the object at this path is the one that records it. */
  isRecordedIn(path: string): boolean
  /** Its write was refused. It is dropped, unless that write is tried again. */
  isRefused: boolean
  /** It was emitted after a write, which may be the one that records it. So only a refusal of the next drops it. */
  readonly followsWrite: boolean
}

/** What makes a repeat of a run the same as the run: its object as the run left it, or the request that it was for. */
export type Occasion = Pick<Metadata, 'uid' | 'resourceVersion'> | string | undefined

const contentOf = ({ id, data, attributes: { time: _time, traceparent: _trace, ...rest } }: Emitted): string =>
  digest(JSON.stringify([id, rest, data]), 32)

export class Outbox {
  readonly #options: OutboxOptions
  readonly #waiting = new Map<string, Waiting>()
  /** By the object's path, the events of writes that may or may not have been stored. */
  readonly #doubts = new Map<string, { readonly keys: readonly string[]; refused(): void }[]>()
  #send: Transport
  #document: TransientDocument<Entry> | undefined
  #order = 0
  /** The run's last write, if no event was waiting for it. */
  #unclaimedWrite: { readonly recordedAs: Entry['recordedAs'] } | undefined
  /** An event is sent only once its id is stored. */
  #isStored = true
  #saving: Promise<void> = Promise.resolve()
  #nextSave: Promise<void> | undefined

  constructor(options: OutboxOptions) {
    this.#options = options
    this.#send = options.send
  }

  get hasUnsent(): boolean {
    return !this.#isStored || this.#ready().length > 0
  }

  /** Call it before the run writes anything, as that would hide what became of an earlier run's write. */
  async open(signal: AbortSignal): Promise<void> {
    const { namespace, owner, fieldManager, log } = this.#options
    this.#send = until(signal, this.#options.send)
    const kube = new KubeClient((request) => this.#send(request), fieldManager)
    const place = { namespace, name: `ebbtide-outbox.${digest(owner, 32)}` }
    const document = await loadDocument(kube, place, { version: 1, entry: Entry })
    for (const damage of document.damage) log.warn({ configMap: place.name, damage }, 'a stored event is unreadable')
    this.#document = document
    for (const { order } of document.values()) this.#order = Math.max(this.#order, order)
    await this.#resolveWrites()
  }

  /** Equal events count as one, so that a retry inside the run does not double them. */
  add(event: Emitted, isRecordedIn: Waiting['isRecordedIn'] | undefined): void {
    const { type, subject } = event.attributes
    for (const [content, { isRefused, event: earlier }] of this.#waiting)
      if (isRefused && earlier.attributes.type === type && earlier.attributes.subject === subject)
        this.#waiting.delete(content)
    const [content, earlier] = [contentOf(event), isRecordedIn ? undefined : this.#unclaimedWrite]
    if (earlier) this.#document?.set(content, { ...event, ...earlier, state: 'written', order: ++this.#order })
    this.#waiting.set(content, {
      event,
      isRecordedIn: isRecordedIn ?? (() => true),
      isRefused: false,
      followsWrite: Boolean(earlier),
    })
  }

  /** Keeps the runtime's own writes, before and after the function's code, from counting as the record of an event. */
  startAfresh(): void {
    this.#waiting.clear()
    this.#unclaimedWrite = undefined
    // A refusal would have the event wait for the next write.
    for (const doubt of [...this.#doubts.values()].flat()) doubt.refused = () => {}
  }

  /** Sends one of the run's requests. If it records waiting events, they are stored first. */
  async through(request: ApiRequest, send: Transport): Promise<ApiResponse> {
    const [path, document] = [objectWrittenBy(request), this.#document]
    if (!path || !document) return send(request)
    if (this.#doubts.has(path)) await this.#settleDoubts(path)
    const recorded = [...this.#waiting].filter(([, each]) => each.isRecordedIn(path))
    for (const [content] of recorded) this.#waiting.delete(content)
    const fresh = this.#notYetWritten(recorded)
    const refused = (): void => {
      for (const { key } of fresh) document.delete(key)
      for (const [content, each] of recorded)
        this.#waiting.set(content, { ...each, isRecordedIn: (other) => other === path, isRefused: true })
    }
    let probe: WriteProbe | undefined
    try {
      probe = fresh.length > 0 ? await probeFor(send, request, path) : undefined
      for (const { key, event } of fresh) document.set(key, { ...event, state: 'writing', order: ++this.#order, probe })
      if (recorded.length > 0) await this.#save()
    } catch (error) {
      refused()
      throw error
    }
    const doubt = (): void => {
      if (probe)
        this.#doubts.set(path, [...(this.#doubts.get(path) ?? []), { keys: fresh.map(({ key }) => key), refused }])
    }
    const response = await send(request).catch((error: unknown) => {
      doubt()
      throw error
    })
    if (response.status >= 500) doubt()
    else if (response.status >= 400) refused()
    if (response.status >= 300) return response
    const object: unknown = JSON.parse(await response.body.text())
    const recordedAs = revisionOf(object, isApply(request))
    for (const { key, event, recurs } of fresh)
      if (recurs && probe && changedNothing(probe, object)) document.delete(key)
      else document.set(key, { ...event, state: 'written', order: document.get(key)?.order ?? 0, recordedAs })
    // An apply is sent on every run, and so says nothing of what has changed.
    if (recorded.length > 0 || !isApply(request))
      this.#unclaimedWrite = recorded.length > 0 ? undefined : { recordedAs }
    return response
  }

  /** Stores the events of a run that has succeeded, each with its id. Throws if they could not be stored. */
  async commit(occasion: Occasion): Promise<void> {
    const document = this.#document
    if (!document) return
    await this.#resolveWrites()
    for (const [content, { event, isRefused, followsWrite }] of this.#waiting)
      if (isRefused && followsWrite) document.delete(content)
      else if (!isRefused && !document.has(content))
        document.set(content, { ...event, state: 'written', order: ++this.#order })
    this.#waiting.clear()
    for (const [content, entry] of [...document].filter(([, { state }]) => state === 'written')) {
      const id = entry.id ?? idOf(this.#options.owner, content, occasion, entry.recordedAs)
      const key = `${content} ${digest(id)}`
      document.delete(content)
      if (!document.has(key)) document.set(key, { ...entry, id, state: 'ready' })
    }
    const excess = this.#ready().slice(0, -LIMITS.unsentEvents)
    for (const [key] of excess) document.delete(key)
    if (excess.length > 0)
      this.#options.log.error(
        { dropped: excess.length },
        `over ${LIMITS.unsentEvents} events wait for the sink: dropped the oldest`,
      )
    await this.#save()
  }

  /** Sends what is ready, oldest first, until the sink fails or `sending` aborts. Never throws. */
  async flush(sending: AbortSignal, saving: AbortSignal): Promise<void> {
    const { sink, log } = this.#options
    this.#send = until(saving, this.#options.send)
    try {
      for (const [key, { id = '', ...event }] of this.#isStored ? this.#ready() : []) {
        const refusal = await sendEvent(sink, id, event, sending)
        if (refusal)
          log.error({ id, type: event.attributes.type, error: refusal }, 'the sink refused an event for good')
        this.#document?.delete(key)
      }
    } catch (error) {
      log.warn({ error: messageOf(error) }, 'could not send an event, and will try again')
    }
    await this.#save().catch((error: unknown) =>
      log.warn({ error: messageOf(error) }, 'could not save the unsent events'),
    )
  }

  #ready(): [string, Entry][] {
    return [...(this.#document ?? [])]
      .filter(([, { state }]) => state === 'ready')
      .sort(([, a], [, b]) => a.order - b.order)
  }

  /**
   * Leaves out those that a failed run has stored already, with the keys for the rest. An event that another of its
   * subject has followed recurs, as when a change is undone and made again.
   */
  #notYetWritten(recorded: readonly [string, Waiting][]): { key: string; event: Emitted; recurs: boolean }[] {
    return recorded.flatMap(([content, { event }]) => {
      if (this.#document?.get(content)?.state !== 'written') return { key: content, event, recurs: false }
      const [latest = content] = [...this.#document]
        .filter(([, { state, attributes }]) => state === 'written' && attributes.subject === event.attributes.subject)
        .reduce((a, b) => (a[1].order > b[1].order ? a : b))
      if (recorded.some(([each]) => latest.startsWith(each))) return []
      return { key: `${content}-${this.#order + 1}`, event, recurs: true }
    })
  }

  /** Learns what became of the writes to an object that got a 5xx or no answer, which another write would hide. */
  async #settleDoubts(path: string): Promise<void> {
    for (const { keys, refused } of this.#doubts.get(path) ?? []) {
      await this.#resolveWrites(keys)
      if (!keys.some((key) => this.#document?.has(key))) refused()
    }
    this.#doubts.delete(path)
    await this.#save()
  }

  async #resolveWrites(only?: readonly string[]): Promise<void> {
    const document = this.#document
    for (const [key, { probe, ...entry }] of document ?? []) {
      if (entry.state !== 'writing' || !probe || only?.includes(key) === false) continue
      const found = await findWrite(this.#send, probe)
      if (found) document?.set(key, { ...entry, state: 'written', recordedAs: revisionOf(found.object, probe.isApply) })
      else document?.delete(key)
    }
  }

  /** Concurrent writes share a save, and saves never overlap. */
  #save(): Promise<void> {
    const save = async (): Promise<void> => {
      this.#nextSave = undefined
      this.#isStored = false
      await this.#document?.saveOrDelete()
      this.#isStored = true
    }
    this.#nextSave ??= this.#saving.then(save, save)
    this.#saving = this.#nextSave
    return this.#nextSave
  }
}

/** A generation misses a change of status or labels. It is for an apply, whose object's controller keeps changing those. */
function revisionOf(object: unknown, wasApplied = false): Entry['recordedAs'] {
  const { uid, generation, resourceVersion } = (fieldOf(object, 'metadata') ?? {}) as Partial<Metadata>
  return uid ? { uid, revision: String((wasApplied && generation) || resourceVersion) } : undefined
}

/** The same for the same event on the same occasion, so that a function which emits on every run repeats its id. */
function idOf(owner: string, content: string, occasion: Occasion, recordedAs: Entry['recordedAs']): string {
  if (occasion === undefined) return randomUUID()
  if (typeof occasion === 'string') return digest(JSON.stringify([owner, content, occasion]), 32)
  const elsewhere = recordedAs?.uid === occasion.uid ? undefined : recordedAs
  return digest(JSON.stringify([owner, content, occasion.uid, occasion.resourceVersion, elsewhere]), 32)
}
