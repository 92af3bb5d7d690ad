import { expect, test } from 'vitest'
import { configFrom, configMap as map } from '../../../test/sets/autoscaler/snapshots.ts'
import { ZERO_MAP_NAME } from './scale-to-zero.ts'

const MODEL = { namespace: 'ns', modelID: 'org/"m".*' }
const FOR_MODEL = `model_id: 'org/"m".*'\nnamespace: ns\n`
const resolve = (...maps) => configFrom(maps)

test.each([
  ['percentage', '', undefined],
  ['token', 'analyzerName: saturation', undefined],
  ['token', 'analyzers: [{name: saturation}]\nanalyzerName: queueing-model', undefined],
  ['queueing', 'analyzerName: queueing-model', undefined],
  ['queueing', 'analyzerName: saturation', { default: 'sloMultiplier: 0' }],
  ['percentage', '', { default: 'sloMultiplier: 1', mine: FOR_MODEL }],
])('the policy is %s for %j and the queueing map %j', (policy, saturation, queueing) => {
  expect(resolve(map('thresholds', { default: saturation }), map('queueing', queueing)).policyOf(MODEL)).toBe(policy)
})

test("a namespace's map chooses neither the installation's policy nor the limiter, and replaces only the map of its own name", () => {
  const config = resolve(
    map('thresholds', { default: 'kvCacheThreshold: 0.9' }),
    map(ZERO_MAP_NAME, { default: 'enable_scale_to_zero: true' }),
    map('thresholds', { default: 'analyzerName: saturation\nenableLimiter: true' }, 'ns'),
    map('queueing', { default: 'sloMultiplier: 5' }, 'ns'),
  )
  expect([config.policyOf(MODEL), config.limitsGpus]).toEqual(['percentage', false])
  expect(config.thresholds(MODEL).kvCacheThreshold).toBe(0.8)
  expect([config.scaleToZero(MODEL).isEnabled, config.queueing(MODEL).sloMultiplier]).toEqual([true, 5])
})

test('scale to zero comes from the model, else the default entry, else the setting, and so does its period', () => {
  const zero = (data, scaleToZero) => configFrom([map(ZERO_MAP_NAME, data)], { scaleToZero }).scaleToZero(MODEL)
  expect(zero({}, true)).toEqual({ isEnabled: true, retentionMs: 600_000 })
  expect(zero({ default: 'enable_scale_to_zero: false' }, true).isEnabled).toBe(false)
  const data = {
    default: 'retention_period: 1h30m',
    a: `${FOR_MODEL.replace('ns', 'elsewhere')}enable_scale_to_zero: true\nretention_period: soon`,
    b: `${FOR_MODEL}enable_scale_to_zero: false`,
  }
  expect(zero(data, false)).toEqual({ isEnabled: true, retentionMs: 5_400_000 })
})

test.each([
  ['queueing', `${FOR_MODEL}targetTTFT: 500`, 'both targetTTFT and targetITL'],
  ['queueing', `${FOR_MODEL}targetTTFT: -1\ntargetITL: 5`, 'negative'],
  ['queueing', `${FOR_MODEL}sloMultiplier: 0.5`, 'above 1'],
  ['queueing', `${FOR_MODEL}targetTtft: 5`, 'targetTtft is unknown'],
  [ZERO_MAP_NAME, 'enable_scale_to_zero: true', 'needs model_id'],
  [ZERO_MAP_NAME, `${FOR_MODEL}retention_period: 10`, 'retention_period 10 is ignored'],
  [ZERO_MAP_NAME, `${FOR_MODEL}enable_scale_to_zero: ture`, 'expected true or false'],
])('in %s, %j is reported with its map and key', (name, mine, cause) => {
  expect(resolve(map(name, { default: '', mine })).problems).toMatchObject([
    { configMap: { metadata: { name } }, key: 'mine', message: expect.stringContaining(cause) },
  ])
})

test('the queueing and scale-to-zero maps read the same however they were typed', () => {
  const messy = (text) => `\uFEFF---\n# ours\n${text} # checked\n`.replaceAll('\n', '\r\n')
  const config = resolve(
    map('queueing', { mine: messy(`${FOR_MODEL}targetTTFT: "500"\ntargetITL: '2e1'\ntuningEnabled: False`) }),
    map(ZERO_MAP_NAME, { default: messy('enable_scale_to_zero: "true"\nretention_period: "90s"') }),
  )
  expect(config.problems).toEqual([])
  expect(config.queueing(MODEL)).toEqual({ sloMultiplier: 3, tuningEnabled: false, targets: { ttft: 500, itl: 20 } })
  expect(config.scaleToZero(MODEL)).toEqual({ isEnabled: true, retentionMs: 90_000 })
})
