import { decodeEvent } from '../../protocol/cloud-event.ts'
import type { SetDescription } from '../../protocol/description.ts'
import type { Explanation } from '../../protocol/explanation.ts'
import { fitKey, KeyError, keyFromText, keyId } from '../../protocol/key.ts'
import { type Answer, type Message, Refusal, unknownFunction } from '../../protocol/message.ts'
import { decodeRun } from '../../protocol/run-event.ts'
import { truncate } from '../../util/errors.ts'
import { LIMITS } from '../../util/limits.ts'
import type { Leadership } from '../leader/leadership.ts'
import type { Manager } from '../leader/manager.ts'
import type { Controller } from '../queue/controller.ts'

/** What outsiders may ask of a bridge, whatever carried the request. Each method throws a `Refusal`. */
export class EventReceiver {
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
    const { manager, controller } = this.#leading(functionName)
    const event = decodeEvent(message)
    const key = keyId(decodeRun(event, controller.description.keys, this.#watchNamespace).key)
    const queued = [...manager.controllers.values()].reduce((sum, { queue }) => sum + queue.outsideKeys, 0)
    if (queued >= LIMITS.outsideKeys && !controller.queue.position(key)) {
      throw new Refusal(429, `outside senders have reached the limit of ${LIMITS.outsideKeys} queued keys`)
    }
    const cause = `${truncate(event.source, 100)} sent ${truncate(event.type, 100)}`
    controller.queue.add(key, { cause, fresh: true, outside: true, traceparent: event.traceparent?.slice(0, 100) })
    return { status: 202, headers: {}, body: '' }
  }

  /** @param key As people write it. */
  explain(functionName: string, key: string): Explanation {
    const { manager, controller } = this.#leading(functionName)
    const { keys } = controller.description
    try {
      return manager.explain(controller, fitKey(keyFromText(key, keys), keys, this.#watchNamespace))
    } catch (error) {
      throw error instanceof KeyError ? new Refusal(422, error.message) : error
    }
  }

  #leading(functionName: string): { manager: Manager; controller: Controller } {
    const names = this.#description.functions.map(({ name }) => name)
    if (!names.includes(functionName)) throw unknownFunction(this.#description.name, names, functionName)
    const { manager, isStopping } = this.#leadership
    const controller = manager?.controllers.get(functionName)
    if (isStopping) throw new Refusal(503, 'this bridge is shutting down')
    if (!manager || !controller) throw new Refusal(503, 'this replica of the bridge is not the leader')
    return { manager, controller }
  }
}
