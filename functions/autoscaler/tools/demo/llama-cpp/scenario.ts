import { findProgram } from 'ebbtide/testing'
import type { Container } from 'ebbtide/types/core/v1'
import { isSteady, readyIn } from '../course.ts'
import { costsIn, describeCosts, type Frame, readyHistory } from '../frame.ts'
import { type Act, type Outcome, SCALE_DOWN_DELAY, type Scenario } from '../scenario.ts'
import { Clients, type Traffic } from './clients.ts'
import { complete } from './completion.ts'
import { judge, LEAST_PEAK } from './judge.ts'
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
const VARIANT = { name: 'tiny-llama', maxReplicas: 4, startupTime: '3s' }
/** Too many for two replicas to run at once, and few enough to leave four some room. */
const CLIENTS = 10

const ACTS: readonly Act[] = [
  { name: 'calm', heading: 'One replica is idle', loadAt: () => 0, isOver: (frames) => isSteady(frames, 1) },
  {
    name: 'rise',
    heading: `${CLIENTS} clients stream completions`,
    loadAt: () => CLIENTS,
    isOver: (frames) => (readyIn(frames)[0] ?? 0) >= LEAST_PEAK && isSteady(frames),
  },
  {
    name: 'fall',
    heading: 'The clients stop',
    loadAt: () => 0,
    isOver: (frames) => readyIn(frames)[0] === 1 && isSteady(frames, 1),
  },
]

/** One variant on real llama-servers, under real requests. Installs llama.cpp if it is missing. */
export async function llamaCppScenario(): Promise<Scenario> {
  const router = new Router()
  const servers = new LlamaServers(await findProgram(PROGRAM, { packages: PACKAGES }), router)
  const clients = new Clients(() => router.route(complete))
  return {
    spec: { objective: { timeToFirstToken: '2s' }, variants: [VARIANT], scaleDownDelay: SCALE_DOWN_DELAY },
    introduction: `A real ${PROGRAM} with ${SLOTS} slots in each Pod, for a tiny model with random weights. LOAD is requests in flight.`,
    usage: { name: 'slots', metric: 'llamacpp:requests_processing', full: SLOTS },
    queueMetric: 'llamacpp:requests_deferred',
    acts: ACTS,
    setLoad: (load) => clients.resize(load),
    podSpec: async (sandbox) => ({ containers: [containerFor(await sandbox.write(`${MODEL}.gguf`, tinyModel(SEED)))] }),
    async runPod(sandbox, { metadata, spec }, stopped, expose) {
      const container = spec?.containers.find(({ command }) => command?.join() === PROGRAM)
      if (!container) throw new Error(`${metadata.name} has no container whose command is ${PROGRAM}`)
      await expose(await servers.start(sandbox, container, stopped))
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
  const [costs, { attainment = 0 } = {}] = [costsIn(frames), frames.at(-1)]
  const summary = [
    `Requests: ${completed} completed, ${failed} failed, up to ${longestQueue} queued. Tokens streamed: ${tokens}`,
    `Attainment: about ${(100 * attainment).toFixed(0)} %, judged by the queues, as llama-server has no histogram`,
    describeCosts(costs),
  ]
  return {
    summary: summary.join('\n'),
    missed,
    facts: { history, longestQueue, requests: { completed, failed, tokens }, attainment, ...costs },
  }
}
