import { isDeepStrictEqual } from 'node:util'
import { despiteConflicts, type EventReport, isConflict, type KubeObject, type ObjectOf } from 'ebbtide'
import type { Deployment } from 'ebbtide/kinds'
import type { Hpa } from '../../api/kinds.ts'
import type { Tortoise } from '../../api/tortoise.ts'
import { hasNews } from '../plan/news.ts'
import { type Facts, type State, stateOf, statusOf } from '../plan/state.ts'
import type { TortoiseContext } from '../uses.ts'

export type Target = ObjectOf<typeof Deployment>

/** One pass over one Tortoise. It holds the state reached so far, which is stored however the pass ends. */
export class Pass {
  readonly c: TortoiseContext
  readonly tortoise: Tortoise
  readonly facts: Facts
  state: State
  /** The HPA as the recommendations found it, and as the pass left it. */
  hpa: { readonly found: Hpa; readonly left: Hpa } | undefined
  #isOvertaken = false
  #hasStored = false

  constructor(c: TortoiseContext, tortoise: Tortoise, facts: Facts) {
    this.c = c
    this.tortoise = tortoise
    this.facts = facts
    this.state = stateOf(tortoise.status)
  }

  /** Someone else has written the Tortoise since it was read, so this pass must be dropped. */
  get isOvertaken(): boolean {
    return this.#isOvertaken
  }

  decide<Given extends unknown[]>(step: (state: State, facts: Facts, ...given: Given) => State, ...given: Given): void {
    this.state = step(this.state, this.facts, ...given)
  }

  /** Stores a state, and leaves its Events for later. */
  async store(state: State): Promise<void> {
    await this.#write(this.c.saveStatus(this.tortoise, statusOf(state)))
    this.#hasStored = true
  }

  /** As `store`, unless the pass has only repeated the last one. Its Events would repeat that one's too, and are dropped. */
  async storeNews(state: State): Promise<void> {
    if (this.#hasStored || hasNews(stateOf(this.tortoise.status), state)) await this.store(state)
    else this.state = { ...this.state, notices: [] }
  }

  /** Edits the Tortoise's metadata. It must come before any other write to the Tortoise. */
  async mark(edit: (metadata: Tortoise['metadata']) => void): Promise<void> {
    await this.#write(this.c.patch(this.tortoise, (copy) => edit(copy.metadata)))
  }

  async #write(writing: Promise<unknown>): Promise<void> {
    await writing.catch((error: unknown) => {
      this.#isOvertaken = isConflict(error)
      throw error
    })
  }

  async tellNotices(): Promise<void> {
    const { notices } = this.state
    this.state = { ...this.state, notices: [] }
    await Promise.all(notices.map((notice) => this.tell(notice)))
  }

  tell(notice: EventReport): Promise<void> {
    const report: EventReport = { series: '', component: 'tortoise-controller', ...notice }
    return this.c.event(this.tortoise, report)
  }
}

const TRIES = 4

/** Other controllers write the status of these objects all the time. That alone is no reason to give up a write. */
export function despiteStatusChanges<T extends KubeObject & { spec?: unknown }>(
  object: T,
  reread: () => Promise<T | undefined>,
  write: (current: T) => Promise<T>,
): Promise<T> {
  let current = object
  const mayRetry = async (): Promise<boolean> => {
    const fresh = await reread()
    if (fresh?.metadata.uid !== object.metadata.uid || !isDeepStrictEqual(fresh.spec, object.spec)) return false
    current = fresh
    return true
  }
  return despiteConflicts(() => write(current), { maxTries: TRIES, mayRetry })
}
