import { functionSet, reconciler, resource } from 'ebbtide'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { crdOf } from '../../../runtime/manifests/crd.ts'
import { operate, sandbox, send } from './sandbox.ts'

const NUMBERS = [
  0,
  1,
  -1,
  2,
  3,
  5,
  6,
  10,
  0.1,
  0.15,
  0.3,
  0.5,
  -0.5,
  1.5,
  2.5,
  -2.5,
  2 ** 31 - 1,
  2 ** 31,
  -(2 ** 31) - 1,
  2 ** 32,
  2 ** 53,
  1e39,
  -1e39,
]
const WORDS = ['', 'a', 'B', 'abc', 'a b', 'a.c', 'abcdef', 'é', '😀😀', '50%']
const KEYED = [{}, { a: 1 }, { B: 1 }, { a: 1, b: 2 }, { abcdef: 1 }, { a: 'x' }]

/** Each schema with the values that are most likely to divide zod and the API server. */
const LEAVES = [
  ...[
    ...[
      z.int(),
      z.int32(),
      z.uint32(),
      z.float32(),
      z.float64(),
      z.number(),
      z.literal([1, 2.5]),
      z.union([z.literal(1), z.literal(2)]),
    ],
    ...[
      z.int().gt(0).lte(5),
      z.int().min(0.5).lt(5.5),
      z.int().multipleOf(2),
      z.number().multipleOf(2).max(1e9).min(-1e9),
    ],
    ...[z.number().min(0.5).max(2.5), z.number().gt(-0.5).lt(0.5), z.number().gt(0.5), z.number().max(-0.5)],
    ...[z.number().multipleOf(0.1).max(1000).min(-1000), z.number().positive()],
  ].map((schema) => [schema, NUMBERS]),
  ...[
    ...[z.string().min(1).max(3), z.string().regex(/^[a-z]+$/), z.enum(['a', 'abc']), z.string().lowercase()],
    z.string().startsWith('a.').endsWith('c'),
  ].map((schema) => [schema, WORDS]),
  ...[
    z.union([z.int().min(1).max(5), z.enum(['a', 'abc', 'a.c'])]),
    z.union([z.int().max(0), z.int().min(6), z.string().min(2).max(3), z.literal('a')]),
    z.union([z.int32(), z.hostname()]),
  ].map((schema) => [schema, [...NUMBERS, ...WORDS]]),
  [z.hostname(), [...WORDS, 'a.example.', '-a', `${'a.'.repeat(130)}a`]],
  [z.email(), ['a@b.co', '.a@b.co', 'a..b@c.co', 'A <a@b.co>', 'a@b', "o'n@b.co"]],
  [z.url(), ['https://a.test/x?y', 'https://a.test#top', '/path', 'a b', 'mailto:a@b.co', 'http://', 'http://a b/']],
  [z.ipv4(), ['1.2.3.4', '01.2.3.4', '::1', '256.1.1.1']],
  [z.ipv6(), ['::1', '::ffff:1.2.3.4', '1.2.3.4', '1::2::3']],
  [z.cidrv6(), ['::1/64', '::/0', '1.2.3.4/8', '::1/129', '::1']],
  [z.uuid(), ['123e4567-e89b-42d3-a456-426614174000', '123e4567e89b42d3a456426614174000', 'a']],
  [
    z.iso.datetime(),
    ['2030-01-01T00:00:00Z', '2030-01-01T00:00Z', '2030-01-01T00:00:00+01:00', '2030-02-30T00:00:00Z'],
  ],
  [z.iso.datetime({ local: true }), ['2030-01-01T00:00:00Z', '2030-01-01T00:00:00', '2030-01-01']],
  [z.iso.date(), ['2030-01-01', '2030-02-30', '2030-1-1']],
  [z.iso.duration(), ['P1D', 'PT1.5S', 'P1W', 'P', 'PT', 'P1DT', 'P1W1D', '1h']],
  [z.base64(), ['', 'YQ==', 'YQ', 'a b']],
  [z.boolean(), [true, false, 'true', 1]],
  [z.unknown(), [1, 'a', null, { a: [null] }]],
  ...[
    ...[z.record(z.string().regex(/^[a-z]+$/), z.int()), z.record(z.string().max(3), z.int())],
    ...[z.record(z.enum(['a', 'b']), z.int()), z.partialRecord(z.enum(['a', 'b']), z.int())],
    ...[z.record(z.string(), z.int()), z.looseObject({ a: z.int() })],
  ].map((schema) => [schema, KEYED]),
]

const WRAPPERS = {
  list: ([schema, values]) => [
    z.array(schema).max(2),
    [[], ...values.map((value) => [value]), Array(3).fill(values[0])],
  ],
  object: ([schema, values]) => [
    z.object({ inner: schema }),
    [{}, ...values.map((inner) => ({ inner }))].slice(schema.safeParse(undefined).success ? 1 : 0),
  ],
  map: ([schema, values]) => [z.record(z.string(), schema), values.map((value) => ({ key: value }))],
  nullable: ([schema, values]) => [schema.nullable(), [null, ...values]],
}

const definitionOf = (name, spec) => {
  const Sample = resource('schemas.example.test/v1', name, { spec, ready: false })
  return crdOf(Sample, Sample.definition)
}

function isExpressible([schema]) {
  try {
    return Boolean(definitionOf('Tried', z.object({ field: schema })))
  } catch (error) {
    expect(error.message).toContain('cannot express the schema at Tried.spec.field')
    return false
  }
}

/** The cases in which the API server refuses or changes what zod accepts, or stores what zod refuses. */
async function disagreements(kind, cases) {
  const spec = z.object(Object.fromEntries(cases.map(([schema], index) => [`f${index}`, schema.optional()])))
  const definition = definitionOf(kind, spec)
  const created = await send(
    'POST',
    '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
    JSON.stringify(definition),
  )
  expect(created.status, created.text).toBe(201)
  const path = `/apis/schemas.example.test/v1/namespaces/default/${definition.spec.names.plural}?dryRun=All`
  const create = (spec) =>
    send('POST', path, JSON.stringify({ apiVersion: 'schemas.example.test/v1', kind, metadata: { name: 's' }, spec }))
  await expect.poll(async () => (await create({})).status).toBe(201)
  const found = []
  const check = async ([schema, values], index) => {
    for (const value of values) {
      const { status, text } = await create({ [`f${index}`]: value })
      const stored = status === 201 ? JSON.parse(text).spec[`f${index}`] : undefined
      const wanted = schema.safeParse(value)
      // A field that the API server prunes is no disagreement if what remains passes.
      const isRight = wanted.success
        ? status === 201 && expect.objectContaining({ data: wanted.data }).asymmetricMatch(schema.safeParse(stored))
        : status !== 201 || schema.optional().safeParse(stored).success
      if (!isRight)
        found.push(
          JSON.stringify({
            value,
            status,
            crd: definition.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties[`f${index}`],
          }),
        )
    }
  }
  await Promise.all(cases.map(check))
  return found
}

describe("a generated CRD gives zod's verdict", () => {
  test('on every kind of value', async () => {
    expect(await disagreements('Leaf', LEAVES)).toEqual([])
  })

  test('on random nestings of those, unless it is refused with its path', async () => {
    const nested = fc
      .tuple(
        fc.constantFrom(...LEAVES),
        fc.array(fc.constantFrom(...Object.values(WRAPPERS)), { minLength: 1, maxLength: 3 }),
      )
      .map(([leaf, wrappers]) => wrappers.reduce((inner, wrap) => wrap(inner), leaf))
    const cases = fc.sample(nested, 60).filter(isExpressible)
    expect(cases.length).toBeGreaterThan(40)
    expect(await disagreements('Nested', cases)).toEqual([])
  })

  test.each([
    ['a repeat count beyond RE2', z.string().regex(/^[a-z]{1,1024}$/)],
    ['a loose record with a key pattern', z.looseRecord(z.string().regex(/^x-/), z.int())],
    ['a factor that does not divide 1', z.number().multipleOf(0.3)],
  ])('or is refused with its path: %s', (_, schema) => {
    expect(isExpressible([schema])).toBe(false)
  })

  test('on a status with a null in a list', async () => {
    const status = z.object({ rows: z.array(z.object({ name: z.string(), at: z.string().nullable() })) })
    const Table = resource('schemas.example.test/v1', 'Table', { status })
    const rows = [{ name: 'a', at: null }]
    const { at, get, settled } = await operate(
      functionSet('tables', { table: reconciler(Table, { reconcile: (_, c) => c.ready({ rows }) }) }),
    )
    await sandbox.kube.create(Table, { metadata: at('t') })
    await settled()
    expect((await get('t', Table)).status).toMatchObject({ rows, conditions: [{ status: 'True' }] })
  })
})
