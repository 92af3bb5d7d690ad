import fc from 'fast-check'
import { expect, test } from 'vitest'
import { configFrom, configMap } from '../../../test/sets/autoscaler/snapshots.ts'
import { modelKey } from '../model/variant.ts'
import { POLICIES } from '../policies/index.ts'
import { lookUp } from './entries.ts'
import { thresholdsParser } from './thresholds.ts'

const parse = thresholdsParser(POLICIES, {})

const MODEL = { namespace: 'ns', modelID: 'org/model' }
const FOR_MODEL = 'model_id: org/model\nnamespace: ns\n'
const resolve = (global, local) => lookUp(modelKey(MODEL), local && parse(local), parse(global))

test('a field comes from the override, else the default entry, else the built-in value', () => {
  const data = {
    default: 'kvCacheThreshold: 0.9\nqueueLengthThreshold: 7',
    mine: `${FOR_MODEL}queueLengthThreshold: 0`,
  }
  expect(resolve(data)).toMatchObject({ kvCacheThreshold: 0.9, queueLengthThreshold: 0, kvSpareTrigger: 0.1 })
})

test('an override must match both model and namespace, and the first key wins', () => {
  const data = {
    z: `${FOR_MODEL}kvCacheThreshold: 0.4`,
    b: `${FOR_MODEL}kvCacheThreshold: 0.5`,
    a: 'model_id: org/model\nnamespace: elsewhere\nkvCacheThreshold: 0.6',
  }
  expect(resolve(data).kvCacheThreshold).toBe(0.5)
})

test('the merged result is what must be valid', () => {
  const data = { default: 'kvSpareTrigger: 0.5', mine: `${FOR_MODEL}kvCacheThreshold: 0.3` }
  expect(resolve(data).kvCacheThreshold).toBe(0.8)
  expect(parse(data).problems).toEqual([{ key: 'mine', message: expect.stringContaining('kvSpareTrigger') }])
})

test("a namespace's map replaces the global one whole, unless it has no valid entry", () => {
  const global = { default: 'kvCacheThreshold: 0.9\nqueueLengthThreshold: 7' }
  expect(resolve(global, { default: 'kvCacheThreshold: 0.5' })).toMatchObject({
    kvCacheThreshold: 0.5,
    queueLengthThreshold: 5,
  })
  expect(resolve(global, { default: 'kvCacheThreshold: 2' })).toMatchObject({ kvCacheThreshold: 0.9 })
  expect(resolve({ default: ': [' }, {})).toBeUndefined()
})

test('0 leaves the token thresholds and the priority at their defaults', () => {
  expect(resolve({ default: 'scaleUpThreshold: 0\nscaleDownBoundary: 0\npriority: 0' })).toMatchObject({
    scaleUpThreshold: 0.85,
    scaleDownBoundary: 0.7,
    priority: 1,
  })
})

test.each([
  ['CRLF', 'kvCacheThreshold: 0.9\r\nqueueLengthThreshold: 7\r\n'],
  ['a byte-order mark', '\uFEFFkvCacheThreshold: 0.9\nqueueLengthThreshold: 7'],
  [
    'a document marker and comments',
    '---\n# ours\nkvCacheThreshold: .9 # high\nqueueLengthThreshold: 7.0\nkvSpareTrigger:\n',
  ],
  ['no-break spaces', 'kvCacheThreshold:\u00A00.9\nqueueLengthThreshold:\u00A07'],
  ['quoted numbers', `kvCacheThreshold: "0.9"\nqueueLengthThreshold: '7'`],
  ['JSON', '{"kvCacheThreshold": 9e-1, "queueLengthThreshold": 7}'],
])('an entry with %s reads like a clean one', (_form, text) => {
  expect(parse({ default: text })).toEqual(parse({ default: 'kvCacheThreshold: 0.9\nqueueLengthThreshold: 7' }))
})

test.each([
  ['kvCacheThreshold: 0,9', 'kvCacheThreshold: expected a number'],
  ['kvCacheThreshold: 80', 'kvCacheThreshold must be from 0 to 1'],
  ['scaleUpThreshold: 0.5', 'above scaleDownBoundary'],
  ['analyzerName: saturaton', 'saturaton is unknown'],
  ['analyzers: [{name: saturation, scor: 2}]', 'scor is unknown'],
  ['policy: forcast', 'expected one of percentage, token, queueing, forecast, default'],
  ['- a list', 'field: value'],
  ['kvCacheTreshold: 0.9', 'kvCacheTreshold is unknown'],
])('%s is reported', (text, cause) => {
  expect(parse({ default: text }).problems).toEqual([{ key: 'default', message: expect.stringContaining(cause) }])
})

test('whatever one entry holds, the others still apply', () => {
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: 'binary' }), fc.json()), (junk) => {
      expect(resolve({ default: 'kvCacheThreshold: 0.9', junk }).kvCacheThreshold).toBe(0.9)
    }),
  )
})

test("WVA 0.9's analyzers have a type and parameters, and its scaleToZero wins over the other ConfigMap", () => {
  const analyzers =
    'analyzers:\n- type: saturation\n  parameters: {scaleUpThreshold: 0.6, scaleDownBoundary: 0.4, score: 2}'
  const entry = (name, enabled) => `model_id: ${name}\nnamespace: ns\nscaleToZero: {enabled: ${enabled}}`
  const config = configFrom([
    configMap('thresholds', { default: analyzers, a: entry('out', false), b: entry('in', true) }),
    configMap('wva-model-scale-to-zero-config', {
      default: 'enable_scale_to_zero: true',
      b: 'model_id: in\nenable_scale_to_zero: false',
    }),
  ])
  const model = (modelID) => ({ namespace: 'ns', modelID })
  expect(config.problems).toEqual([])
  expect(config.thresholds(model('m')).analyzers).toMatchObject([
    { name: 'saturation', scaleUpThreshold: 0.6, scaleDownBoundary: 0.4, score: 2 },
  ])
  expect(['out', 'in', 'other'].map((name) => config.scaleToZero(model(name)).isEnabled)).toEqual([false, true, true])
})

test('an objective that no model of its entry would hold is reported, and the entry stays in force', () => {
  const goal = 'timeToFirstToken: 2s\n'
  const message = 'timeToFirstToken does nothing without policy: forecast'
  const forgotten = parse({ default: '', mine: `${FOR_MODEL}${goal}priority: 3` })
  expect(forgotten.problems).toEqual([{ key: 'mine', message }])
  expect(forgotten.overrides.get(modelKey(MODEL)).priority).toBe(3)
  expect(parse({ default: `${goal}policy: token` }).problems).toEqual([{ key: 'default', message }])
  for (const [base, own] of [
    ['policy: forecast', goal],
    [goal, 'policy: forecast'],
    [`${goal}policy: forecast`, 'policy: token'],
  ])
    expect(parse({ default: base, mine: FOR_MODEL + own }).problems).toEqual([])
})
