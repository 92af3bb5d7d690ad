import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { SettingValues } from '../../../runtime/api/setting-values.ts'
import { ebbtide, temporaryDirectory } from '../../../test/support/cli.ts'
import { configOf, tortoiseSettings } from '../settings.ts'
import { parseConfig } from './config.ts'
import { readConfigFile } from './file.ts'
import { pattern } from './values.ts'

async function fileWith(content) {
  const path = join(await temporaryDirectory(), 'config.yaml')
  await writeFile(path, content)
  return path
}
const rules = (scaleUp) => ({ DefaultHPABehavior: { scaleUp } })
const step = { type: 'Pods', value: 4, periodSeconds: 30 }

describe('the config file', () => {
  test.each([
    [{ RangeOfMinMaxReplicasRecommendationHours: 5 }, 'RangeOfMinMaxReplicasRecommendationHours'],
    [{ RangeOfMinMaxReplicasRecommendationHours: 0 }, 'RangeOfMinMaxReplicasRecommendationHours'],
    [{ GatheringDataPeriodType: 'monthly' }, 'GatheringDataPeriodType'],
    [{ TimeZone: 'Mars/Olympus' }, 'TimeZone'],
    [{ TortoiseUpdateInterval: 15 }, 'TortoiseUpdateInterval'],
    [{ MinimumMinReplicas: 10 }, 'MinimumMinReplicas (10) must be below MaximumMinReplicas (10)'],
    [{ MaximumMinReplicas: 101 }, 'MaximumMinReplicas (101)'],
    [{ PreferredMaxReplicas: 3 }, 'PreferredMaxReplicas (3)'],
    [{ PreferredMaxReplicas: 100 }, 'PreferredMaxReplicas (100)'],
    [{ HPATargetUtilizationMaxIncrease: 101 }, 'HPATargetUtilizationMaxIncrease'],
    [{ HPAExternalMetricExclusionRegex: '(' }, 'HPAExternalMetricExclusionRegex'],
    [{ MaximumMemoryRequest: '10GB' }, 'MaximumMemoryRequest'],
    [{ MinimumCPURequestPerContainer: { web: 'lots' } }, 'MinimumCPURequestPerContainer.web'],
    [{ MaxAllowedScalingDownRatio: 1.1 }, 'MaxAllowedScalingDownRatio'],
    [{ ResourceLimitMultiplier: { cpu: 0 } }, 'ResourceLimitMultiplier.cpu'],
    [rules({ policies: [{ ...step, periodSeconds: 1801 }] }), 'DefaultHPABehavior.scaleUp.policies.0.periodSeconds'],
    [rules({ policies: [{ ...step, value: 0 }] }), 'policies.0.value'],
    [rules({ policies: [{ ...step, type: 'Nodes' }] }), 'policies.0.type'],
    [rules({ policies: [step], stabilizationWindowSeconds: 3601 }), 'stabilizationWindowSeconds'],
    [{ ReplicaReductionFactor: 1 }, 'ReplicaReductionFactor'],
    [{ BufferRatioOnVerticalResource: 10 }, 'BufferRatioOnVerticalResource'],
    [{ MinimumMinReplicas: 0 }, 'MinimumMinReplicas'],
    [{ MaximumMemoryRequest: 16 }, 'MaximumMemoryRequest (16)'],
    [{ DefaultHPABehavior: null, scaleUp: {} }, 'DefaultHPABehavior.scaleUp'],
    [{ MinimumCPURequestPerContainer: null, web: '1' }, 'MinimumCPURequestPerContainer.web'],
    [{ DefaultHPABehavior: { GlobalDisableMode: true } }, 'DefaultHPABehavior.GlobalDisableMode'],
  ])('refuses %j', (document, key) => expect(() => parseConfig(document)).toThrow(key))

  test('names every value that is out of range at once', () => {
    const document = { ReplicaReductionFactor: 95, MinimumTargetResourceUtilization: 95, MinimumCPURequest: 20 }
    expect(() => parseConfig(document)).toThrow(
      /ReplicaReductionFactor.*MinimumTargetResourceUtilization.*MinimumCPURequest \(20\)/,
    )
  })

  test('warns of an unknown flag, and of an unknown key at any depth', async () => {
    const text = 'FeatureFlags: [GoMemLimit]\nDefaultHPABehavior: {scaleDown: {stabilisationWindowSeconds: 300}}'
    expect(readConfigFile(await fileWith(text)).warnings).toEqual([
      expect.stringMatching(/stabilisationWindowSeconds.*did you mean .*stabilizationWindowSeconds/),
      expect.stringContaining('GoMemLimit is not one of'),
    ])
  })

  test('takes names as they are typed, and numbers in any spelling', async () => {
    const text = `
      ExcludedNamespaces: [007, 1e3, true]
      MaxAllowedScalingDownRatio: 0.50
      GlobalDisableMode: True
      DefaultHPABehavior: {scaleUp: {tolerance: 0.050}}`
    expect(readConfigFile(await fileWith(text)).config).toMatchObject({
      ExcludedNamespaces: ['007', '1e3', 'true'],
      MaxAllowedScalingDownRatio: 0.5,
      GlobalDisableMode: true,
      DefaultHPABehavior: { scaleUp: { tolerance: '50m' } },
    })
  })

  test('takes the behaviour in camel case, and in the lower case that older files have', () => {
    const old = { DefaultHPABehavior: { scaleup: { policies: [{ type: 'Pods', value: 4, periodseconds: 30 }] } } }
    for (const document of [rules({ policies: [step] }), old]) {
      expect(parseConfig(document).DefaultHPABehavior).toEqual({ scaleUp: { policies: [step] } })
    }
  })

  test.each(['utf8', 'utf16le'])('is read as people write it, in %s', async (encoding) => {
    const text =
      '\uFEFFMaximumCPURequest: 2.5\r\nMinimumCPULimit: ""\r\nTimeZone:\r\nGlobalDisableMode: yes\r\ntimezone: UTC\r\n'
    expect(readConfigFile(await fileWith(Buffer.from(text, encoding)))).toEqual({
      config: { ...parseConfig({}), MaximumCPURequest: 2500, GlobalDisableMode: true },
      warnings: ['timezone is no setting: did you mean TimeZone?'],
    })
  })

  test('gives way to the variable for excluded namespaces, which needs no file', async () => {
    const excluded = (env) => configOf(new SettingValues({ env }).of(tortoiseSettings)).ExcludedNamespaces
    const TORTOISE_CONFIG = await fileWith('ExcludedNamespaces: [a]')
    expect(excluded({ TORTOISE_EXCLUDED_NAMESPACES: ' b, c,' })).toEqual(['b', 'c'])
    expect(excluded({ TORTOISE_CONFIG, TORTOISE_EXCLUDED_NAMESPACES: 'b' })).toEqual(['b'])
    expect(excluded({ TORTOISE_CONFIG, TORTOISE_EXCLUDED_NAMESPACES: ' , ' })).toEqual(['a'])
  })

  test('stops start-up when it is bad or missing, and is not needed to print manifests', async () => {
    const set = 'dist/functions/tortoise/index.js'
    const flags = [
      '--log-level=INFO',
      '--leader-elect',
      '--metrics-bind-address=127.0.0.1:0',
      '--health-probe-bind-address=0',
    ]
    const [bad, missing, printed] = await Promise.all([
      ebbtide(['run', set, ...flags, `--config=${await fileWith('TimeZone: Tokyo')}`]),
      ebbtide(['serve', set, '--config', '/nonexistent.yaml']),
      ebbtide(['manifests', set, '--image', 'x', '--config', '/nonexistent.yaml']),
    ])
    expect(bad).toMatchObject({ code: 1, stderr: expect.stringContaining('TimeZone: expected a time zone') })
    expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining('/nonexistent.yaml') })
    expect(printed).toMatchObject({ code: 0, stdout: expect.stringContaining('value: /nonexistent.yaml') })
  })
})

describe("a pattern in Go's syntax", () => {
  test.each([
    ['legacy', 'a-legacy-b', 'Legacy'],
    ['a(?i)b', 'aB', 'Ab'],
    ['^[[:^alpha:]]+$', '1-2', '1a2'],
    ['(?i)^datadog\\-metric@', 'DataDog-metric@x', 'x-datadog-metric@'],
    ['\\A(?P<team>[[:alpha:]_]+)\\d{2}\\z', 'a_b12', 'a_b123'],
    ['\\Qa.b\\E+$', 'a.bb', 'axb'],
    ['^[\\w-.]+$', 'a-b.c', 'a b'],
    ['^[^]a]{x}\\pL\\p{Greek}\\x{41}$', 'b{x}éλA', ']{x}éλA'],
  ])('%s matches %s and not %s', (source, match, other) => {
    expect([match, other].map((name) => pattern.parse(source).test(name))).toEqual([true, false])
  })

  test.each(['(?=a)', '(?<!a)b', '(a)\\1', '[[:nope:]]', '[a'])('%s is refused', (source) => {
    expect(() => pattern.parse(source)).toThrow('error parsing regexp')
  })
})
