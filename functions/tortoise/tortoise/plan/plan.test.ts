import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import {
  container,
  later,
  metric,
  NOW,
  policy,
  recommending,
  template,
  working,
} from '../../../../test/sets/tortoise/fixtures.ts'
import { parseConfig } from '../../config/config.ts'
import { milli } from './amounts.ts'
import { timeUntilDue } from './gate.ts'
import { checkHealth } from './health.ts'
import { isVpaReady, observeVpa } from './observe.ts'
import { advancePhase } from './phase.ts'
import { derivePolicy } from './policy.ts'
import { resize } from './resize.ts'
import { withDefaults } from './review.ts'
import { applyRequests } from './rollout.ts'
import { currentSlot, emptySlots, learnReplicas } from './slots.ts'
import { stateOf, withCondition } from './state.ts'
import { refreshRequests, templateRequests } from './template.ts'
import { tuneHpa, withHouseRules } from './tune.ts'
import { recommendUtilization } from './utilization.ts'
import { recommendRequests } from './vertical.ts'

const { tortoise, hpa } = working()
const now = Date.parse(NOW)
const stateWith = (changes = {}) => ({ ...stateOf(tortoise.status), ...changes })
const factsWith = (spec = {}, config = {}) => ({
  spec: { ...tortoise.spec, ...spec },
  config: parseConfig(config),
  now,
  isApplying: true,
})
const facts = factsWith()
const observed = (cpu, memory, changes = {}) =>
  observeVpa(stateWith(changes), facts, { status: recommending(cpu, memory) })
const names = (list) => list.map(({ containerName }) => containerName)

describe('the gate', () => {
  const passedAt = (seconds, hasFailed = false) =>
    withCondition(
      withCondition(stateWith(), 'EffectiveModeOverridden', false, now + seconds * 1000),
      'FailedToReconcile',
      hasFailed,
      now,
    )

  test('opens after the interval, after a failure, and when the clock was set back', () => {
    const waits = [passedAt(-14), passedAt(-15), passedAt(-1, true), passedAt(15), passedAt(16)]
    expect(waits.map((state) => timeUntilDue(state, facts))).toEqual([1000, 0, 0, 30_000, 0])
  })
})

describe('stored requests and the policy', () => {
  const changed = template(container('cache', { cpu: '100m' }), container('web', { cpu: '9' }))
  const withLogs = stateWith({ requests: [{ containerName: 'logs', resource: {} }, ...stateWith().requests] })

  test('follow containers that come and go, and keep the values of those that stay', () => {
    const state = derivePolicy(refreshRequests(withLogs, facts, changed), facts, undefined)
    expect(state.requests).toEqual([...stateWith().requests, { containerName: 'cache', resource: { cpu: '100m' } }])
    expect(state.policy).toEqual([...policy('Horizontal', 'Off', 'cache'), ...policy('Horizontal', 'Vertical')])
    expect(state.pairPhases.map(({ resourcePhases }) => resourcePhases.cpu.phase)).toEqual(['GatheringData', 'Working'])
  })

  test('take no container that an explicit policy leaves out, and stand still in an emergency', () => {
    expect(
      names(refreshRequests(withLogs, factsWith({ autoscalingPolicy: policy('Off', 'Off') }), changed).requests),
    ).toEqual(['web'])
    expect(names(refreshRequests({ ...withLogs, phase: 'Emergency' }, facts, changed).requests)).toEqual([
      'logs',
      'web',
    ])
  })

  test("follow an attached HPA's metrics", () => {
    const state = derivePolicy(stateWith(), facts, { metrics: [metric('web', 'memory', 50)] })
    expect(state.policy).toEqual(policy('Vertical', 'Horizontal'))
    expect(state.pairPhases[0].resourcePhases.memory).toEqual({ phase: 'GatheringData', lastTransitionTime: NOW })
  })

  test("take Istio's requests from its annotations, and name one that cannot be read", () => {
    const meshed = (proxyMemory) => ({
      ...template(container('istio-proxy', { cpu: '2', memory: '2Gi' })),
      metadata: { annotations: { 'sidecar.istio.io/inject': 'true', 'sidecar.istio.io/proxyMemory': proxyMemory } },
    })
    expect(templateRequests(meshed('1Gi'), facts.config)).toEqual([
      { containerName: 'istio-proxy', resource: { cpu: '100m', memory: '1Gi' } },
    ])
    expect(() => templateRequests(meshed('1GB'), facts.config)).toThrow('sidecar.istio.io/proxyMemory')
  })

  test('are not replaced for their order, their notation or another resource', () => {
    const state = stateWith({
      policy: [...policy('Vertical', 'Off', 'cache'), ...policy('Vertical', 'Vertical')],
      requests: [
        { containerName: 'web', resource: { cpu: '1', memory: '1Gi', 'ephemeral-storage': '1Gi' } },
        { containerName: 'cache', resource: { cpu: '1' } },
      ],
      recommended: [
        { containerName: 'cache', RecommendedResource: { cpu: '0' } },
        { containerName: 'web', RecommendedResource: { cpu: '1000m', memory: '1024Mi' } },
      ],
    })
    expect(applyRequests(state, facts)).toBe(state)
  })

  test('a container that the policy lacks is added even when the counts agree', () => {
    const spec = withDefaults({ ...tortoise.spec, autoscalingPolicy: [{ containerName: 'old' }] }, ['web'])
    expect(spec.autoscalingPolicy).toEqual([...policy('Off', 'Off', 'old'), ...policy('Off', 'Off')])
  })
})

describe('the phase', () => {
  test('is not held back by a resource that is Off', () => {
    const gathering = advancePhase(stateWith({ phase: 'Initializing', policy: policy('Horizontal', 'Off') }), facts)
    expect(gathering.pairPhases[0].resourcePhases.memory.phase).toBe('Off')
    const after = (hours) => advancePhase(gathering, { ...facts, now: now + hours * 3_600_000 }).phase
    expect([after(167), after(168)]).toEqual(['GatheringData', 'Working'])
  })

  test('returns to Emergency at once while winding down', () => {
    expect(advancePhase(stateWith({ phase: 'BackToNormal' }), factsWith({ updateMode: 'Emergency' })).phase).toBe(
      'Emergency',
    )
  })

  test('leaves BackToNormal when there is no HPA to wind down', () => {
    const pairPhases = [{ containerName: 'web', resourcePhases: { cpu: { phase: 'GatheringData' } } }]
    for (const changes of [{ policy: policy('Vertical', 'Vertical') }, { pairPhases }]) {
      expect(advancePhase(stateWith({ phase: 'BackToNormal', ...changes }), facts).phase).toBe('Working')
    }
  })

  const failing = (seconds) => ({
    conditions: [
      {
        type: 'ScalingActive',
        status: 'False',
        reason: 'FailedGetContainerResourceMetric',
        lastTransitionTime: later(-seconds),
      },
    ],
  })
  test.each([
    [{ currentMetrics: [{ containerResource: { current: { averageUtilization: 1 } } }] }, 'Working'],
    [{ currentMetrics: [{ type: '' }, { external: { current: { averageValue: '1m' } } }] }, 'Working'],
    [
      { currentMetrics: [{ external: { current: { value: '0' } } }, { resource: { current: { value: '1' } } }] },
      'Emergency',
    ],
    [failing(299), 'Working'],
    [failing(300), 'Emergency'],
  ])('with an HPA that reports %j is %s', (status, phase) => {
    expect(checkHealth(stateWith(), facts, { status }).phase).toBe(phase)
  })
})

describe('recommendations', () => {
  const workload = { replicas: 8, hpa: hpa.spec }

  test('wait for a VPA that covers some container, and ignore any others', () => {
    const status = recommending('1', '1Gi')
    expect(isVpaReady({ status }, stateWith({ policy: policy('Off', 'Off', 'cache') }))).toBe(false)
    expect(isVpaReady({ status: recommending('1', '0') }, stateWith())).toBe(false)
    status.recommendation.containerRecommendations.push({ containerName: 'x', target: { cpu: 1, memory: 1 } })
    expect(isVpaReady({ status }, stateWith())).toBe(true)
  })

  test('round as doubles do, and learn no target at the replica limit', () => {
    const [state, roomy] = [observed('550m', '1Gi'), factsWith({}, { MaximumTargetResourceUtilization: 100 })]
    const targets = (replicas) =>
      recommendUtilization(state, roomy, { replicas, hpa: { metrics: [metric('web', 'cpu', 50)] } }).utilizations
    expect([targets(8)[0].targetUtilization, targets(100)]).toEqual([{ cpu: 94 }, []])
  })

  test('keep the general minimum for a resource that has none for its container', () => {
    const config = { MaxAllowedScalingDownRatio: 0, MinimumCPURequestPerContainer: { web: '20m' } }
    const state = observed('1m', '1Mi', { policy: policy('Vertical', 'Vertical') })
    expect(recommendRequests(state, factsWith({}, config), { replicas: 8 }).recommended[0].RecommendedResource).toEqual(
      { cpu: '20m', memory: '50Mi' },
    )
  })

  test('put a maximum before a minimum', () => {
    const resourcePolicy = [
      { containerName: 'web', minAllocatedResources: { memory: '3Gi' }, maxAllocatedResources: { memory: '2Gi' } },
    ]
    const { recommended } = recommendRequests(observed('1', '4Gi'), factsWith({ resourcePolicy }), workload)
    expect(recommended[0].RecommendedResource.memory).toBe('2Gi')
  })

  test('grow Pods only after half an hour above the preferred count', () => {
    const growing = factsWith({}, { FeatureFlags: ['VerticalScalingBasedOnPreferredMaxReplicas'] })
    let state = observed('800m', '850Mi')
    const cpuAt = (minutes) => {
      state = recommendRequests(state, { ...growing, now: now + minutes * 60_000 }, { ...workload, replicas: 30 })
      return state.recommended[0].RecommendedResource.cpu
    }
    expect([0, 29, 30, 31].map(cpuAt)).toEqual(['1', '1', '1300m', '1'])
  })
})

describe('replica slots', () => {
  test('both passes through the hour that is repeated in autumn use its slot', () => {
    const slots = emptySlots(parseConfig({ TimeZone: 'Europe/Berlin' }))
    const at = (time) => currentSlot(slots, Date.parse(`2026-10-25T${time}:00Z`))
    expect(['00:30', '01:30', '02:30'].map(at)).toMatchObject([2, 2, 3].map((from) => ({ from, weekday: 'Sunday' })))
  })

  test('a workload at zero still fills its slot, and a time without a slot is an error', () => {
    const slots = emptySlots(
      parseConfig({ GatheringDataPeriodType: 'daily', RangeOfMinMaxReplicasRecommendationHours: 24 }),
    )
    const { minSlots, maxSlots } = learnReplicas(stateWith({ minSlots: slots, maxSlots: slots }), facts, 0)
    expect([minSlots[0].value, maxSlots[0].value]).toEqual([3, 12])
    expect(() => learnReplicas(stateWith({ minSlots: [] }), facts, 1)).toThrow('no replica slot')
  })
})

describe('tuning the HPA', () => {
  test('gives bounds that the API server takes, whatever the slots and caps', () => {
    const count = fc.nat(150)
    const phase = fc.constantFrom('Working', 'Emergency', 'BackToNormal')
    fc.assert(
      fc.property(count, count, fc.option(count, { nil: undefined }), phase, (min, max, maxReplicas, phase) => {
        const slots = (value) => [{ from: 0, to: 24, timezone: 'UTC', value }]
        const tuned = tuneHpa(
          stateWith({ phase, minSlots: slots(min), maxSlots: slots(max) }),
          factsWith({ maxReplicas }),
          hpa.spec,
        ).hpa
        return tuned.minReplicas >= 1 && tuned.minReplicas <= tuned.maxReplicas && tuned.maxReplicas <= 100
      }),
    )
  })

  test('goes on past a resource that has no metric, and lowers a target in one step', () => {
    const utilizations = [{ containerName: 'web', targetUtilization: { cpu: 80, memory: 65 } }]
    const state = stateWith({ policy: policy('Horizontal', 'Horizontal'), utilizations })
    const tuned = tuneHpa(state, facts, { ...hpa.spec, minReplicas: 1, metrics: [metric('web', 'memory', 90)] }).hpa
    expect([tuned.minReplicas, tuned.metrics]).toEqual([4, [metric('web', 'memory', 65)]])
  })

  test("takes the spec's behaviour before the config's", () => {
    const behavior = (selectPolicy) => ({ scaleDown: { selectPolicy } })
    const chosen = (spec) =>
      withHouseRules(hpa.spec, factsWith(spec, { DefaultHPABehavior: behavior('Min') })).behavior.scaleDown.selectPolicy
    expect([chosen({}), chosen({ horizontalPodAutoscalerBehavior: behavior('Disabled') })]).toEqual(['Min', 'Disabled'])
  })
})

describe('resizing a container', () => {
  const config = parseConfig({ FeatureFlags: ['GoMemLimitModificationEnabled'], ResourceLimitMultiplier: { cpu: 2 } })
  const stored = (cpu, memory) => [{ containerName: 'web', resource: { cpu, memory } }]

  test('a request of zero is replaced, and its limit and variables are left', () => {
    const given = {
      name: 'web',
      resources: { requests: { cpu: '0' }, limits: { cpu: '4' } },
      env: [{ name: 'GOMAXPROCS', value: '4' }],
    }
    expect(resize(given, stored('1', '1Gi'), config)).toEqual({
      ...given,
      resources: { requests: { cpu: '1' }, limits: { cpu: '4' } },
    })
  })

  test.each([
    ['GOMEMLIMIT', '1000', '2000'],
    ['GOMEMLIMIT', '1KiB', '2048'],
    ...['off', '1Gi', '', '9223372036854775807'].map((value) => ['GOMEMLIMIT', value, value]),
    ...['1.5', '$(CORES)', undefined].map((value) => ['GOMAXPROCS', value, value]),
  ])('with twice the requests, %s=%s becomes %s', (name, value, expected) => {
    const given = { ...container('web', { cpu: '1', memory: '1Gi' }), env: [{ name, value }] }
    expect(resize(given, stored('2', '2Gi'), config).env[0].value).toBe(expected)
  })

  test('keeps limits at or above requests, and changes nothing the second time', () => {
    const size = fc.integer({ min: 1, max: 64_000 })
    fc.assert(
      fc.property(size, size, fc.nat(64_000), (from, to, room) => {
        const amounts = (count) => ({ cpu: `${count}m`, memory: `${count}Mi` })
        const env = [
          { name: 'GOMAXPROCS', value: '3' },
          { name: 'GOMEMLIMIT', value: `${from}MiB` },
        ]
        const requests = stored(`${to}m`, `${to}Mi`)
        const once = resize(
          { name: 'web', env, resources: { requests: amounts(from), limits: amounts(from + room) } },
          requests,
          config,
        )
        expect(milli(once.resources.limits.memory)).toBeGreaterThanOrEqual(milli(`${to}Mi`))
        expect(milli(once.resources.limits.cpu)).toBeGreaterThanOrEqual(2 * to)
        expect(resize(once, requests, config)).toEqual(once)
      }),
    )
  })
})
