import { Deployment } from 'ebbtide/kinds'
import type { PodSpec } from 'ebbtide/types/core/v1'
import { isSteady } from '../course.ts'
import { costsIn, describeCosts, type Frame, readyHistory } from '../frame.ts'
import { type Act, NAMESPACE, type Outcome, SCALE_DOWN_DELAY, type Scenario } from '../scenario.ts'
import { CHEAP, EXPENSIVE, FIRST_TOKEN_SECONDS, LOADS, MODEL, ramp } from './fleet.ts'
import { hasShrunk, judge } from './judge.ts'
import { SimulatedServers } from './servers.ts'
import { Stock } from './stock.ts'

const ATTAINMENT = 0.95
const RAMP_SECONDS = 12

/** Two variants of one model on simulated vLLM servers, through a rise in load, a rollout and a stock-out. */
export function simulatedScenario(): Scenario {
  const [servers, spot] = [new SimulatedServers(), new Stock()]
  const objective = { timeToFirstToken: `${FIRST_TOKEN_SECONDS}s`, attainment: ATTAINMENT }
  return {
    spec: { objective, variants: [CHEAP, EXPENSIVE], scaleDownDelay: SCALE_DOWN_DELAY },
    introduction: `Simulated vLLM servers for ${MODEL}, with minutes cut to seconds. LOAD is requests a second.`,
    usage: { name: 'kv', metric: 'vllm:kv_cache_usage_perc', full: 1 },
    queueMetric: 'vllm:num_requests_waiting',
    acts: actsWith(spot),
    setLoad: (load) => servers.setLoad(load),
    podSpec: async () => POD,
    async runPod(sandbox, { metadata }, stopped, expose) {
      if (metadata.labels?.app === CHEAP.name) await spot.schedule(sandbox, metadata, stopped)
      await servers.start(stopped, expose)
    },
    conclude: async (frames) => outcomeOf(frames, servers.tally),
  }
}

const POD: PodSpec = {
  nodeSelector: { 'nvidia.com/gpu.product': 'NVIDIA-L4' },
  containers: [
    { name: 'vllm', image: 'vllm/vllm-openai', args: [MODEL], resources: { limits: { 'nvidia.com/gpu': '1' } } },
  ],
}

function actsWith(spot: Stock): Act[] {
  const { calm, busy, peak } = LOADS
  const hasMet =
    (load: number): Act['isOver'] =>
    (frames) =>
      frames.at(-1)?.load === load && isSteady(frames)
  return [
    { name: 'calm', heading: 'One spot replica serves a light load', loadAt: () => calm, isOver: hasMet(calm) },
    { name: 'rise', heading: 'The load rises', loadAt: ramp(calm, busy, RAMP_SECONDS), isOver: hasMet(busy) },
    {
      name: 'rollout',
      heading: 'A new version rolls out',
      async begin({ kube }) {
        const template = { metadata: { labels: { version: '2' } } }
        await kube.patch(Deployment, { namespace: NAMESPACE, name: CHEAP.name }, { spec: { template } })
      },
      loadAt: () => busy,
      isOver: (frames) => frames.some(({ rows }) => rows[0]?.isRollingOut) && isSteady(frames),
    },
    {
      name: 'stock-out',
      heading: 'Spot GPUs run out, and the load triples',
      begin: () => spot.runOut(),
      loadAt: ramp(busy, peak, RAMP_SECONDS),
      isOver: hasMet(peak),
    },
    {
      name: 'fall',
      heading: 'Spot GPUs are back, and the load falls',
      begin: () => spot.refill(),
      loadAt: () => calm,
      isOver: (frames) => hasShrunk(frames) && isSteady(frames),
    },
  ]
}

function outcomeOf(frames: readonly Frame[], { requests, inTime }: SimulatedServers['tally']): Outcome {
  const history = readyHistory(frames).map(([cheap = 0, expensive = 0]) => ({ cheap, expensive }))
  const [missed, costs, attainment] = [judge(frames), costsIn(frames), inTime / requests]
  const summary = [
    `Attainment: ${(100 * attainment).toFixed(1)} % of ${requests} simulated requests had a first token within ${FIRST_TOKEN_SECONDS} s; the objective is ${100 * ATTAINMENT} %`,
    describeCosts(costs),
  ]
  return { summary: summary.join('\n'), missed, facts: { history, requests, attainment, ...costs } }
}
