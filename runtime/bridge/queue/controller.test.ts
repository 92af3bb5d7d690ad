import fc from 'fast-check'
import { expect, test } from 'vitest'
import { fixedClock } from '../../testing/fixed-clock.ts'
import { createLogger } from '../../util/logger.ts'
import { SeriesStore } from '../metrics/series.ts'
import { ObjectIndex } from '../watch/object-index.ts'
import { track } from '../watch/tracked.ts'
import { Controller } from './controller.ts'
import { RecentWrites } from './loop-guard.ts'

/*
 * A model of a cluster around the real queue and subscription graph. A parent's run reads a named input and a labelled
 * list, and writes their sum to a child. Reads, writes, replies and watch events are separate steps, in any order.
 */

const kindNamed = (kind, wake) => ({ apiVersion: 'v1', kind, plural: kind, namespaced: true, wake })
const [PARENT, INPUT, CHILD] = ['v1/Parent', 'v1/Input', 'v1/Child']
const KINDS = [PARENT, INPUT, CHILD]
const description = {
  name: 'f',
  keys: { form: 'object', kind: kindNamed('Parent', 'spec'), runsWhenGone: false },
  reads: [kindNamed('Input', 'always')],
  owns: [kindNamed('Child', 'always')],
  timeoutMs: 1000,
  minIntervalMs: 0,
}
const SELECTOR = [{ key: 'listed', operator: 'In', values: ['true'] }]

class World {
  clock = fixedClock()
  series = new SeriesStore()
  stored = new Map(KINDS.map((kind) => [kind, new Map()]))
  indexes = new Map(KINDS.map((kind) => [kind, new ObjectIndex(kind)]))
  unsent = new Map(KINDS.map((kind) => [kind, []]))
  runs = []
  overlaps = 0
  version = 0
  controller = new Controller({
    description,
    clock: this.clock,
    calendar: this.clock,
    series: this.series,
    recentWrites: new RecentWrites(),
    concurrency: 2,
    log: createLogger('silent'),
    indexOf: ({ kind }) => this.indexes.get(`v1/${kind}`),
    retryDelay: () => 1000,
    finished() {},
    call: ({ key: { name } }) =>
      new Promise((resolve, reject) => {
        if (this.runs.some((run) => run.name === name)) this.overlaps++
        const result = { outcome: 'done', reads: [], writes: [], gauges: [], increments: [], enqueue: [] }
        this.runs.push({ name, result, resolve, reject, steps: this.reconcile(name, result) })
      }),
  })

  write(kind, name, fields) {
    const objects = this.stored.get(kind)
    const before = objects.get(name)
    if (!fields && !before) return undefined
    const resourceVersion = String(++this.version)
    const after = fields && {
      ...fields,
      namespace: 'ns',
      name,
      uid: before?.uid ?? `uid-${resourceVersion}`,
      resourceVersion,
    }
    if (after) objects.set(name, after)
    else objects.delete(name)
    this.unsent.get(kind).push([name, after])
    return after
  }

  sumFor(parent) {
    const inputs = this.stored.get(INPUT)
    return (inputs.get(parent.input)?.value ?? 0) + 10 * this.listedTotal()
  }

  listedTotal() {
    return [...this.stored.get(INPUT).values()].reduce(
      (sum, { labels, value }) => sum + (labels.listed === 'true' ? value : 0),
      0,
    )
  }

  *reconcile(name, result) {
    const read = (kind, target) => {
      const object = this.stored.get(kind).get(target)
      result.reads.push({ kind, namespace: 'ns', name: target, version: object?.resourceVersion })
      return object
    }
    const parent = this.stored.get(PARENT).get(name)
    if (!parent) return
    yield
    const named = read(INPUT, parent.input)?.value ?? 0
    yield
    result.reads.push({ kind: INPUT, namespace: 'ns', selector: SELECTOR })
    const value = named + 10 * this.listedTotal()
    yield
    const child = read(CHILD, name)
    yield
    if (this.stored.get(CHILD).get(name) !== child) result.outcome = 'conflict'
    else if (child?.value !== value) {
      const ownerReferences = [{ apiVersion: 'v1', kind: 'Parent', name, uid: parent.uid, controller: true }]
      result.writes.push({
        kind: CHILD,
        namespace: 'ns',
        name,
        version: this.write(CHILD, name, { value, ownerReferences }).resourceVersion,
      })
    }
    result.gauges.push({ name: 'sum', labels: { name }, value })
    if (parent.polls) result.requeueAfterMs = 1e9
    yield
  }

  act(action) {
    const { type, name, kind, pick, value } = action
    const run = this.runs[pick % this.runs.length]
    const end = (how) => {
      this.runs.splice(this.runs.indexOf(run), 1)
      how()
    }
    if (type === 'parent')
      this.write(PARENT, name, { input: action.input, polls: action.flag, generation: this.version + 1 })
    if (type === 'input') this.write(INPUT, name, { value, labels: { listed: String(action.flag) } })
    if (type === 'drift') this.write(CHILD, name, { ...this.stored.get(CHILD).get(name), value: -value })
    if (type === 'delete') this.write(kind, name, undefined)
    if (type === 'outside') this.controller.queue.add(`ns/${name}`, { cause: 'an event', fresh: true, outside: true })
    if (type === 'time') this.clock.advance(1000)
    if (type === 'step' && run?.steps.next().done) end(() => run.resolve(run.result))
    if (type === 'fail' && run) end(() => run.resolve({ ...run.result, outcome: 'error' }))
    if (type === 'crash' && run) end(() => run.reject(new Error('no reply')))
    if (type === 'deliver' && this.unsent.get(kind).length > 0) {
      const [changed, after] = this.unsent.get(kind).shift()
      for (const change of this.indexes.get(kind).put({ namespace: 'ns', name: changed }, after && track(after)))
        this.controller.changed(change)
    }
    if (type === 'relist') {
      this.unsent.set(kind, [])
      const listed = [...this.stored.get(kind).values()].map((object) => [object, track(object)])
      for (const change of this.indexes.get(kind).replace(listed)) this.controller.changed(change)
      this.controller.listed(kind)
    }
  }

  async play(actions) {
    for (const action of actions) {
      this.act(action)
      for (let turn = 0; turn < 4; turn++) await undefined
    }
  }

  async settle() {
    const round = [...KINDS.map((kind) => ({ type: 'deliver', kind })), { type: 'step', pick: 0 }, { type: 'time' }]
    for (
      let rounds = 0;
      this.controller.queue.busyKeys().length > 0 || [...this.unsent.values()].flat().length > 0;
      rounds++
    ) {
      if (rounds > 2000) throw new Error('it never settles')
      await this.play(round)
    }
  }
}

const name = fc.constantFrom('a', 'b', 'c')
const weighted = {
  step: 12,
  deliver: 8,
  parent: 3,
  input: 4,
  delete: 2,
  drift: 1,
  outside: 1,
  time: 1,
  fail: 1,
  crash: 1,
}
const actions = (types) =>
  fc.array(
    fc.record({
      type: fc.constantFrom(...types),
      name,
      input: name,
      kind: fc.constantFrom(...KINDS),
      pick: fc.nat(1),
      value: fc.integer({ min: 1, max: 9 }),
      flag: fc.boolean(),
    }),
    { maxLength: 150, size: 'max' },
  )
const TYPES = Object.entries(weighted).flatMap(([type, weight]) => Array(weight).fill(type))

// A new list runs every key, which would hide a lost trigger-up, so histories are also tried without any.
test.each([
  ['with watches that never break', TYPES],
  ['with watches that lose events and list again', [...TYPES, 'relist']],
])(
  'in any interleaving %s: no lost wake-up, never two runs of a key, and nothing left after deletes',
  async (_name, types) => {
    const property = fc.asyncProperty(actions(types), async (history) => {
      const world = new World()
      world.controller.start()
      await world.play(history)
      await world.settle()
      const parents = [...world.stored.get(PARENT).values()]
      for (const parent of parents) {
        expect(world.stored.get(CHILD).get(parent.name)?.value).toBe(world.sumFor(parent))
        expect(world.series.gauges.get(`f ns/${parent.name}`)).toMatchObject([{ value: world.sumFor(parent) }])
      }
      for (const parent of parents) world.write(PARENT, parent.name, undefined)
      await world.settle()
      const timers = ['a', 'b', 'c'].flatMap((each) => world.controller.explain(`ns/${each}`).nextRun ?? [])
      expect([
        world.overlaps,
        world.controller.size,
        world.controller.queue.outsideKeys,
        world.series.gauges.size,
        timers,
      ]).toEqual([0, 0, 0, 0, []])
    })
    await fc.assert(property, { numRuns: 1000 })
  },
)
