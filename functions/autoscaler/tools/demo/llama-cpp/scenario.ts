import { findProgram } from 'ebbtide/testing'
import type { Container } from 'kubernetes-types/core/v1.js'
import { type Frame, readyHistory } from '../frame.ts'
import type { DemoVariant, Outcome, Scenario } from '../scenario.ts'
import { Clients, type Traffic } from './clients.ts'
import { complete } from './completion.ts'
import { judge } from './judge.ts'
import { tinyModel } from './model.ts'
import { Router } from './router.ts'
import { LlamaServers } from './servers.ts'

const PROGRAM = 'llama-server'
const BUILD = 9222
/** Unless told which build, conda gives a machine with a GPU the one that needs gigabytes of CUDA. */
export const PACKAGES = [`llama.cpp=${BUILD}=cpu*`]

const MODEL = 'tiny-random-llama'
const SEED = 1
const SLOTS = 4
const VARIANT: DemoVariant = { name: 'tiny-llama', cost: 1, min: 1, max: 4, capacity: SLOTS }
/** Too many for two replicas to run at once, and few enough to leave four some room. */
const CLIENTS = 10
const CALM_SECONDS = 2

/** One variant on real llama-servers, under real requests. Installs llama.cpp if it is missing. */
export async function llamaCppScenario(): Promise<Scenario> {
  const router = new Router()
  const servers = new LlamaServers(await findProgram(PROGRAM, { packages: PACKAGES }), router)
  const clients = new Clients(() => router.route(complete))
  return {
    model: MODEL,
    variants: [VARIANT],
    introduction: `A real ${PROGRAM} with ${SLOTS} slots in each Pod, for a tiny model with random weights.`,
    usage: { name: 'slots', metric: 'llamacpp:requests_processing', full: SLOTS },
    queueMetric: 'llamacpp:requests_deferred',
    peakLoad: CLIENTS,
    loadAt: (seconds, fallsAt = Number.POSITIVE_INFINITY) =>
      seconds >= CALM_SECONDS && seconds < fallsAt ? CLIENTS : 0,
    setLoad: (load) => clients.resize(load),
    podSpec: async (sandbox) => ({ containers: [containerFor(await sandbox.write(`${MODEL}.gguf`, tinyModel(SEED)))] }),
    async runPod(sandbox, { metadata, spec }, stopped) {
      const container = spec?.containers.find(({ command }) => command?.join() === PROGRAM)
      if (!container) throw new Error(`${metadata.name} has no container whose command is ${PROGRAM}`)
      return servers.start(sandbox, container, stopped)
    },
    failure: () => servers.failure,
    conclude: async (frames) => outcomeOf(frames, await clients.finish()),
  }
}

function containerFor(modelFile: string): Container {
  const args = [
    ['--model', modelFile, '--alias', MODEL, '--offline', '--host', '127.0.0.1', '--metrics', '-np', SLOTS],
    // All replicas share one machine, which may have only two cores.
    ['--device', 'none', '--threads', 1],
    // Each waiting request holds a thread. With none to spare, a scrape would wait behind them.
    ['--threads-http', 64],
  ]
  return {
    name: 'server',
    image: `llama.cpp:server-b${BUILD}`,
    command: [PROGRAM],
    args: args.flat().map(String),
    readinessProbe: { httpGet: { path: '/health', port: 8080 } },
  }
}

function outcomeOf(frames: readonly Frame[], traffic: Traffic): Outcome {
  const history = readyHistory(frames).flat()
  const longestQueue = Math.max(...frames.flatMap(({ rows }) => rows.map(({ queue = 0 }) => queue)))
  const missed = judge({ history, longestQueue, traffic })
  const { completed, tokens } = traffic
  const failed = traffic.failures.length
  const summary = [
    `Ready replicas: ${history.join(' → ')}`,
    `Requests: ${completed} completed, ${failed} failed, up to ${longestQueue} queued. Tokens streamed: ${tokens}`,
    missed.length === 0
      ? 'The Deployment grew while requests queued, and shrank when they stopped.'
      : 'The demo did not go as promised.',
  ]
  return {
    summary: summary.join('\n'),
    missed,
    facts: { history, longestQueue, requests: { completed, failed, tokens } },
  }
}
