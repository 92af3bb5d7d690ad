import { decodeEvent } from '../protocol/cloud-event.ts'
import type { SetDescription } from '../protocol/description.ts'
import type { Explanation } from '../protocol/explanation.ts'
import { fitKey, KeyError, keyFromText, keyId } from '../protocol/key.ts'
import { type Answer, type Message, Refusal, unknownFunction } from '../protocol/message.ts'
import { decodeRun } from '../protocol/run-event.ts'
import { truncate } from '../support/errors.ts'
import { LIMITS } from '../support/limits.ts'
import type { FunctionLoop } from './function-loop.ts'
import type { Leadership } from './leadership.ts'
import type { Term } from './term.ts'

/** What outsiders may ask of a bridge, whatever carried the request. Each method throws a `Refusal`. */
export class Intake {
  readonly #description: SetDescription
  readonly #leadership: Leadership
  readonly #watchNamespace: string | undefined

  constructor(description: SetDescription, leadership: Leadership, watchNamespace: string | undefined) {
    this.#description = description
    this.#leadership = leadership
    this.#watchNamespace = watchNamespace
  }

  /** Queues the key that an event names. */
  accept(functionName: string, message: Message): Answer {
    const { term, loop } = this.#leading(functionName)
    const event = decodeEvent(message)
    const key = keyId(decodeRun(event, loop.description.keys, this.#watchNamespace).key)
    const queued = [...term.loops.values()].reduce((sum, { queue }) => sum + queue.outsideKeys, 0)
    if (queued >= LIMITS.outsideKeys && !loop.queue.position(key)) {
      throw new Refusal(429, `outside senders have reached the limit of ${LIMITS.outsideKeys} queued keys`)
    }
    const cause = `${truncate(event.source, 100)} sent ${truncate(event.type, 100)}`
    loop.queue.add(key, { cause, fresh: true, outside: true, traceparent: event.traceparent?.slice(0, 100) })
    return { status: 202, headers: {}, body: '' }
  }

  /** @param key As people write it. */
  explain(functionName: string, key: string): Explanation {
    const { term, loop } = this.#leading(functionName)
    const { keys } = loop.description
    try {
      return term.explain(loop, fitKey(keyFromText(key, keys), keys, this.#watchNamespace))
    } catch (error) {
      throw error instanceof KeyError ? new Refusal(422, error.message) : error
    }
  }

  #leading(functionName: string): { term: Term; loop: FunctionLoop } {
    const names = this.#description.functions.map(({ name }) => name)
    if (!names.includes(functionName)) throw unknownFunction(this.#description.name, names, functionName)
    const { term, isStopping } = this.#leadership
    const loop = term?.loops.get(functionName)
    if (isStopping) throw new Refusal(503, 'this bridge is shutting down')
    if (!term || !loop) throw new Refusal(503, 'this replica of the bridge is not the leader')
    return { term, loop }
  }
}
