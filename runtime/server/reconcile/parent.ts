import { conditions, setCondition } from '../../api/conditions.ts'
import { type Finalizers, finalizersHeld, finalizersOf, isHeldByAnother } from '../../api/finalizers.ts'
import type { ObjectReconciler } from '../../api/functions.ts'
import type { Kind } from '../../api/kind.ts'
import type { Ending } from '../../api/outcome.ts'
import type { KubeObject, Metadata } from '../../kube/objects.ts'
import { writeDespiteEdits } from '../run/busy-primary.ts'
import { RECORD_PREFIX } from '../run/own-annotations.ts'
import { splitStatus } from '../run/parse-object.ts'
import type { Primary } from '../run/primary.ts'
import type { Run } from '../run/run.ts'
import { patchMetadata, writeStatus } from '../run/writer.ts'
import { type ChildRecord, formatChildRecord, type Place, parseChildRecord } from './child-record.ts'

/**
 * The runtime's own writes to the reconciled object: its finalizer, its record of children in other namespaces, and
 * `Ready`.
 */
export class Parent {
  readonly #run: Run
  readonly #kind: Kind
  readonly #primary: Primary
  readonly #finalizers: Finalizers
  readonly #isSelected: boolean
  readonly #selects: boolean
  readonly #recordAnnotation: string

  constructor(run: Run, declaration: ObjectReconciler, primary: Primary, isSelected: boolean) {
    const { set, installation } = run.host
    this.#run = run
    this.#kind = declaration.primary
    this.#primary = primary
    this.#finalizers = finalizersOf({ setName: set.name, installation }, run.name, declaration)
    this.#isSelected = isSelected
    this.#selects = declaration.select !== undefined
    this.#recordAnnotation = `${RECORD_PREFIX}${set.name}.${run.name}`
  }

  get object(): KubeObject {
    return this.#primary.object
  }

  get hasFinalizer(): boolean {
    return this.#held(this.object.metadata).length > 0
  }

  get isHeldByAnother(): boolean {
    return isHeldByAnother(this.#finalizers, this.object.metadata.finalizers ?? [])
  }

  isOwnFinalizer(name: string): boolean {
    const { own, shared, inherited } = this.#finalizers
    return [...own, ...shared, ...inherited].includes(name)
  }

  async addFinalizer(): Promise<void> {
    const { own, inherited } = this.#finalizers
    // An inherited name counts only on a selected object, so it would not hold one that stops matching.
    const sufficient = this.#selects ? own : [...own, ...inherited]
    if (this.object.metadata.finalizers?.some((name) => sufficient.includes(name))) return
    await this.#patchMetadata((metadata) => ({ finalizers: this.#withOurs(metadata) }))
  }

  /** The patch replaces the whole list. It is conditional, so it cannot bring back or drop anyone else's finalizer. */
  async removeFinalizer(): Promise<void> {
    await this.#patchMetadata((metadata) => this.#withoutOurs(metadata))
  }

  /** Removes the finalizer only while another instance has its own, so that the last to let go cleans up. */
  async handOver(): Promise<void> {
    await this.#patchMetadata(
      (metadata) => this.#withoutOurs(metadata),
      ({ finalizers = [] }) => isHeldByAnother(this.#finalizers, finalizers),
    )
  }

  childRecord(): ChildRecord {
    return parseChildRecord(this.#recordAnnotation, this.object.metadata.annotations?.[this.#recordAnnotation])
  }

  /** While there may be such children, the finalizer holds the object for them. */
  async recordChildren(places: readonly Place[]): Promise<void> {
    const annotations = { [this.#recordAnnotation]: formatChildRecord(places) }
    const holds = places.length > 0
    await this.#patchMetadata((metadata) => ({ annotations, ...(holds && { finalizers: this.#withOurs(metadata) }) }))
  }

  /**
   * Writes the status and the `Ready` condition that a run ended with, if they differ from what is stored.
   *
   * @param held The status that the function was given.
   */
  async finish({ status: changes, ready }: Ending, held?: unknown): Promise<void> {
    const kind = this.#kind
    const keepsReady = kind.definition?.ready === true
    if (!changes && !keepsReady) return
    const status = { ...splitStatus(kind, this.object).valid, ...changes }
    const earlier = keepsReady ? conditions.safeParse(status.conditions).data : undefined
    if (keepsReady && ready) {
      const observedGeneration = this.object.metadata.generation
      const update = {
        type: 'Ready',
        ...ready,
        message: this.#run.secrets.mask(ready.message ?? ''),
        observedGeneration,
      }
      Object.assign(status, {
        observedGeneration,
        conditions: setCondition(earlier, update, new Date(this.#run.host.now())),
      })
    } else if (earlier) {
      // The run succeeded without setting `Ready`, so the cause of an earlier `False` is no longer known to hold.
      Object.assign(status, { conditions: earlier.filter((each) => each.type !== 'Ready' || each.status !== 'False') })
    }
    await writeStatus(this.#run, kind, this.object, status, { held })
  }

  #held({ finalizers = [] }: Metadata): string[] {
    return finalizersHeld(this.#finalizers, finalizers, this.#isSelected)
  }

  #withOurs(metadata: Metadata): string[] {
    const { stored, shared } = this.#finalizers
    const replaced = this.#held(metadata).filter((name) => shared.includes(name))
    return [...new Set([...(metadata.finalizers ?? []).filter((name) => !replaced.includes(name)), stored])]
  }

  #withoutOurs(metadata: Metadata): Pick<Metadata, 'finalizers'> {
    return { finalizers: (metadata.finalizers ?? []).filter((name) => !this.#held(metadata).includes(name)) }
  }

  async #patchMetadata(
    changesFor: (metadata: Metadata) => object,
    holds?: (latest: Metadata) => boolean,
  ): Promise<void> {
    const recordIn = ({ metadata }: KubeObject): string | undefined => metadata.annotations?.[this.#recordAnnotation]
    await writeDespiteEdits(this.#run.kube, this.#kind, this.#primary, {
      write: (object) => patchMetadata(this.#run, this.#kind, object, changesFor(object.metadata)),
      // If the spec changed during `finalize`, the clean-up was for the old one, and must run again.
      stillHolds: (latest, read) =>
        holds?.(latest.metadata) !== false &&
        recordIn(latest) === recordIn(read) &&
        (!read.metadata.deletionTimestamp || latest.metadata.generation === read.metadata.generation),
      merge: (read, { metadata: { finalizers, annotations } }) => ({
        ...read,
        metadata: { ...read.metadata, finalizers, annotations },
      }),
    })
  }
}
