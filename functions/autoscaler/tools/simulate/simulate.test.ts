import { expect, test } from 'vitest'
import { simulate } from './command.ts'
import { fleetOf, parseFleet } from './fleet.ts'
import { scalerFor } from './policies.ts'
import { replay } from './replay.ts'
import { scenario } from './scenarios.ts'
import { Server } from './server.ts'

test('a bad fleet names its field', () => {
  expect(() => parseFleet('variants: [{name: a, gpu: L4, maxReplicas: 0}]', 'f')).toThrow('variants[0].maxReplicas')
})

test('an event must name a variant of the fleet', () => {
  const text = 'variants: [{name: a, gpu: L4, maxReplicas: 1}]\nevents: [{type: rollout, at: 1m, variant: b}]'
  expect(() => parseFleet(text, 'f')).toThrow('events[0].variant')
})

test('a request waits for KV memory, and then takes its prefill and decode times', () => {
  const times = []
  const note = (_request, at) => times.push(Math.round(at * 1000))
  const hardware = {
    iterationMs: 10,
    prefillMsPerToken: 1,
    attentionMsPerToken: 0,
    kvTokens: 150,
    maxSequences: 8,
    maxBatchedTokens: 50,
  }
  const server = new Server(hardware, { firstToken: note, finished: note })
  for (const _ of [1, 2]) server.submit({ at: 0, prompt: 100, output: 5 })
  expect([server.running, server.waiting, server.kv]).toEqual([1, 1, 0.7])
  server.advance(1)
  // Two chunks of 10 + 50 ms, then four more tokens of 10 + 1 ms.
  expect(times).toEqual([120, 164, 284, 328])
})

test('a replica is charged from when it is asked for, which direct actuation brings forward', () => {
  const fleet = fleetOf({ variants: [{ name: 'v', gpu: 'L4', gpus: 2, maxReplicas: 2 }] })
  const experiment = { fleet, ttftGoalSeconds: 2, requests: [0, 99].map((at) => ({ at, prompt: 1, output: 1 })) }
  const wantTwo = ([group]) => Object.assign(group, { decided: 2 })
  const gpuSeconds = (isDirect) => Math.round(replay(experiment, wantTwo, isDirect).score.gpuHours * 3600)
  expect([gpuSeconds(true), gpuSeconds(false)]).toEqual([400, 400 - 2 * 14])
})

test('on a ramp, forecast misses under half as many as percentage on no more GPUs, and sees no future request', () => {
  const { requests, fleet } = scenario('ramp', 7)
  const run = (name, given = requests) =>
    replay({ requests: given, fleet, ttftGoalSeconds: 2 }, scalerFor(name, fleet), false)
  const [percentage, forecast] = [run('percentage'), run('forecast')]
  expect(forecast.score.missedRequests).toBeLessThan(percentage.score.missedRequests / 2)
  expect(forecast.score.gpuHours).toBeLessThan(1.05 * percentage.score.gpuHours)
  const replicas = ({ timeline }) => timeline.slice(0, 30).map((slice) => slice.replicas)
  expect(
    replicas(
      run(
        'forecast',
        requests.filter(({ at }) => at < 900),
      ),
    ),
  ).toEqual(replicas(forecast))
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
