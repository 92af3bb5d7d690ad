import type { Kind } from '../../api/kind.ts'
import { kindsFor } from '../../api/kinds-used.ts'
import { isSameGroupKind } from '../../kube/kind-ref.ts'
import type { ObjectRef } from '../../kube/objects.ts'
import { PARENT_LABEL } from '../../protocol/names.ts'
import type { ChildHint } from '../../protocol/run-event.ts'
import { absentIfOptional, getStored } from '../run/reader.ts'
import type { Run } from '../run/run.ts'
import { patchMetadata } from '../run/writer.ts'
import type { Place } from './child-record.ts'
import { ensureWitness } from './orphan-witness.ts'
import { isChildOf } from './ownership.ts'
import type { Parent } from './parent.ts'

/** The function's kind for a recorded one, which keeps the version that it was written with. */
export function ownedKind({ declaration }: Run, id: string): Kind | undefined {
  const owned = kindsFor(declaration, 'own')
  return owned.find((kind) => kind.id === id) ?? owned.find((kind) => isSameGroupKind(id, kind))
}

const idOf = ({ kind, namespace = '' }: Place): string => `${kind} ${namespace}`

/**
 * Keeps track of the children that cannot have an owner reference, and that the garbage collector so cannot know of.
 * The parent records their kinds, and each has a label with the parent's UID.
 */
export class DistantChildren {
  readonly #run: Run
  readonly #parent: Parent
  /** Children may be applied concurrently, and each record is conditional on the version that the last one made. */
  #recording: Promise<unknown> = Promise.resolve()
  #witnessed: Promise<void> | undefined

  constructor(run: Run, parent: Parent) {
    this.#run = run
    this.#parent = parent
  }

  /** Stores the kind, with the finalizer, before the child is made: a crash in between then leaks nothing. */
  async expect(kind: Kind, { namespace }: ObjectRef): Promise<void> {
    const place = this.#placeOf(kind.id, namespace)
    await this.#inTurn(async () => {
      const places = await this.#places()
      const isRecorded = places.some((other) => idOf(other) === idOf(place))
      if (!isRecorded || !this.#parent.hasFinalizer)
        await this.#parent.recordChildren(isRecorded ? places : [...places, place])
    })
    this.#witnessed ??= ensureWitness(this.#run, this.#parent.object)
    await this.#witnessed
  }

  /** Where there may be such children. */
  places(): Promise<Place[]> {
    return this.#inTurn(() => this.#places())
  }

  /** The objects that claim to be children. Each must still be asked for proof. */
  async list(places: readonly Place[]): Promise<ChildHint[]> {
    const labelSelector = `${PARENT_LABEL}=${this.#parent.object.metadata.uid}`
    const lists = places.map(async ({ kind: id, namespace }) => {
      const kind = ownedKind(this.#run, id)
      if (!kind) return []
      const query = { namespace, labelSelector, metadataOnly: true }
      const objects = await this.#run.kube.list(kind, query).catch(absentIfOptional(kind, []))
      return objects.map(({ metadata }) => ({ kind: kind.id, namespace: metadata.namespace, name: metadata.name }))
    })
    return (await Promise.all(lists)).flat()
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#recording.then(work, work)
    this.#recording = done
    return done
  }

  /** Migrates a record of version 1. Its children are labelled first, so that a crash loses none. */
  async #places(): Promise<Place[]> {
    const record = this.#parent.childRecord()
    if (record.version === 2) return record.kinds
    const parent = this.#parent.object
    const labels = { [PARENT_LABEL]: parent.metadata.uid }
    for (const child of record.children) {
      const kind = ownedKind(this.#run, child.kind)
      const stored = kind && (await getStored(this.#run, kind, child))
      if (kind && stored && isChildOf(parent, stored.metadata)) await patchMetadata(this.#run, kind, stored, { labels })
    }
    const all = record.children.map(({ kind, namespace }) => this.#placeOf(kind, namespace))
    const places = [...new Map(all.map((place) => [idOf(place), place])).values()]
    await this.#parent.recordChildren(places)
    return places
  }

  #placeOf(kind: string, namespace: string | undefined): Place {
    return { kind, namespace: this.#run.host.watchNamespace && namespace }
  }
}
