import { EventEmitter, once } from 'node:events'
import { type Metadata, timestamp } from 'ebbtide'
import { Pod } from 'ebbtide/kinds'
import type { Sandbox } from 'ebbtide/testing'

/** A cloud's GPUs of one kind, and the part of a scheduler that reports when there are none. */
export class Stock {
  #isOut = false
  readonly #news = new EventEmitter().setMaxListeners(0)

  runOut(): void {
    this.#isOut = true
  }

  refill(): void {
    this.#isOut = false
    this.#news.emit('refilled')
  }

  /** Resolves once the Pod has a GPU. Meanwhile it is Unschedulable. */
  async schedule({ kube }: Sandbox, pod: Metadata, stopped: AbortSignal): Promise<void> {
    if (!this.#isOut) return
    const report = (condition: object): Promise<unknown> => {
      const conditions = [{ type: 'PodScheduled', lastTransitionTime: timestamp(Date.now()), ...condition }]
      return kube.patch(Pod, pod, { status: { conditions } }, 'status')
    }
    await report({
      status: 'False',
      reason: 'Unschedulable',
      message: '0/4 nodes are available: 4 Insufficient nvidia.com/gpu.',
    })
    if (this.#isOut) await once(this.#news, 'refilled', { signal: stopped })
    await report({ status: 'True' })
  }
}
