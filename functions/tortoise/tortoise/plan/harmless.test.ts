import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import {
  container,
  metric,
  NOW,
  policy,
  recommending,
  template,
  working,
} from '../../../../test/sets/tortoise/fixtures.ts'
import { parseConfig } from '../../config/config.ts'
import { milli } from './amounts.ts'
import { breachOf, withServerDefaults } from './constraints.ts'
import { demandOf } from './demand.ts'
import { DECLARED_ANNOTATION, honourEdits, noteEdits } from './edits.ts'
import { fitPod } from './fit.ts'
import { behaviorFor, isSameHpa, newHpa } from './hpa-spec.ts'
import { observeVpa } from './observe.ts'
import { requestsForPod } from './pod-requests.ts'
import { HOUR, stateOf } from './state.ts'
import { containersOf } from './template.ts'
import { tuneHpa, withHouseRules } from './tune.ts'
import { recordOriginal, usersSpec } from './user-hpa.ts'
import { recommendRequests } from './vertical.ts'

const { tortoise, hpa } = working()
const now = Date.parse(NOW)
const config = parseConfig({})
const factsWith = (spec = {}) => ({ spec: { ...tortoise.spec, ...spec }, config, now, isApplying: true })
const requests = (resource, containerName = 'web') => [{ containerName, resource }]

describe('a cap', () => {
  function recommend(stored, peak, { spec = {}, isFailing = false, declared = {} } = {}) {
    const facts = factsWith(spec)
    const state = observeVpa({ ...stateOf(tortoise.status), requests: requests(stored) }, facts, {
      status: recommending(peak.cpu, peak.memory),
    })
    const workload = { replicas: 8, hpa: hpa.spec, isFailing, declared: requests(declared) }
    const { recommended, notices } = recommendRequests(state, facts, workload)
    return { ...recommended[0].RecommendedResource, isWarned: notices.some(({ reason }) => reason === 'HitRequestCap') }
  }

  test.each([
    ['32Gi', '30Gi', '32Gi', true],
    ['32Gi', '40Gi', '32Gi', true],
    ['8Gi', '30Gi', '10Gi', true],
    ['40Gi', '20Gi', '32Gi', false],
  ])('of 10Gi, on a request of %s with a peak of %s, gives %s', (memory, peak, expected, isWarned) => {
    expect(recommend({ cpu: '1', memory }, { cpu: '800m', memory: peak })).toMatchObject({ memory: expected, isWarned })
  })

  test.each([
    ['10Gi', '30Gi', '32Gi'],
    ['8Gi', '20000Mi', '24200Mi'],
    ['8Gi', '9Gi', '10Gi'],
  ])('lets %s with a peak of %s grow to %s, where the template asks for 32Gi', (memory, peak, expected) => {
    const result = recommend({ cpu: '1', memory }, { cpu: '800m', memory: peak }, { declared: { memory: '32Gi' } })
    expect(Math.floor(milli(result.memory) / milli('1Mi'))).toBe(milli(expected) / milli('1Mi'))
  })

  test("leaves a horizontal request what its HPA's target needs", () => {
    expect(recommend({ cpu: '16', memory: '1Gi' }, { cpu: '12', memory: '900Mi' }).cpu).toBe('16')
  })

  test('never cuts below the peak, nor lets a request grow past it, and gives whole bytes', () => {
    const size = fc.integer({ min: 50, max: 64_000 }).map((count) => `${count}Mi`)
    fc.assert(
      fc.property(size, size, size, (memory, peak, cap) => {
        const spec = { resourcePolicy: [{ containerName: 'web', maxAllocatedResources: { memory: cap } }] }
        const result = milli(recommend({ cpu: '1', memory }, { cpu: '1', memory: peak }, { spec }).memory)
        expect(result).toBeGreaterThanOrEqual(Math.min(milli(memory), milli(peak)))
        expect(result).toBeLessThanOrEqual(Math.max(milli(memory), Math.min(milli(cap), milli('10Gi'))))
        expect(result % 1000).toBe(0)
      }),
    )
  })

  test('on replicas keeps those that run, unless it is the limit in the spec', () => {
    const slots = (value) => [{ from: 0, to: 24, timezone: 'UTC', value }]
    const state = { ...stateOf(tortoise.status), maxSlots: slots(240) }
    const maxima = (spec) => [
      newHpa(factsWith(spec), 120).maxReplicas,
      tuneHpa(state, factsWith(spec), hpa.spec, 120).hpa.maxReplicas,
    ]
    expect([maxima({}), maxima({ maxReplicas: 2 })]).toEqual([
      [120, 120],
      [2, 2],
    ])
  })

  test('crashing Pods may grow, and never shrink', () => {
    const memoryAt = (memory) =>
      recommend({ cpu: '1', memory: '1000Mi' }, { cpu: '1m', memory }, { isFailing: true }).memory
    expect(['10Mi', '1000Mi'].map(memoryAt)).toEqual(['1000Mi', '1210Mi'])
  })
})

test.each([
  [{}, 16, false],
  [{ replicas: 16, readyReplicas: 12 }, 12, false],
  [{ replicas: 20, readyReplicas: 20 }, 16, false],
  [{ replicas: 16, readyReplicas: 3 }, 3, true],
  [{ unavailableReplicas: 16 }, 0, true],
])('16 replicas with the status %j are a demand of %i', (status, serving, isFailing) => {
  expect(demandOf({ spec: { replicas: 16 }, status })).toEqual({ replicas: 16, serving, isFailing })
})

describe('an edit to the template', () => {
  /** The stored 500Mi after the template has had each of these requests, an hour apart. */
  function after(edits, { scaling = 'Vertical', hours = 0 } = {}) {
    const annotations = {}
    const times = [...edits.keys(), edits.length - 1 + hours]
    for (const [index, time] of times.entries()) {
      const declared = requests({ memory: edits[index] ?? edits.at(-1) })
      annotations[DECLARED_ANNOTATION] = JSON.stringify(noteEdits({ annotations }, declared, now + time * HOUR))
    }
    const noted = JSON.parse(annotations[DECLARED_ANNOTATION])
    return honourEdits(requests({ memory: '500Mi' }), noted, policy('Off', scaling))[0].resource.memory
  }

  test.each([
    [['1Gi'], {}, '500Mi'],
    [['1Gi', '1024Mi'], {}, '500Mi'],
    [['1Gi', '900Mi'], {}, '500Mi'],
    [['100Mi', '200Mi'], {}, '500Mi'],
    [['1Gi', '4Gi'], { hours: 167 }, '4Gi'],
    [['1Gi', '4Gi'], { hours: 168 }, '500Mi'],
    [['1Gi', '4Gi', '3Gi'], {}, '3Gi'],
    [['1Gi', '200Mi'], { scaling: 'Off' }, '200Mi'],
  ])('%j with %j gives %s', (edits, options, expected) => expect(after(edits, options)).toBe(expected))

  test.each(['{', '[{"container":"web","resource":"cpu","request":"lots"}]'])(
    'is not seen in the record %s',
    (text) => {
      const noted = noteEdits({ annotations: { [DECLARED_ANNOTATION]: text } }, requests({ cpu: '1' }), now)
      expect(noted.map(({ editedAt }) => editedAt)).toEqual([undefined, undefined])
    },
  )
})

describe("a user's HPA", () => {
  const queue = (name, value = '1') => ({ type: 'External', external: { metric: { name }, target: { value } } })
  const original = {
    ...hpa.spec,
    minReplicas: 2,
    maxReplicas: 50,
    metrics: [metric('web', 'cpu', 60), queue('a'), queue('b')],
  }
  const written = {
    ...hpa.spec,
    metrics: [metric('web', 'cpu', 65), queue('a'), metric('web', 'memory', 70)],
    behavior: behaviorFor(factsWith()),
  }
  const stored = { annotations: recordOriginal({}, original, written) }

  test('is known as it was, with the edits that the user has made since', () => {
    expect(usersSpec(stored, written)).toEqual(original)
    const edited = { ...written, maxReplicas: 70, metrics: [metric('web', 'cpu', 65), queue('c')] }
    expect(usersSpec(stored, edited)).toEqual({
      ...original,
      maxReplicas: 70,
      metrics: [metric('web', 'cpu', 60), queue('b'), queue('c')],
    })
  })

  test("keeps its behaviour and tolerance, unless the Tortoise's spec has one", () => {
    const users = { ...hpa.spec, behavior: { scaleUp: { tolerance: '50m' } } }
    const tuned = (spec) => withHouseRules(users, factsWith(spec), users)
    expect(isSameHpa(tuned({}), users)).toBe(true)
    const given = (tolerance) => tuned({ horizontalPodAutoscalerBehavior: { scaleUp: { tolerance } } })
    expect([
      given('0.2').behavior.scaleUp.tolerance,
      isSameHpa(given('0.2'), users),
      isSameHpa(given('0.05'), users),
    ]).toEqual(['0.2', false, true])
  })
})

describe("Istio's sidecar", () => {
  const INJECT = 'sidecar.istio.io/inject'
  const meshed = (label, annotation) => ({
    ...template(container('web', {})),
    metadata: { labels: { [INJECT]: label }, annotations: { [INJECT]: annotation } },
  })

  test('is asked for by the label, or else by the annotation', () => {
    const templates = [meshed('true'), meshed(undefined, 'true'), meshed('false', 'true'), meshed()]
    expect(templates.map((each) => containersOf(each).includes('istio-proxy'))).toEqual([true, true, false, false])
  })

  test('is not given requests that were only assumed', () => {
    const status = {
      conditions: { containerResourceRequests: requests({ cpu: '300m', memory: '200Mi' }, 'istio-proxy') },
    }
    expect(requestsForPod({ ...tortoise, status }, meshed('true'), config, now)).toEqual(
      requests({ cpu: '300m' }, 'istio-proxy'),
    )
  })
})

describe('fitting a Pod', () => {
  const sized = (name, memory, limit) => ({ name, resources: { requests: { memory }, limits: { memory: limit } } })
  const within = (...ranges) => ({ ranges, quotas: [] })

  test('lets one container grow into the room that another gives up', () => {
    const spec = {
      resources: { requests: { memory: '2Gi' } },
      containers: [container('a', { memory: '1Gi' }), container('b', { memory: '1Gi' })],
    }
    const wanted = [...requests({ memory: '4Gi' }, 'a'), ...requests({ memory: '512Mi' }, 'b')]
    expect(fitPod(spec, wanted, config, within())).toMatchObject({
      requests: [...requests({ memory: '1536Mi' }, 'a'), ...requests({ memory: '512Mi' }, 'b')],
      limitedBy: "the Pod's own resources",
    })
  })

  test('holds a limit before a request, and tells Go of no more than the limit gives', () => {
    const spec = { containers: [{ ...sized('web', '1Gi', '2Gi'), env: [{ name: 'GOMEMLIMIT', value: '1000' }] }] }
    const goAware = parseConfig({ FeatureFlags: ['GoMemLimitModificationEnabled'] })
    const fitted = fitPod(
      spec,
      requests({ memory: '2Gi' }),
      goAware,
      within({ type: 'Container', max: { memory: '3Gi' } }),
    )
    expect(fitted.spec.containers).toEqual([
      { ...sized('web', '2Gi', '3Gi'), env: [{ name: 'GOMEMLIMIT', value: '1500' }] },
    ])
  })

  test('counts the default limit of a LimitRange', () => {
    const constraints = within(
      { type: 'Container', default: { memory: '1Gi' } },
      { type: 'Pod', max: { memory: '2Gi' } },
    )
    const spec = withServerDefaults({ containers: [container('web', { memory: '512Mi' })] }, constraints)
    expect(fitPod(spec, requests({ memory: '2Gi' }), config, constraints).requests).toEqual(requests({ memory: '1Gi' }))
  })

  test('never turns one that is admitted into one that is refused', () => {
    const size = fc.integer({ min: 1, max: 4000 })
    const multiplying = parseConfig({ ResourceLimitMultiplier: { memory: 3 } })
    fc.assert(
      fc.property(
        size,
        size,
        size,
        size,
        fc.nat(2000),
        fc.constantFrom('Container', 'Pod'),
        (a, b, toA, toB, room, type) => {
          const spec = {
            containers: [sized('a', `${a}Mi`, `${a}Mi`)],
            initContainers: [{ ...sized('b', `${b}Mi`, `${b}Mi`), restartPolicy: 'Always' }],
          }
          const constraints = within({
            type,
            min: { memory: `${Math.min(a, b)}Mi` },
            max: { memory: `${a + b + room}Mi` },
            maxLimitRequestRatio: { memory: '1.1' },
          })
          const wanted = [...requests({ memory: `${toA}Mi` }, 'a'), ...requests({ memory: `${toB}Mi` }, 'b')]
          expect(breachOf(fitPod(spec, wanted, multiplying, constraints).spec, 'memory', constraints)).toBeUndefined()
        },
      ),
    )
  })
})
