import { expect, test } from 'vitest'
import { simulate } from './command.ts'
import { fleetOf, parseFleet } from './fleet.ts'
import { loadOf, requestAt } from './load.ts'
import { scalerFor } from './policies.ts'
import { replay } from './replay.ts'
import { scenario } from './scenarios.ts'

test('a bad fleet names its field', () => {
  expect(() => parseFleet('variants: [{name: a, gpu: L4, maxReplicas: 0}]', 'f')).toThrow('variants[0].maxReplicas')
})

test('an event must name a variant of the fleet', () => {
  const text = 'variants: [{name: a, gpu: L4, maxReplicas: 1}]\nevents: [{type: rollout, at: 1m, variant: b}]'
  expect(() => parseFleet(text, 'f')).toThrow('events[0].variant')
})

test('a fleet takes any GPU by its speeds, and a minimum of 0', () => {
  const speeds = 'iterationMs: 5, prefillMsPerToken: 0.02, attentionMsPerToken: 0.00004'
  const read = (more) => parseFleet(`variants: [{name: a, gpu: MI300X, minReplicas: 0, maxReplicas: 2, ${more}}]`, 'f')
  expect(read(`${speeds}, kvTokens: 900000`).variants).toMatchObject([{ replicas: 0, hasEstimatedSpeeds: false }])
  expect(() => read(speeds)).toThrow('another GPU with its kvTokens')
  expect(parseFleet('variants: [{name: a, gpu: L4, maxReplicas: 1}]', 'f').variants[0].hasEstimatedSpeeds).toBe(true)
})

test('a warm-up is in neither the misses nor the hours', () => {
  const fleet = fleetOf({ variants: [{ name: 'v', gpu: 'L4', maxReplicas: 1 }] })
  const load = loadOf([20_000, 1, 1].map((prompt, index) => ({ at: 60 * index, prompt, output: 1 })))
  const scoreAfter = (warmUpSeconds) => replay({ load, fleet, ttftGoalSeconds: 2, warmUpSeconds }, () => {}, true).score
  expect(scoreAfter(0)).toMatchObject({ missedSloShare: 1 / 3, gpuHours: 121 / 3600 })
  expect(scoreAfter(30)).toMatchObject({ missedSloShare: 0, gpuHours: 91 / 3600 })
})

test('routing by least prefill misses fewer than routing at random', () => {
  const { load, fleet } = scenario('step', 1)
  const variants = fleet.variants.map((variant) => ({ ...variant, replicas: 11 }))
  const missed = (routing) =>
    replay({ load, fleet: { ...fleet, variants, routing }, ttftGoalSeconds: 1 }, () => {}, true).score.missedRequests
  expect(missed('least-prefill')).toBeLessThan(0.8 * missed('random'))
})

test('a replica is charged from when it is asked for, which direct actuation brings forward', () => {
  const fleet = fleetOf({ variants: [{ name: 'v', gpu: 'L4', gpus: 2, maxReplicas: 2 }] })
  const experiment = { fleet, ttftGoalSeconds: 2, load: loadOf([0, 99].map((at) => ({ at, prompt: 1, output: 1 }))) }
  const wantTwo = ([group]) => Object.assign(group, { decided: 2 })
  const gpuSeconds = (isDirect) => Math.round(replay(experiment, wantTwo, isDirect).score.gpuHours * 3600)
  expect([gpuSeconds(true), gpuSeconds(false)]).toEqual([400, 400 - 2 * 14])
})

test('on a ramp, forecast misses under half as many as percentage on no more GPUs', () => {
  const experiment = { ...scenario('ramp', 7), ttftGoalSeconds: 2 }
  const [percentage, forecast] = ['percentage', 'forecast'].map(
    (name) => replay(experiment, scalerFor(name, experiment), false).score,
  )
  expect(forecast.missedRequests).toBeLessThan(percentage.missedRequests / 2)
  expect(forecast.gpuHours).toBeLessThan(1.05 * percentage.gpuHours)
})

test.each([undefined, 0.95])('forecast sees no future request, with an attainment of %s', (attainment) => {
  const whole = { ...scenario('ramp', 7), ttftGoalSeconds: 2, attainment }
  const start = Array.from(whole.load.at, (_, index) => requestAt(whole.load, index)).filter(({ at }) => at < 900)
  const replicas = (experiment) =>
    replay(experiment, scalerFor('forecast', experiment), false)
      .timeline.slice(0, 30)
      .map((slice) => slice.replicas)
  expect(replicas({ ...whole, load: loadOf(start) })).toEqual(replicas(whole))
})

test.each(['trace', 'fleet', 'report'])('a --%s that cannot be opened is named before any replay', async (flag) => {
  const progress = []
  const call = {
    options: { [flag]: '/nonexistent/file' },
    argument: undefined,
    progress: (line) => progress.push(line),
  }
  await expect(simulate.run(call, undefined)).rejects.toThrow(`could not use --${flag} /nonexistent/file`)
  expect(progress).toEqual([])
})

test('a policy that takes no objective is replayed as it is without one', () => {
  const experiment = { ...scenario('hpa-window', 1), ttftGoalSeconds: 2, itlGoalSeconds: 0.1 }
  const scoreAt = (attainment) => replay(experiment, scalerFor('token', { ...experiment, attainment }), false).score
  expect(scoreAt(0.95)).toEqual(scoreAt(undefined))
})
