import { ApiError, matchesSelector } from 'ebbtide'
import { GPUDevice } from '../../../../functions/cozystack/api/gpu.ts'
import { binder } from '../../../../functions/cozystack/gpu/index.ts'
import { conditionOf } from './objects.ts'

export const SETTINGS = {
  resourceNames: [],
  rawResourceNames: 'allowed',
  lostCapacityGraceMs: 300_000,
  attachmentGraceMs: 120_000,
  resyncMs: 30_000,
}

const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value)
function merged(base, patch) {
  if (!isMap(patch)) return patch
  const entries = Object.entries(patch).map(([name, value]) => [
    name,
    value === null ? undefined : merged(base?.[name], value),
  ])
  return JSON.parse(JSON.stringify({ ...base, ...Object.fromEntries(entries) }))
}
const idOf = (kind, { namespace = '', name }) => `${kind.kind}/${namespace}/${name}`

/**
 * Objects in memory, with versions, finalizers and conflicts, for driving the binder through more histories than a real
 * API server has time for. The same functions meet the real one in cluster.test.ts.
 */
export class World {
  now = Date.parse('2030-01-01T00:00:00Z')
  /** The binder's writes that have landed. */
  writes = 0
  events = []
  /** Is shown each object that the binder is about to change, and may throw. */
  beforeWrite = (_stored, _verb) => {}
  #objects = new Map()
  #version = 0

  all = (kind) => [...this.#objects.values()].filter((object) => object.kind === kind.kind)
  get = (kind, namespace, name) => this.#objects.get(idOf(kind, { namespace, name }))
  device = (name) => this.all(GPUDevice).find(({ metadata }) => metadata.name === name)

  /** `Bound n1`, or `Pending: Capacity`. */
  state(name) {
    const found = this.device(name)
    const waiting = conditionOf(found, 'Waiting')?.reason
    return (
      found && [found.status?.phase, found.status?.nodeName].filter(Boolean).join(' ') + (waiting ? `: ${waiting}` : '')
    )
  }

  add(kind, object) {
    if (this.#objects.has(idOf(kind, object.metadata))) throw new ApiError(409, 'AlreadyExists', 'it exists')
    // A millisecond apart, so that objects are as old as they were added.
    const metadata = {
      ...object.metadata,
      uid: `uid-${this.#version}`,
      creationTimestamp: new Date(this.now++).toISOString(),
    }
    return this.#store({ ...object, apiVersion: kind.apiVersion, kind: kind.kind, metadata })
  }

  edit = (object, patch) => this.#store(merged(this.#objects.get(idOf(object, object.metadata)), patch))
  remove = (object) => this.edit(object, { metadata: { deletionTimestamp: new Date(this.now).toISOString() } })

  #store(object) {
    const stored = merged({}, { ...object, metadata: { ...object.metadata, resourceVersion: String(++this.#version) } })
    const { deletionTimestamp, finalizers, annotations = {} } = stored.metadata
    if (Object.entries(annotations).flat().join('').length > 256 * 1024)
      throw new ApiError(422, 'Invalid', 'metadata.annotations: Too long')
    if (deletionTimestamp && !finalizers?.length) this.#objects.delete(idOf(stored, stored.metadata))
    else this.#objects.set(idOf(stored, stored.metadata), stored)
    return stored
  }

  /** @param via Is given each request as a function that makes it, with `status` or `other` for a write, and may delay or fail it. */
  pass(via = (request, _writes) => request(), declared = binder) {
    const read = async (request) => via(request, undefined)
    const write = async (request, verb = 'other') => via(() => [request(), this.writes++][0], verb)
    const ifCurrent = (object, change, verb) =>
      write(() => {
        this.beforeWrite(object, verb)
        const stored = this.#objects.get(idOf(object, object.metadata))
        if (stored?.metadata.resourceVersion !== object.metadata.resourceVersion)
          throw new ApiError(409, 'Conflict', 'it changed')
        return change(stored)
      }, verb)
    const list = (kind, { labels = {}, fields } = {}) =>
      read(() =>
        this.all(kind).filter(
          ({ metadata }) =>
            matchesSelector(labels, metadata.labels) && (!fields || fields['metadata.name'] === metadata.name),
        ),
      )
    const context = {
      settings: SETTINGS,
      log: { warn() {} },
      event: async ({ metadata }, { reason }) => void this.events.push(`${metadata.name} ${reason}`),
      now: () => new Date(this.now),
      done: (options) => options,
      get: (kind, ref) => read(() => this.#objects.get(idOf(kind, ref))),
      list,
      listMetadata: async (kind, options) => (await list(kind, options)).map(({ metadata }) => metadata),
      collect: async (kind, options, keep) => (await list(kind, options)).map(keep).filter(Boolean),
      create: (kind, object) => write(() => this.add(kind, object)),
      patch: (object, patch) =>
        ifCurrent(object, (stored) => {
          if (typeof patch !== 'function') return this.edit(object, patch)
          const copy = structuredClone(stored)
          patch(copy)
          return this.#store(copy)
        }),
      saveStatus: (object, status) => ifCurrent(object, (stored) => this.#store({ ...stored, status }), 'status'),
      delete: (object) => ifCurrent(object, () => void this.remove(object)),
      async createOrPatch(kind, metadata, options, edit) {
        const stored = options.stored ?? (await context.get(kind, metadata))
        if (stored) return context.patch(stored, edit)
        const object = { metadata }
        edit(object)
        return context.create(kind, object)
      },
    }
    return declared.run(context)
  }

  /** Runs passes until one writes nothing. */
  async settle(seconds = 0, declared = binder) {
    this.now += seconds * 1000
    for (let passes = 0; passes < 12; passes++) {
      const before = this.writes
      const ending = await this.pass(undefined, declared)
      if (this.writes === before) return ending
    }
    throw new Error('the binder does not come to rest')
  }
}
