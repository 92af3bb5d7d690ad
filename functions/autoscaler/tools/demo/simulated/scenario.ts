import type { PodSpec } from 'kubernetes-types/core/v1.js'
import { type Frame, readyHistory } from '../frame.ts'
import type { Outcome, Scenario } from '../scenario.ts'
import { CHEAP, EXPENSIVE, loadAt, MODEL, PEAK_LOAD, type SimulatedVariant, VARIANTS } from './fleet.ts'
import { judge } from './judge.ts'
import { SimulatedServers } from './servers.ts'

/** Two variants of one model on simulated vLLM servers, which shows the order in which they grow and shrink. */
export function simulatedScenario(): Scenario {
  const servers = new SimulatedServers()
  return {
    model: MODEL,
    variants: VARIANTS,
    introduction: `Simulated vLLM servers for ${MODEL}.`,
    usage: { name: 'kv', metric: 'vllm:kv_cache_usage_perc', full: 1 },
    queueMetric: 'vllm:num_requests_waiting',
    peakLoad: PEAK_LOAD,
    loadAt,
    setLoad(load) {
      servers.load = load
    },
    podSpec: async (_sandbox, variant) => podSpecOf(variantNamed(variant)),
    runPod: (_sandbox, { metadata }, stopped) => servers.start(variantNamed(metadata.labels?.app), stopped),
    conclude: async (frames) => outcomeOf(frames),
  }
}

function variantNamed(name: string | undefined): SimulatedVariant {
  return name === CHEAP.name ? CHEAP : EXPENSIVE
}

function podSpecOf({ accelerator }: SimulatedVariant): PodSpec {
  const resources = { limits: { 'nvidia.com/gpu': '1' } }
  return {
    nodeSelector: { 'nvidia.com/gpu.product': accelerator },
    containers: [{ name: 'vllm', image: 'vllm/vllm-openai', args: [MODEL], resources }],
  }
}

function outcomeOf(frames: readonly Frame[]): Outcome {
  const counts = readyHistory(frames).map(([cheap = 0, expensive = 0]) => ({ cheap, expensive }))
  const missed = judge(counts)
  const path = counts.map(({ cheap, expensive }) => `${cheap}+${expensive}`).join(' → ')
  const outcome =
    missed.length === 0
      ? 'The cheap variant grew first, and the expensive one shrank first.'
      : 'The scaling did not happen.'
  return {
    summary: `Ready replicas (${CHEAP.name}+${EXPENSIVE.name}): ${path}\n${outcome}`,
    missed,
    facts: { history: counts },
  }
}
