import { functionSet, kind, mutator, reconciler, resource, singleton } from 'ebbtide'
import fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { z } from 'zod'
import { crdOf } from '../../../runtime/manifests/crd.ts'
import { operate, sandbox, send } from './sandbox.ts'

const API = 'writes.example.test/v1'
const Whole = resource(API, 'Feed', { ready: false, spec: z.looseObject({}), status: z.looseObject({}) })
const pathOf = (namespace, name = '') => `/apis/${API}/namespaces/${namespace}/feeds${name && `/${name}`}`

/** The tests hold a 64-bit integer as text that ends in `n`. */
const toWire = (value) => JSON.stringify(value).replace(/"(-?\d{16,})n"/g, '$1')
const fromWire = (text) => JSON.parse(text.replace(/(?<=[:,[])-?\d{16,}(?=[,\]}])/g, '"$&n"'))
const read = async (namespace, name) => fromWire((await send('GET', pathOf(namespace, name))).text)

async function store(namespace, name, spec, status) {
  const feed = { apiVersion: API, kind: 'Feed', metadata: { name }, spec }
  const created = await send('POST', pathOf(namespace), toWire(feed))
  expect(created.status, created.text).toBe(201)
  if (status) await send('PUT', `${pathOf(namespace, name)}/status`, toWire({ ...fromWire(created.text), status }))
}

const LEAF = fc.constantFrom(
  0,
  1,
  1.5,
  'a',
  '',
  true,
  null,
  '9007199254740993n',
  '9007199254740992n',
  '-9223372036854775807n',
)
const FIELDS = ['a', 'b', 'c']
const rowsOf = (inner) =>
  fc
    .array(fc.record({ a: LEAF, b: LEAF, c: fc.record({ d: LEAF }), ...inner }, { requiredKeys: [] }), { maxLength: 4 })
    .map((rows) => rows.map((row, index) => ({ name: `row-${index}`, ...row })))
const CONTENT = fc.record({ a: LEAF, b: LEAF, rows: rowsOf({ rows: rowsOf({}) }) })

/** Which fields a schema shows, at each of the three levels, and whether it has a default. */
const VIEW = fc.record({
  shown: fc.array(fc.subarray(FIELDS), { minLength: 3, maxLength: 3 }),
  hasDefault: fc.boolean(),
})
function schemaOf({ shown, hasDefault }, level = 0) {
  return z.object({
    ...Object.fromEntries(shown[level].map((name) => [name, z.unknown().optional()])),
    name: z.string().optional(),
    mine: z.int().optional(),
    ...(hasDefault && level > 0 ? { weight: z.int().default(7) } : {}),
    ...(level < 2 ? { rows: z.array(schemaOf({ shown, hasDefault }, level + 1)).optional() } : {}),
  })
}

/** Each works alike on the whole object, which gives the right result, and on a function's view of it. */
const STEPS = {
  append: (rows, _, mine) => [...rows, { name: `new-${mine}`, mine, weight: 7 }],
  prepend: (rows, _, mine) => [{ name: `new-${mine}`, mine, weight: 7 }, ...rows],
  remove: (rows, at) => rows.toSpliced(at, 1),
  replace: (rows, at, mine) => rows.toSpliced(at, 1, { name: `new-${mine}`, mine, weight: 7 }),
  reverse: (rows) => rows.toReversed(),
  spread: (rows, at, mine) => rows.map((row, index) => (index === at ? { ...row, mine } : { ...row })),
  inPlace: (rows, at, mine) => rows.map((row, index) => (index === at ? Object.assign(row, { mine }) : row)),
}
const EDIT = fc.array(fc.tuple(fc.constantFrom(...Object.keys(STEPS)), fc.nat(3), fc.option(fc.nat(3))), {
  minLength: 1,
  maxLength: 3,
})
function edit(content, steps) {
  for (const [mine, [step, at, within]] of steps.entries()) {
    const holder = within === null ? content : content.rows[within]
    if (holder?.rows) holder.rows = STEPS[step](holder.rows, at, mine)
  }
  return content
}
const withoutWeights = (value) =>
  JSON.parse(JSON.stringify(value, (name, field) => (name === 'weight' ? undefined : field)))

describe('a write changes only what the function changed', () => {
  beforeAll(() => sandbox.apply(crdOf(Whole, Whole.definition)))

  test('over random objects, schemas and edits, by patch, status write and mutator', async () => {
    const views = [undefined, ...fc.sample(VIEW, 4)]
    for (const view of views) {
      const Part = view
        ? resource(API, 'Feed', { crd: false, spec: schemaOf(view), status: schemaOf(view) })
        : kind()(API, 'Feed')
      let work = async () => {}
      let mutation = []
      const { namespace, trigger, settled, stop } = await operate(
        functionSet('feeds', {
          write: singleton({
            reads: [Part.wakes('never')],
            writes: { patch: [Part], status: [Part] },
            run: (c) => work(c),
          }),
          mutate: mutator(Part, { operations: ['CREATE'], mutate: ({ spec }) => void edit(spec, mutation) }),
        }),
      )
      let count = 0
      const WRITES = {
        function: (c, feed, steps) => c.patch(feed, (copy) => void edit(copy.spec, steps)),
        merge: (c, feed, steps) => c.patch(feed, { spec: { rows: edit(structuredClone(feed.spec), steps).rows } }),
        mergeInPlace: (c, feed, steps) => c.patch(feed, { spec: { rows: edit(feed.spec, steps).rows } }),
        copied: (c, feed, steps) => c.patch(structuredClone(feed), (copy) => void edit(copy.spec, steps)),
        status: (c, feed, steps) => c.saveStatus(feed, edit(structuredClone(feed.status), steps)),
        statusInPlace: (c, feed, steps) => c.saveStatus(feed, edit(feed.status, steps)),
        mutator: async () => {},
      }
      await fc.assert(
        fc.asyncProperty(CONTENT, EDIT, fc.constantFrom(...Object.keys(WRITES)), async (content, steps, how) => {
          const name = `f-${++count}`
          mutation = how === 'mutator' ? steps : []
          await store(namespace, name, content, content)
          const written = new Promise((resolve) => {
            work = async (c) => {
              const writing = WRITES[how](c, await c.get(Part, { namespace, name }), steps)
              resolve(writing)
              await writing.catch(() => {})
            }
          })
          trigger('write')
          await written
          const before = JSON.parse(JSON.stringify(content))
          const after = edit(structuredClone(before), steps)
          const { spec, status } = await read(namespace, name)
          const right = how.startsWith('status') ? { spec: before, status: after } : { spec: after, status: before }
          // A new item that the schema checks has `weight` only if the schema does.
          const comparable = how.startsWith('status') && view && !view.hasDefault ? withoutWeights(right) : right
          expect({ spec, status }).toEqual(comparable)
        }),
        { numRuns: 60 },
      )
      await settled()
      await stop()
    }
  })

  test('items that look alike through the schema keep their own hidden fields, and a replaced one passes on none', async () => {
    const Part = resource(API, 'Feed', {
      crd: false,
      spec: z.object({ rows: z.array(z.object({ name: z.string() })) }),
    })
    const reconcile = (feed, c) =>
      feed.spec.rows.length === 4 &&
      c.patch(feed, ({ spec: { rows } }) => {
        rows.shift()
        rows[1].name = 'renamed'
        rows[2] = { name: 'other' }
      })
    const { namespace, settled } = await operate(
      functionSet('feeds', { feed: reconciler(Part, { writes: { patch: [Part] }, reconcile }) }),
    )
    await store(namespace, 'f', { rows: ['twin', 'twin', 'old', 'last'].map((name, tls) => ({ name, tls })) })
    await settled()
    expect((await read(namespace, 'f')).spec.rows).toEqual([
      { name: 'twin', tls: 1 },
      { name: 'renamed', tls: 2 },
      { name: 'other' },
    ])
  })

  test("another project's list that fails our schema is not written over, and the error names it", async () => {
    const Part = resource(API, 'Feed', {
      crd: false,
      status: z.object({ rows: z.array(z.object({ name: z.string() })) }),
    })
    const namespace = await sandbox.namespace()
    await store(namespace, 'f', {}, { rows: [{ theirs: 1 }] })
    const reconcile = ({ status }, c) => c.done({ status: { rows: [...(status.rows ?? []), { name: 'mine' }] } })
    const { explain } = await operate(functionSet('feeds', { feed: reconciler(Part, { reconcile }) }), { namespace })
    expect(explain('feed', `${namespace}/f`).lastError.message).toContain('status.rows fails the schema')
    expect((await read(namespace, 'f')).status).toEqual({ rows: [{ theirs: 1 }] })
  })

  test("another project's status keeps a field that fails our schema", async () => {
    const status = z.object({ phase: z.enum(['Old']), mine: z.int() })
    const Part = resource(API, 'Feed', { crd: false, status })
    const namespace = await sandbox.namespace()
    await store(namespace, 'f', {}, { phase: 'Newer' })
    await operate(
      functionSet('feeds', { feed: reconciler(Part, { reconcile: (_, c) => c.done({ status: { mine: 1 } }) }) }),
      { namespace },
    )
    expect((await read(namespace, 'f')).status).toEqual({ phase: 'Newer', mine: 1 })
  })
})
