import { fleetFor } from '../../functions/autoscaler/tools/simulate/fleet.ts'
import { loadOf } from '../../functions/autoscaler/tools/simulate/load.ts'
import { scalerFor } from '../../functions/autoscaler/tools/simulate/policies.ts'
import { normalFrom, seeded } from '../../functions/autoscaler/tools/simulate/random.ts'
import { replay } from '../../functions/autoscaler/tools/simulate/replay.ts'

const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8]

/** A random walk that returns to `base`, with this spread of its logarithm, one step a second. */
function wandering(random, base, spread, seconds) {
  let offset = 0
  return () => {
    offset += -offset / seconds + spread * Math.sqrt(2 / seconds) * normalFrom(random)
    return base * Math.exp(offset)
  }
}

/** Each gives the rate by minute, the median token counts, and how far the ratio of those drifts. */
const LOADS = {
  'bursts at odd times': (random) => {
    const [period, start, width, factor] = [
      16 + random() * 12,
      7 + random() * 4,
      4 + random() * 5,
      2.5 + random() * 1.5,
    ]
    return { minutes: 90, rate: (at) => (at % period > start && at % period < start + width ? 3 * factor : 3) }
  },
  'wandering chat': (random) => ({ rate: wandering(random, 5, 0.25, 600), prompt: 900, output: 180, drift: 0.15 }),
  'jittery chat': (random) => {
    const [slow, fast] = [wandering(random, 6, 0.2, 900), wandering(random, 1, 0.25, 20)]
    return { rate: () => slow() * fast(), prompt: 900, output: 180, drift: 0.1 }
  },
  'large fleet': (random) => ({
    minutes: 40,
    rate: wandering(random, 25, 0.3, 600),
    prompt: 900,
    output: 180,
    drift: 0.1,
  }),
  'long answers': (random) => ({ rate: wandering(random, 2, 0.35, 600), prompt: 400, output: 500 }),
  'long prompts': (random) => ({ rate: wandering(random, 10, 0.35, 600), prompt: 1500, output: 25 }),
  'long prompts, on and off': (random) => {
    let level = 5
    const rate = () => {
      if (random() < (level > 0 ? 1 / 35 : 1 / 45)) level = level > 0 ? 0 : 5 * Math.exp(0.6 * normalFrom(random))
      return level || 0.05
    }
    return { rate, prompt: 1500, output: 18 }
  },
}

function requestsOf(make, seed) {
  const random = seeded(seed * 7919)
  const { minutes = 60, rate, prompt = 800, output = 160, drift = 0 } = make(random)
  const skew = wandering(random, 1, drift, 400)
  const length = (median, most) => Math.min(most, Math.ceil(median * Math.exp(0.7 * normalFrom(random))))
  const requests = []
  for (let second = 0; second < minutes * 60; second++) {
    const [perSecond, factor] = [rate(second / 60), skew()]
    for (let at = -Math.log(random()) / perSecond; at < 1; at += -Math.log(random()) / perSecond)
      requests.push({ at: second + at, prompt: length(prompt * factor, 7000), output: length(output / factor, 1024) })
  }
  return requests.map((request) => ({ ...request, at: request.at - requests[0].at }))
}

const RUNS = { percentage: ['percentage'], forecast: ['forecast'], 'forecast, 95 %': ['forecast', 0.95] }

/** Misses and GPU-hours on generated loads that are less tidy than the scenarios, as means over seeds. Simulated. */
export default () =>
  Object.fromEntries(
    Object.entries(LOADS).map(([name, make]) => {
      const loads = SEEDS.map((seed) => loadOf(requestsOf(make, seed)))
      const results = Object.entries(RUNS).map(([label, [policy, attainment]]) => {
        const scores = loads.map((load) => {
          const experiment = { load, fleet: fleetFor(load), ttftGoalSeconds: 2, attainment }
          return replay(experiment, scalerFor(policy, experiment), false).score
        })
        const mean = (field) => scores.reduce((sum, score) => sum + score[field], 0) / SEEDS.length
        return [label, `${(100 * mean('missedSloShare')).toFixed(1)} %, ${mean('gpuHours').toFixed(1)}`]
      })
      return [name, Object.fromEntries(results)]
    }),
  )
