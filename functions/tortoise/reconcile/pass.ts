import { isDeepStrictEqual } from 'node:util'
import {
  despiteConflicts,
  type EventReport,
  isConflict,
  type KubeObject,
  type ObjectOf,
  type ReconcileContext,
} from 'ebbtide'
import { Deployment, HorizontalPodAutoscaler, Pod } from 'ebbtide/kinds'
import { CONSTRAINT_KINDS } from '../constraints.ts'
import { type Facts, type State, stateOf, statusOf } from '../decide/state.ts'
import { type Hpa, VerticalPodAutoscaler } from '../kinds.ts'
import { OVERRIDE_KINDS } from '../override.ts'
import type { TortoiseSettings } from '../settings.ts'
import { Tortoise } from '../tortoise.ts'

/**
 * These watches let a failing Tortoise recover as soon as what it lacks arrives. All else waits for the periodic pass.
 */
export const READS = [
  Deployment.wakes('spec'),
  VerticalPodAutoscaler.wakes('spec'),
  HorizontalPodAutoscaler.wakes('never'),
  ...OVERRIDE_KINDS,
  ...CONSTRAINT_KINDS,
] as const

export const WRITES = {
  // Pods are created only as a dry run.
  create: [HorizontalPodAutoscaler, VerticalPodAutoscaler, Pod],
  patch: [HorizontalPodAutoscaler, VerticalPodAutoscaler, Deployment, Tortoise],
  delete: [HorizontalPodAutoscaler, VerticalPodAutoscaler],
} as const

export type Reconciling = ReconcileContext<
  typeof Tortoise,
  (typeof READS)[number],
  never,
  typeof WRITES,
  TortoiseSettings
>

export type Target = ObjectOf<typeof Deployment>

/** One pass over one Tortoise. It holds the state reached so far, which is stored however the pass ends. */
export class Pass {
  readonly c: Reconciling
  readonly tortoise: Tortoise
  readonly facts: Facts
  state: State
  /** The HPA as the recommendations found it, and as the pass left it. */
  hpa: { readonly found: Hpa; readonly left: Hpa } | undefined
  #isOvertaken = false

  constructor(c: Reconciling, tortoise: Tortoise, facts: Facts) {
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
