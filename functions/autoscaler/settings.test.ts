import { expect, test } from 'vitest'
import { describeSet } from '../../runtime/api/describe.ts'
import { SettingValues } from '../../runtime/api/setting-values.ts'
import { clusterSettings } from '../../runtime/host/settings/cluster.ts'
import autoscaler from './index.ts'
import { cycleSettings, wakeSettings } from './settings.ts'

const PROMETHEUS = { PROMETHEUS_BASE_URL: 'https://127.0.0.1:1' }

test('the period and scale to zero are obeyed from the config file, under the environment and flags', () => {
  const file = { ...PROMETHEUS, GLOBAL_OPT_INTERVAL: '60s', WVA_SCALE_TO_ZERO: 'True' }
  const periodOf = (sources) =>
    describeSet(autoscaler, new SettingValues({ file, ...sources })).functions.find(({ name }) => name === 'evaluate')
      .keys.timing.everyMs
  const env = { GLOBAL_OPT_INTERVAL: '1m30s' }
  expect([{}, { env }, { env, flags: { GLOBAL_OPT_INTERVAL: '5s' } }].map(periodOf)).toEqual([60_000, 90_000, 5000])
  expect(new SettingValues({ file, env: { WVA_SCALE_TO_ZERO: '' } }).of(cycleSettings).scaleToZero).toBe(true)
})

test('a cron expression, its time zone and the starting deadline reach the bridge', () => {
  const keysOf = (env) =>
    describeSet(autoscaler, new SettingValues({ env })).functions.find(({ name }) => name === 'evaluate').keys
  const cron = { GLOBAL_OPT_INTERVAL: '* 9-17 * * 1-5', GLOBAL_OPT_TIME_ZONE: 'Asia/Tokyo' }
  expect(keysOf(cron)).toMatchObject({
    timing: { cron: '* 9-17 * * 1-5', timeZone: 'Asia/Tokyo' },
    startingDeadlineMs: 3_600_000,
  })
  expect(keysOf({ ...cron, GLOBAL_OPT_STARTING_DEADLINE: '5m' }).startingDeadlineMs).toBe(300_000)
  expect(keysOf({ GLOBAL_OPT_INTERVAL: '6h' }).startingDeadlineMs).toBe(6 * 3_600_000)
})

test('with no namespace given, the learned state is looked for beside the thresholds', () => {
  const values = new SettingValues({ env: PROMETHEUS, defaults: autoscaler.defaults })
  expect(values.of(clusterSettings).namespace).toBe(values.of(cycleSettings).systemNamespace)
})

test.each([
  ['PROMETHEUS_BASE_URL', ''],
  ['PROMETHEUS_BASE_URL', 'ftp://127.0.0.1:1'],
  ['PROMETHEUS_TOKEN_PATH', '/nonexistent'],
  ['PROMETHEUS_CA_CERT_PATH', '/nonexistent'],
  ['GLOBAL_OPT_INTERVAL', '0s'],
  ['GLOBAL_OPT_INTERVAL', '61 * * * *'],
  ['GLOBAL_OPT_INTERVAL', '0 0 30 2 *'],
  ['GLOBAL_OPT_INTERVAL', '2099-01-01 00:00'],
  ['GLOBAL_OPT_TIME_ZONE', 'Mars/Olympus'],
  ['GLOBAL_OPT_STARTING_DEADLINE', 'soon'],
  ['SCALE_FROM_ZERO_ENGINE_MAX_CONCURRENCY', '0'],
  ['POOL_GROUP', 'example.com'],
  ['WVA_NODE_SELECTOR', 'a b'],
  ['SCALE_TARGET_KINDS', 'Rollout'],
  ['PROMETHEUS_HEADERS', 'X-Scope-OrgID'],
  ['EPP_METRICS_TRUSTED_PICKERS', 'a/b/c'],
  ['WVA_SCALE_TO_ZERO', 'yes'],
])('%s=%s stops start-up by name', (name, value) => {
  const values = new SettingValues({ env: { ...PROMETHEUS, [name]: value } })
  expect(() => [values.of(cycleSettings), values.of(wakeSettings)]).toThrow(name)
})
