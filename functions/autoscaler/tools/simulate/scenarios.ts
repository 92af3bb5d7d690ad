import { type Fleet, fleetFor, fleetOf } from './fleet.ts'
import { type Load, loadOf, type Request } from './load.ts'
import { normalFrom, seeded } from './random.ts'

export const SCENARIO_NAMES = [
  'step',
  'ramp',
  'bursts',
  'daily',
  'mixed',
  'rollout',
  'stock-out',
  'spot-loss',
  'quota',
  'hpa-window',
  'outage',
  'llm-d',
] as const
export type ScenarioName = (typeof SCENARIO_NAMES)[number]

interface Scenario {
  readonly minutes: number
  /** Requests a second. */
  rate(minute: number): number
  readonly fleet?: Fleet
  /** The median tokens of a prompt and of an answer, and the spread of their logarithms. */
  readonly lengths?: readonly [prompt: number, output: number, spread: number]
}

const tent = (minute: number, middle: number, halfWidth: number): number =>
  Math.max(0, 1 - Math.abs(minute - middle) / halfWidth)

const stepUp = (minute: number): number => (minute >= 10 ? 12 : 4)

/** Spot capacity, and the same GPUs on demand, which are at zero until they are needed. */
function spotFleet(replicas: number, ...events: NonNullable<Parameters<typeof fleetOf>[0]['events']>): Fleet {
  const common = { gpu: 'L4', maxReplicas: 16 } as const
  const variants = [
    { ...common, name: 'spot', cost: 0.3, replicas },
    { ...common, name: 'on-demand', minReplicas: 0 },
  ]
  return fleetOf({ variants, events })
}

/** Each stage's end in seconds, and its requests a second. */
const LLM_D_STAGES = [
  [330, 2],
  [690, 4],
  [1050, 6],
  [1410, 8],
  [1770, 10],
  [2130, 4],
  [2430, 1],
] as const

const SCENARIOS: Readonly<Record<ScenarioName, Scenario>> = {
  step: { minutes: 60, rate: (minute) => (minute >= 10 && minute < 40 ? 12 : 3) },
  ramp: { minutes: 60, rate: (minute) => 2 + 14 * tent(minute, 25, 20) },
  bursts: { minutes: 90, rate: (minute) => (minute % 20 >= 10 && minute % 20 < 16 ? 10 : 3) },
  daily: { minutes: 1440, rate: (minute) => 5 - 4 * Math.cos((2 * Math.PI * minute) / 1440) },
  mixed: {
    minutes: 60,
    rate: (minute) => 5 + 20 * Math.min(1, 3 * tent(minute, 28, 20)),
    fleet: fleetOf({
      variants: [
        { name: 'l4', gpu: 'L4', maxReplicas: 8 },
        { name: 'a100', gpu: 'A100', maxReplicas: 6, loadTime: '3m' },
      ],
    }),
  },
  rollout: { minutes: 60, rate: () => 4, fleet: spotFleet(4, { type: 'rollout', variant: 'spot', at: '25m' }) },
  'stock-out': {
    minutes: 75,
    rate: stepUp,
    fleet: spotFleet(4, { type: 'stockOut', variant: 'spot', at: '5m', for: '40m' }),
  },
  'spot-loss': {
    minutes: 60,
    rate: () => 8,
    fleet: spotFleet(8, { type: 'spotLoss', variant: 'spot', replicas: 5, at: '15m', for: '20m' }),
  },
  quota: {
    minutes: 75,
    rate: stepUp,
    fleet: spotFleet(4, { type: 'quota', variant: 'spot', replicas: 5, at: '0s', for: '45m' }),
  },
  // The load is back before the HPA has applied the decisions to shrink.
  'hpa-window': { minutes: 40, rate: (minute) => (minute < 15 ? 8 : minute < 18 ? 2 : 10), fleet: spotFleet(8) },
  outage: {
    minutes: 45,
    rate: stepUp,
    fleet: spotFleet(4, { type: 'prometheusOutage', at: '8m', for: '6m', losesData: true }),
  },
  // llm-d's benchmark of its latency-driven recipe. Nearly idle minutes follow it, in which the fleet can shrink.
  'llm-d': {
    minutes: 50,
    rate: (minute) => LLM_D_STAGES.find(([end]) => 60 * minute < end)?.[1] ?? 0.1,
    lengths: [4000, 1000, 0.1],
    fleet: fleetOf({
      variants: [
        {
          ...{ name: 'qwen3-32b', gpu: 'H100', gpus: 2, minReplicas: 3, maxReplicas: 8, loadTime: '100s' },
          // Estimates for this model, scaled so that a replica carries the published 1.4 to 1.5 requests a second.
          ...{ iterationMs: 12, prefillMsPerToken: 0.0533, attentionMsPerToken: 0.0000387, kvTokens: 280_000 },
        },
      ],
    }),
  },
}

/** Poisson arrivals with log-normal lengths, like those of a chat service. */
export function scenario(name: ScenarioName, seed: number): { load: Load; fleet: Fleet } {
  const { minutes, rate, fleet, lengths: [prompt, output, spread] = [800, 160, 0.7] } = SCENARIOS[name]
  const random = seeded(seed)
  const length = (median: number, most: number): number =>
    Math.min(most, Math.ceil(median * Math.exp(spread * normalFrom(random))))
  const requests: Request[] = []
  for (let at = 0; at < minutes * 60; at += -Math.log(random()) / rate(at / 60))
    requests.push({ at, prompt: length(prompt, 5.12 * prompt), output: length(output, 6.4 * output) })
  const load = loadOf(requests)
  return { load, fleet: fleet ?? fleetFor(load) }
}
