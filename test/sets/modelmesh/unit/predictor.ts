import fc from 'fast-check'
import { expect, test } from 'vitest'
import { predictorStatus } from '../../../../functions/modelmesh/api/index.ts'
import { decode } from '../../../../functions/modelmesh/clients/grpc.ts'
import { readyAddresses } from '../../../../functions/modelmesh/clients/mesh/target.ts'
import { MESH_PROTO, vModelStatus } from '../../../../functions/modelmesh/clients/mesh/wire.ts'
import { changesDemand, demandsOf, recordOf } from '../../../../functions/modelmesh/predictor/plan/demand.ts'
import { convert } from '../../../../functions/modelmesh/predictor/plan/inference-service.ts'
import { declaredBy, hashInputOf, modelInfoOf } from '../../../../functions/modelmesh/predictor/plan/model.ts'
import {
  awaitedBy,
  needsLoading,
  pollDelayMs,
  withReply,
} from '../../../../functions/modelmesh/predictor/plan/status.ts'
import { parseStorageUri } from '../../../../functions/modelmesh/predictor/plan/storage-uri.ts'
import { example, prefixed } from '../cases.ts'

const modelType = { name: 'm' }

test('hashes what upstream hashes', () => {
  const { given, hashInput } = example('04-predictor-lifecycle')
  expect(hashInputOf(given[0].spec)).toBe(hashInput)
  for (const { annotations = {}, predictor, hashInput } of example('05-isvc-conversion').valid) {
    const metadata = { annotations: prefixed(annotations) }
    expect(hashInputOf(convert({ metadata, spec: { predictor } }).spec)).toBe(hashInput)
  }
  expect(hashInputOf({ gpu: 'required', storage: { parameters: { 10: '<\u2028', 9: '', a: '"' } }, modelType })).toBe(
    '{"modelType":{"name":"m"},"path":"","storage":{"parameters":{"10":"\\u003c\\u2028","9":"","a":"\\""}},"gpu":"required"}',
  )
})

test('describes the deprecated forms of storage as upstream does', () => {
  const old = { modelType, path: 'p', schemaPath: 's' }
  expect(modelInfoOf(old)).toEqual({ type: 'mt:m', path: '', key: '{"model_type":{"name":"m"}}' })
  expect(modelInfoOf({ ...old, storage: { s3: { secretKey: 'k', bucket: 'b' } } })).toMatchObject({
    path: 'p',
    key: '{"storage_key":"k","storage_params":{"bucket":"b"},"model_type":{"name":"m"},"schema_path":"s"}',
  })
})

test.each([
  [{ path: '', storage: { path: 'a' } }, false],
  [{ schemaPath: '', storage: { schemaPath: 'a' } }, true],
  [{ storage: { persistentVolumeClaim: { claimName: 'c' } } }, true],
  [{ storage: { s3: { secretKey: 'k' }, parameters: {} } }, true],
])('the spec %j is invalid: %s', (spec, isInvalid) => {
  expect(declaredBy({ modelType, ...spec }).problem !== undefined).toBe(isInvalid)
})

test.each([
  ['GS://Bucket//a/../b', { path: '/a/../b', parameters: { type: 'gcs', bucket: 'Bucket' } }],
  ['pvc://shelf', { path: '', parameters: { type: 'pvc', name: 'shelf' } }],
  ['HTTP://u:p@host:80/a%2Fb#f', { path: 'a/b', parameters: { type: 'http', url: 'http://u:p@host:80#f' } }],
  ['s3://caf%C3%A9/a b{c}?%', { path: 'a b{c}', parameters: { type: 's3', bucket: 'café' } }],
  ['http://[fe80::1%25en0]:80/a', { path: 'a', parameters: { type: 'http', url: 'http://[fe80::1%25en0]:80' } }],
  ...[
    ...['', 'a/b', 's3://b/%zz', 'http://h:x/a', 's3://b/a\n', 's3://b{x}', 'pvc://b\\c', 's3://b%41', 'gs://b|c/p'],
    ...[
      's3://b%/p',
      's3://b/p#%zz',
      'http://u^@h/p',
      'http://u:%z@h/p',
      'http://é@h/p',
      'http://[::1/p',
      'http://[h]/p',
    ],
  ].map((uri) => [uri, expect.stringContaining('not a URI')]),
])('reads the URI %j', (uri, expected) => {
  expect(parseStorageUri(uri)).toEqual(expected)
})

test('decodes a reply that is assembled by hand, with a field and a state that it does not know', () => {
  const copy = '0a0170' + '1004' + '18e807'
  const bytes = Buffer.from(`0803 120161 1a0162 22020809 2a0f 0804 120165 1a08${copy} 7801`.replaceAll(' ', ''), 'hex')
  expect(vModelStatus.parse(decode(MESH_PROTO, 'VModelStatus', bytes))).toEqual({
    ...{ status: 'TRANSITION_FAILED', activeModelId: 'a', targetModelId: 'b' },
    activeModelStatus: { status: 'UNKNOWN', errors: [], modelCopyInfos: [] },
    targetModelStatus: {
      status: 'LOADING_FAILED',
      errors: ['e'],
      modelCopyInfos: [{ location: 'p', copyStatus: 'LOADING_FAILED', time: 1000 }],
    },
  })
})

test('calls only ready addresses, on the port that is asked for', () => {
  const endpoints = [
    { addresses: ['192.0.2.1'] },
    { addresses: ['192.0.2.2'], conditions: { ready: false } },
    { addresses: ['2001:db8::1'] },
  ]
  const slices = [
    {
      ports: [
        { name: 'http', port: 1 },
        { name: 'grpc', port: 2 },
      ],
      endpoints,
    },
    { ports: null, endpoints: null },
  ]
  expect([readyAddresses(slices, '2'), readyAddresses(slices, '3')]).toEqual([['192.0.2.1:2', '[2001:db8::1]:2'], []])
})

const NOW = new Date('2030-01-01T00:01:00Z')
const model = (status, ...errors) => ({ status, errors, modelCopyInfos: [{ copyStatus: status }] })
const nowhere = (rest) =>
  model('LOADING_FAILED', `There are no running instances that meet the label requirements of type ${rest}`)
const after = (stored, activeModelStatus, rest = {}) =>
  withReply(
    { ...predictorStatus.parse({}), ...stored },
    { status: 'DEFINED', activeModelId: 'a', targetModelId: 'a', activeModelStatus, ...rest },
    {},
    NOW,
  )

test.each([
  [undefined, 'Pending', undefined, 0, 'outage'],
  [model('LOADED'), 'Loaded', undefined, 1, 'outage'],
  [model('LOADING'), 'Loading', undefined, 1, 1000],
  [model('NOT_LOADED', 'e'), 'Standby', 'ModelLoadFailed', 1, 'pods'],
  [model('LOADING_FAILED'), 'FailedToLoad', 'ModelLoadFailed', 1, 'pods'],
  [nowhere('mt:a: [mt:a]'), 'Loading', 'RuntimeUnhealthy', 0, 'placement'],
  [nowhere('rt:a: [_no_runtime]'), 'FailedToLoad', 'RuntimeNotRecognized', 0, 'placement'],
  [nowhere('mt:a: [_no_runtime]'), 'FailedToLoad', 'NoSupportingRuntime', 0, 'placement'],
])('maps the model status %j', (given, ...expected) => {
  const status = after({}, given)
  const next = pollDelayMs({ activeModelStatus: given }, status) ?? awaitedBy(status)
  expect([status.activeModelState, status.lastFailureInfo?.reason, status.totalCopies, next]).toEqual(expected)
})

test('a model on standby stops waiting when the mesh returns', () => {
  const status = after({ lastFailureInfo: { reason: 'RuntimeUnhealthy' } }, model('NOT_LOADED'))
  expect([status.available, status.lastFailureInfo]).toEqual([true, undefined])
})

test('a model whose runtime was not recognised is loaded again on the next pass', () => {
  expect(needsLoading(after({}, nowhere('rt:a: [_no_runtime]')))).toBe(true)
})

test('an unknown state changes nothing, and a transition that only awaits Pods is not blocked', () => {
  const stored = { transitionStatus: 'InProgress', activeModelState: 'Loaded' }
  expect(after(stored, model('UNKNOWN'), { status: 'UNKNOWN' })).toMatchObject(stored)
  const waiting = { status: 'TRANSITION_FAILED', targetModelId: 'b', targetModelStatus: nowhere('mt:a: [mt:a]') }
  expect(after({}, model('LOADED'), waiting).transitionStatus).toBe('InProgress')
})

test("a lasting failure's time moves only after 20 s", () => {
  const timeAfter = (time) => after({ lastFailureInfo: { time } }, nowhere('mt:a: [mt:a]')).lastFailureInfo.time
  expect(['2030-01-01T00:00:40Z', '2030-01-01T00:00:39Z'].map(timeAfter)).toEqual([
    '2030-01-01T00:00:40Z',
    '2030-01-01T00:01:00Z',
  ])
})

test('the record of demand stays exact when it is rebuilt only for predictors whose demand has changed', () => {
  const change = fc.tuple(
    fc.constantFrom('a', 'b', 'c', 'd'),
    fc.constantFrom('x', 'y', undefined),
    fc.constantFrom('p', undefined),
  )
  fc.assert(
    fc.property(fc.array(change, { maxLength: 40 }), (changes) => {
      const predictors = new Map()
      let record = recordOf([], undefined)
      for (const [name, type, claim] of changes) {
        const spec = type && { modelType: { name: type }, storage: { parameters: { type: 'pvc', name: claim } } }
        predictors.set(name, { source: 'ksp', name, spec })
        const rebuilt = recordOf(demandsOf([...predictors.values()]), record)
        expect(changesDemand(record, predictors.get(name))).toBe(rebuilt !== record)
        record = rebuilt
      }
    }),
  )
  for (const record of [undefined, '{', '{"version":2,"witnesses":{}}'])
    expect(changesDemand(record, { source: 'ksp', name: 'a' })).toBe(true)
})
