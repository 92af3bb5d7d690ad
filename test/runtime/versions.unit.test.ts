import { functionSet, resource, validator, versions } from 'ebbtide'
import { podTemplateSpec, quantity } from 'ebbtide/schemas'
import { checkRoundTrips, convert, given } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { crdsOf } from '../../runtime/manifests/crd.ts'
import { reviewConversion } from '../../runtime/server/conversion/review.ts'
import { selectedBy } from '../../runtime/testing/installation.ts'
import { samplesOf } from '../../runtime/testing/samples.ts'
import { createLogger } from '../../runtime/util/logger.ts'
import set, { Database, DatabaseV1, databaseVersions } from '../fixtures/sets/databases.ts'

const both = databaseVersions()
const metadata = { name: 'a' }
const thing = (version, shape, options) =>
  resource(`example.test/${version}`, 'Thing', { spec: z.object(shape), ...options })
const same = (kind) => ({ kind, toHub: (object) => object, fromHub: (object) => object })

describe('a conversion', () => {
  const [V1, V2, V3] = [
    thing('v1', { mebibytes: z.int().min(0), old: z.string().optional() }),
    thing('v2', { gibibytes: z.int().min(0), labels: z.record(z.string(), z.string()).optional() }),
    thing('v3', { gibibytes: z.int().min(0), template: podTemplateSpec.optional(), size: quantity.optional() }),
  ]
  const three = versions(V2, [
    {
      kind: V1,
      toHub: ({ spec }) => ({ spec: { gibibytes: Math.ceil(spec.mebibytes / 1024) } }),
      fromHub: ({ spec }) => ({ spec: { mebibytes: spec.gibibytes * 1024 } }),
    },
    same(V3),
  ])

  test.each([
    [both, [Database, DatabaseV1]],
    [three, [V1, V2, V3]],
  ])('brings every object back as it was, by any way round (%#)', (declared, kinds) => {
    for (const from of kinds) {
      const samples = samplesOf(from, 20)
      expect(samples).toHaveLength(20)
      for (const content of samples) {
        const object = given(from, { metadata, ...content })
        for (const way of [kinds, kinds.toReversed()])
          expect([...way, from].reduce((each, to) => convert(declared, each, to), object)).toEqual(object)
      }
    }
  })

  test('lets an edit in the other version win over what was kept', () => {
    const hub = convert(three, given(V1, { metadata, spec: { mebibytes: 1500, old: 'stays' } }), V2)
    expect(convert(three, { ...hub, spec: { gibibytes: 3 } }, V1).spec).toEqual({ mebibytes: 3072, old: 'stays' })
  })

  test('does not bring back the field of an object that was removed', () => {
    const inner = (shape) => ({ tls: z.object({ secret: z.string(), ...shape }).optional() })
    const [Old, New] = [thing('v1', inner()), thing('v2', inner({ issuer: z.string() }))]
    const declared = versions(New, [same(Old)])
    const old = convert(declared, given(New, { metadata, spec: { tls: { secret: 's', issuer: 'i' } } }), Old)
    expect(convert(declared, { ...old, spec: {} }, New).spec).toEqual({})
  })

  test.each([
    'not JSON',
    JSON.stringify({ version: 1, path: ['spec', 'server'], value: null, converted: { engine: 'pg' }, depth: 0 }),
    JSON.stringify({ version: 1, path: ['spec', 'backup'], value: 7, depth: 0 }),
    JSON.stringify({ version: 1, path: ['metadata', 'name'], value: 'b', converted: 'a', depth: 0 }),
  ])('drops an annotation that was written as %s', (text) => {
    const annotations = { 'conversion.ebbtide.dev/v2.any': text }
    const object = convert(
      both,
      given(DatabaseV1, { metadata: { ...metadata, annotations }, spec: { engine: 'pg' } }),
      Database,
    )
    expect([object.metadata.name, object.metadata.annotations, object.spec]).toEqual([
      'a',
      undefined,
      { server: { engine: 'pg' } },
    ])
  })

  test('reads what version 1 of the annotation holds', () => {
    const annotations = {
      'conversion.ebbtide.dev/v2.0': '{"version":1,"path":["spec","backup","keep"],"value":7,"depth":1}',
    }
    const object = given(DatabaseV1, { metadata: { ...metadata, annotations }, spec: { engine: 'pg' } })
    expect(convert(both, object, Database).spec.backup).toEqual({ keep: 7 })
  })

  test('takes the incomplete objects of server-side apply', () => {
    expect(convert(both, given(Database, { metadata }), DatabaseV1).spec).toBeUndefined()
    const partial = given(Database, { metadata, spec: { storage: '2Gi' } })
    expect(convert(both, partial, DatabaseV1).spec).toEqual({ engine: '', size: '2Gi' })
  })

  test('that throws is reported with the object and the cause', () => {
    const declared = versions(V2, [{ ...same(V1), toHub: () => JSON.parse('?') }])
    const objects = [given(V1, { metadata, spec: { mebibytes: 1 } })]
    const review = {
      apiVersion: 'apiextensions.k8s.io/v1',
      request: { uid: 'u', desiredAPIVersion: V2.apiVersion, objects },
    }
    expect(JSON.parse(reviewConversion(declared, review, '', createLogger('silent'))).response).toEqual({
      uid: 'u',
      result: {
        status: 'Failure',
        message: expect.stringMatching(/Thing default\/a from example.test\/v1 to .*not valid JSON/),
      },
    })
  })
})

describe('checkRoundTrips', () => {
  test('names a lost field, until it is listed as kept', () => {
    expect(() => checkRoundTrips(both)).toThrow(/spec\.(backup|users\[\]\.role) was .* and came back as nothing/)
    expect(() => checkRoundTrips(both, { kept: ['spec.backup'] })).toThrow('spec.users[].role was')
    checkRoundTrips(both, { kept: ['spec.backup', 'spec.users[].role'] })
  })

  test.each([
    ['it makes an invalid example.test/v2/Thing: spec.size', ({ spec }) => ({ spec: { size: -spec.size } })],
    ['threw', ({ spec }) => ({ spec: { size: spec.size, note: spec.note.trim() } })],
    [
      'spec.size was 12345 and came back as 9999',
      ({ spec }) => ({ spec: { ...spec, size: Math.min(spec.size, 9999) } }),
    ],
    ['must not be async', async (object) => object],
  ])('says: %s', (message, toHub) => {
    const shape = { size: z.int().min(0), note: z.string().optional() }
    const [Old, New] = [thing('v1', shape), thing('v2', shape)]
    const examples = [given(Old, { metadata, spec: { size: 12345 } })]
    expect(() => checkRoundTrips(versions(New, [{ ...same(Old), toHub }]), { examples })).toThrow(message)
  })
})

describe('the declaration', () => {
  const [V1, V2] = [thing('v1', {}), thing('v2', {})]
  const old = validator(V1, { validate() {} })

  test.each([
    ['the same group, kind, plural and scope', () => versions(V2, [same(thing('v1', {}, { scope: 'Cluster' }))])],
    ['is listed twice', () => versions(V2, [same(V2)])],
    ['is not among the versions', () => versions(V2, [], { storage: V1 })],
    ['needs the functions toHub and fromHub', () => versions(V2, [{ kind: V1 }])],
    ['one line of at most 256 bytes', () => versions(V2, [{ ...same(V1), deprecated: 'a\nb' }])],
    ['which all does not serve', () => functionSet('s', { old, all: versions(V2, [{ ...same(V1), served: false }]) })],
    ['merge them', () => functionSet('s', { a: versions(V2, []), b: versions(V2, [same(V1)]) })],
    ['add versions(…) to the set', () => crdsOf(functionSet('s', { old, next: validator(V2, { validate() {} }) }))],
  ])('is refused: %s', (message, declare) => expect(declare).toThrow(message))

  test('stays when --functions leaves it out, or the CRD would lose a version', () => {
    expect(crdsOf(selectedBy(set, { FUNCTIONS: 'database' }))[0].spec.versions).toMatchObject([
      { name: 'v2', served: true, storage: true },
      { name: 'v1', served: true, storage: false, deprecated: true, deprecationWarning: 'use v2' },
    ])
  })
})
