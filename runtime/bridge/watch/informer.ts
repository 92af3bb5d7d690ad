import { randomUUID } from 'node:crypto'
import type { KubeClient, Listed } from '../../kube/client.ts'
import { ApiError, hasStatus, KindNotServedError } from '../../kube/errors.ts'
import { type KindRef, kindId } from '../../kube/kind-ref.ts'
import type { KubeObject, ObjectRef } from '../../kube/objects.ts'
import { inServedVersion } from '../../kube/served-version.ts'
import { openWatch, readEvents } from '../../kube/watch.ts'
import { DOCUMENT_LABEL } from '../../state/document.ts'
import { exponentialDelay, jittered } from '../../util/backoff.ts'
import { type Clock, sleep } from '../../util/clock.ts'
import { messageOf } from '../../util/errors.ts'
import type { Logger } from '../../util/logger.ts'
import { ObjectIndex } from './object-index.ts'
import { type Change, type Selections, type Tracked, track } from './tracked.ts'

export interface WatchListener {
  changed(change: Change): void
  /** The index was rebuilt from a list. Whatever came and went since the watch was last up has not been reported. */
  listed(kind: string): void
  /** A list or a watch failed, and will be tried again. */
  failed(kind: string): void
}

export interface WatchOptions {
  readonly kube: KubeClient
  readonly namespace: string | undefined
  readonly labelSelector?: string
  readonly selections?: Selections
  /** How long one watch request lasts, which is also how long a dead connection can go unnoticed. */
  readonly timeoutMs: number
  readonly clock: Clock
  readonly log: Logger
  readonly listener: WatchListener
}

type Step = { readonly next: 'list' } | { readonly next: 'watch'; readonly from: string }

/** Small, because one object's annotations can reach 256 KiB. */
const PAGE_SIZE = 100
const RETRY_BASE_MS = 100
const RETRY_MAX_MS = 10_000
/** A watch that ends sooner than this without an event counts as failed, even if it ended without an error. */
const PROVEN_AFTER_MS = 1000
const UNHEALTHY_AFTER_FAILURES = 3
/** How often metrics-server, whose kinds cannot be watched, has new figures. */
const POLL_MS = 15_000

/** Lists and watches one kind to keep an index current, and recovers from every API server fault. */
export class Informer {
  readonly kind: KindRef
  readonly id: string
  readonly index: ObjectIndex
  /** The objects that it follows. */
  readonly scope: { readonly namespace: string | undefined; readonly labelSelector: string | undefined }
  readonly #options: WatchOptions
  readonly #log: Logger
  #step: Step = { next: 'list' }
  #known: 'nothing' | 'objects' | 'not-served' = 'nothing'
  /** The version of the last list. */
  #apiVersion: string | undefined
  #failures = 0
  #wasServerDown = false
  #isPolled = false
  #lists = 0
  #epoch: string | undefined
  #lastError: string | undefined

  constructor(kind: KindRef, options: WatchOptions) {
    this.kind = kind
    this.id = kindId(kind)
    this.index = new ObjectIndex(this.id)
    // State documents trigger nothing, or a function that saves one and lists ConfigMaps would never rest.
    this.scope = {
      namespace: options.namespace,
      labelSelector: options.labelSelector ?? (this.id === 'v1/ConfigMap' ? `!${DOCUMENT_LABEL}` : undefined),
    }
    this.#options = options
    this.#log = options.log.child({ kind: this.id })
  }

  get hasListed(): boolean {
    return this.#known !== 'nothing'
  }

  get hasTried(): boolean {
    return this.hasListed || this.#failures > 0
  }

  /** The kind offers no watch, so it is listed again and again. */
  get isPolled(): boolean {
    return this.#isPolled
  }

  get isServed(): boolean {
    return this.#known !== 'not-served'
  }

  /** Why the index cannot be trusted. A kind that is not installed is no such reason: it has no objects. */
  get problem(): string | undefined {
    if (!this.hasListed) return `${this.id} is not listed yet${this.#lastError ? `: ${this.#lastError}` : ''}`
    const isFailing = this.#failures >= UNHEALTHY_AFTER_FAILURES && this.#lastError !== undefined
    return isFailing ? `the watch on ${this.id} is failing: ${this.#lastError}` : undefined
  }

  async run(signal: AbortSignal): Promise<void> {
    const kube = this.#options.kube.until(signal)
    while (!signal.aborted) {
      try {
        if (this.#step.next === 'list') await this.#list(kube)
        else if (this.#isPolled) await this.#poll(kube, signal)
        else await this.#watch(kube, this.#step.from)
      } catch (error) {
        this.index.epoch = undefined
        if (signal.aborted) return
        if (hasStatus(error, 405) && this.#step.next === 'watch' && !this.#isPolled) {
          this.#isPolled = true
          this.#log.info('the kind cannot be watched, and is polled')
          continue
        }
        const delay = jittered(exponentialDelay(this.#failures++, RETRY_BASE_MS, RETRY_MAX_MS))
        this.#recover(error)
        await sleep(this.#options.clock, delay, signal)
      }
    }
  }

  #fetch(kube: KubeClient): Promise<Listed<[ObjectRef, Tracked]>> {
    const query = { ...this.scope, metadataOnly: true, pageSize: PAGE_SIZE }
    // An object that has no version may differ in every list.
    const fallback = `list-${++this.#lists}`
    return kube.collect(this.kind, query, ({ metadata }: KubeObject): [ObjectRef, Tracked] => [
      { namespace: metadata.namespace, name: metadata.name },
      track({ ...metadata, resourceVersion: metadata.resourceVersion || fallback }, this.#options.selections),
    ])
  }

  async #poll(kube: KubeClient, signal: AbortSignal): Promise<void> {
    const { clock, timeoutMs, listener } = this.#options
    await sleep(clock, Math.min(POLL_MS, timeoutMs), signal)
    const { items } = await this.#fetch(kube)
    this.#failures = 0
    for (const change of this.index.replace(items)) listener.changed(change)
  }

  async #list(kube: KubeClient): Promise<void> {
    const { items, resourceVersion, apiVersion } = await this.#fetch(kube)
    this.#apiVersion = apiVersion
    if (!this.isServed) {
      this.#log.info('the kind is served now')
      this.#failures = 0
    }
    this.#step = { next: 'watch', from: resourceVersion }
    this.#epoch = randomUUID()
    this.index.epoch = this.#isPolled ? undefined : this.#epoch
    this.#replace('objects', items)
  }

  #replace(known: 'objects' | 'not-served', items: [ObjectRef, Tracked][]): void {
    const { listener } = this.#options
    const isRelist = this.#known === 'objects'
    this.#known = known
    const changes = this.index.replace(items)
    // The first list reports no changes: its keys are enqueued as start-up work, which must not crowd out real changes.
    if (isRelist) for (const change of changes) listener.changed(change)
    listener.listed(this.id)
  }

  async #watch(kube: KubeClient, resourceVersion: string): Promise<void> {
    const { timeoutMs, clock, listener, selections } = this.#options
    const timeoutSeconds = Math.max(2, Math.ceil(jittered(timeoutMs) / 1000))
    const idleMs = timeoutSeconds * 1000 + Math.min(timeoutMs, 5000)
    if (this.#wasServerDown) await this.#checkNotAhead(kube, resourceVersion)
    const request = { ...this.scope, resourceVersion, timeoutSeconds, idleMs }
    const body = await inServedVersion(this.kind, async (kind) => {
      if (kind.apiVersion === this.#apiVersion) return openWatch(kube.send, { ...request, kind })
      await kube.currentVersion(kind, this.scope.namespace)
      return undefined
    }).catch((error: unknown) => {
      this.#wasServerDown = !(error instanceof ApiError) || error.status >= 500
      throw error
    })
    if (!body) {
      // Another version is served now. A list runs the keys again, whose functions will now read that one.
      this.#step = { next: 'list' }
      return
    }
    let isProven = false
    const prove = (): void => {
      isProven = true
      this.index.epoch = this.#epoch
      this.#failures = 0
    }
    const cancel = clock.after(PROVEN_AFTER_MS, prove)
    try {
      await readEvents(body, ({ type, metadata }) => {
        prove()
        this.#step = { next: 'watch', from: metadata.resourceVersion }
        if (type === 'BOOKMARK') return
        for (const change of this.index.put(metadata, type === 'DELETED' ? undefined : track(metadata, selections))) {
          listener.changed(change)
        }
      })
    } finally {
      cancel()
    }
    if (!isProven) throw new Error('the watch closed at once')
  }

  /** A server that was down may have been restored from a backup. It would leave a watch from a later version silent. */
  async #checkNotAhead(kube: KubeClient, ours: string): Promise<void> {
    const current = await kube.currentVersion(this.kind, this.scope.namespace)
    this.#wasServerDown = false
    if (Number(current) < Number(ours)) {
      throw new ApiError(410, 'Gone', `the API server went back from version ${ours} to ${current}`)
    }
  }

  #recover(error: unknown): void {
    if (error instanceof KindNotServedError) {
      this.#step = { next: 'list' }
      this.#lastError = undefined
      if (!this.isServed) return
      this.#log.warn(`waiting: ${error.message}`)
      this.#replace('not-served', [])
      return
    }
    // The second is what a server says after its storage was restored from a backup.
    const isTooOld =
      error instanceof ApiError && (error.status === 410 || /too large resource version/i.test(error.message))
    if (isTooOld) this.#step = { next: 'list' }
    this.#lastError = messageOf(error)
    this.#log[isTooOld ? 'info' : 'warn'](
      { error: this.#lastError, next: this.#step.next },
      'the watch was interrupted',
    )
    this.#options.listener.failed(this.id)
  }
}
