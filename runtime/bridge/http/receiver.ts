import { LRUCache } from 'lru-cache'
import { decodeEvent, type ReceivedEvent } from '../../protocol/cloud-event.ts'
import { bridgeTimeoutMs } from '../../protocol/deadlines.ts'
import type { HandlerDescription } from '../../protocol/description.ts'
import type { Explanation } from '../../protocol/explanation.ts'
import { fitKey, KeyError, keyFromText, keyId } from '../../protocol/key.ts'
import { type Answer, eventIn, type Message, Refusal, unknownFunction } from '../../protocol/message.ts'
import { decodeResult, type RunResult } from '../../protocol/result.ts'
import {
  ACCEPTED_HEADER,
  decodeRuns,
  isTick,
  REPLY_HEADER,
  SKIPPED_HEADER,
  TERM_HEADER,
} from '../../protocol/run-event.ts'
import { continueTrace } from '../../protocol/trace.ts'
import { withDeadline } from '../../util/deadline.ts'
import { digest } from '../../util/digest.ts'
import { messageOf, truncate } from '../../util/errors.ts'
import { LIMITS } from '../../util/limits.ts'
import type { Leadership } from '../leader/leadership.ts'
import type { Manager, ManagerObserver, ManagerOptions } from '../leader/manager.ts'
import type { Controller } from '../queue/controller.ts'
import type { Scheduler } from '../schedule/scheduler.ts'

const REMEMBERED_EVENTS = 10_000

const causeOf = ({ source, type }: ReceivedEvent): string => `${truncate(source, 100)} sent ${truncate(type, 100)}`

/** What outsiders may ask of a bridge, whatever carried the request. Each method throws a `Refusal`. */
export class EventReceiver {
  readonly #options: ManagerOptions
  readonly #leadership: Leadership
  readonly #observer: Pick<ManagerObserver, 'ran'>
  /** The digests of recent events. */
  readonly #accepted = new LRUCache<string, true>({ max: REMEMBERED_EVENTS })
  #handling = 0

  constructor(options: ManagerOptions, leadership: Leadership, observer: Pick<ManagerObserver, 'ran'>) {
    this.#options = options
    this.#leadership = leadership
    this.#observer = observer
  }

  get term(): string {
    return this.#manager().term
  }

  /** Queues the keys that an event names, or that its `onEvent` function finds for it. */
  accept(functionName: string, message: Message): Answer | Promise<Answer> {
    const handler = this.#options.description.handlers.find(({ name }) => name === functionName)
    if (handler) return this.#handle(handler, message)
    const { clock, calendar = clock, watchNamespace } = this.#options
    const { manager, controller } = this.#leading(functionName)
    const event = decodeEvent(message)
    const keys = decodeRuns(event, controller.description, watchNamespace).map(({ key }) => keyId(key))
    if (keys.some((key) => !controller.queue.position(key))) refuseIfFull(manager)
    const { scheduler } = controller
    if (scheduler && isTick(event)) return this.#acceptTick(scheduler, event)
    // A copy still runs the key, as some senders reuse ids, but it waits for the key's backoff.
    const trigger = { cause: causeOf(event), fresh: !this.#isCopy([functionName, ...keys], event), outside: true }
    const answer = acceptedAt(calendar.now(), { [TERM_HEADER]: manager.term })
    for (const key of keys) controller.enqueue(key, { ...trigger, traceparent: event.traceparent?.slice(0, 100) })
    // Any other key runs again when a new leader starts, so only a schedule's must be stored first.
    return scheduler ? scheduler.isStored().then((isStored) => ifStored(isStored, answer)) : answer
  }

  /** @param key As people write it. */
  explain(functionName: string, key: string): Explanation {
    if (this.#options.description.handlers.some(({ name }) => name === functionName))
      throw new Refusal(422, `${functionName} takes events, and has no key to explain`)
    const { manager, controller } = this.#leading(functionName)
    const { keys } = controller.description
    try {
      return manager.explain(controller, fitKey(keyFromText(key, keys), keys, this.#options.watchNamespace))
    } catch (error) {
      throw error instanceof KeyError ? new Refusal(422, error.message) : error
    }
  }

  async #acceptTick(scheduler: Scheduler, event: ReceivedEvent): Promise<Answer> {
    const tick = await scheduler.receiveTick(digestOf([], event), causeOf(event))
    const answer = acceptedAt(tick.acceptedAt, tick.skipped ? { [SKIPPED_HEADER]: tick.skipped } : {})
    return ifStored(await scheduler.isStored(), answer)
  }

  /** The sender holds the event until it is answered, so the answer waits for the function. */
  async #handle({ name, types, timeoutMs }: HandlerDescription, message: Message): Promise<Answer> {
    const { deliver, clock } = this.#options
    const manager = this.#manager()
    const event = decodeEvent(message)
    if (!types.includes(event.type)) throw new Refusal(422, `${name} takes only events of type ${types.join(', ')}`)
    refuseIfFull(manager)
    if (this.#handling >= LIMITS.eventsAtOnce)
      throw new Refusal(429, `the limit of ${LIMITS.eventsAtOnce} events at once is reached`)
    const { traceparent } = continueTrace(event.traceparent)
    const { headers, ...body } = eventIn(message)
    const sent = { ...body, headers: { ...headers, traceparent, [REPLY_HEADER]: 'result' } }
    const deadline = { clock, signal: manager.signal, ms: bridgeTimeoutMs([{ timeoutMs }]), what: 'the call' }
    const startedAt = clock.elapsed()
    let result: RunResult | undefined
    try {
      this.#handling++
      result = decodeResult(await withDeadline(deadline, (bounded) => deliver(name, sent, bounded)))
    } catch (error) {
      throw new Refusal(503, messageOf(error))
    } finally {
      this.#handling--
      const outcome = result?.outcome ?? 'undelivered'
      this.#observer.ran(name, { outcome, waitedMs: 0, durationMs: clock.elapsed() - startedAt, wasSlowed: false })
    }
    if (result.outcome !== 'done') throw new Refusal(result.outcome === 'permanent' ? 422 : 503, result.error ?? '')
    // Asked again, as the keys would be lost with a leadership that has ended meanwhile.
    const isStored = await this.#manager().enqueue(result.enqueue, `${name}, when ${causeOf(event)},`, traceparent, {
      fresh: !this.#isCopy([name], event),
      outside: true,
    })
    return ifStored(isStored, { status: 202, headers: {}, body: '' })
  }

  #isCopy(addressees: readonly string[], event: ReceivedEvent): boolean {
    const id = digestOf(addressees, event)
    const isCopy = this.#accepted.has(id)
    this.#accepted.set(id, true)
    return isCopy
  }

  #leading(functionName: string): { manager: Manager; controller: Controller } {
    const { name: setName, functions, handlers } = this.#options.description
    const names = [...functions, ...handlers].map(({ name }) => name)
    const manager = names.includes(functionName) ? this.#manager() : undefined
    const controller = manager?.controllers.get(functionName)
    if (!manager || !controller) throw unknownFunction(setName, names, functionName)
    return { manager, controller }
  }

  #manager(): Manager {
    const { manager, isStopping } = this.#leadership
    if (isStopping) throw new Refusal(503, 'this bridge is shutting down')
    if (!manager) throw new Refusal(503, 'this replica of the bridge is not the leader')
    return manager
  }
}

function digestOf(addressees: readonly string[], { source, id }: ReceivedEvent): string {
  return digest(JSON.stringify([addressees, source, id]), 32)
}

function acceptedAt(time: number, headers: Answer['headers'] = {}): Answer {
  return { status: 202, headers: { ...headers, [ACCEPTED_HEADER]: new Date(time).toISOString() }, body: '' }
}

/** The run is queued either way, but only the sender's retry would bring it back after a restart. */
function ifStored(isStored: boolean, answer: Answer): Answer {
  if (!isStored) throw new Refusal(503, "the schedule's record could not be stored")
  return answer
}

function refuseIfFull({ controllers }: Manager): void {
  const queued = [...controllers.values()].reduce((sum, { queue }) => sum + queue.outsideKeys, 0)
  if (queued >= LIMITS.outsideKeys)
    throw new Refusal(429, `outside senders have reached the limit of ${LIMITS.outsideKeys} queued keys`)
}
