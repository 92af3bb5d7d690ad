import { groupBy } from 'ebbtide'
import type { ModelServer } from '../../../metrics/servers/server.ts'
import { sum } from '../../../model/sum.ts'
import { podIn, type Sighting, type Subject } from './choose.ts'
import type { Grid, Labels, Scanner } from './grid.ts'
import { queriesOf, SIGNALS, type Signal } from './queries.ts'
import { gridsOf } from './range.ts'

/** One replica in one period. */
export type Observation = { readonly period: number } & Partial<Record<Signal, number>>

export interface WorkloadHistory {
  readonly name: string
  readonly server: ModelServer
  /** The Pods in each step. */
  readonly pods: Uint32Array
  readonly observations: Observation[]
  /** The sizes of the KV cache that its Pods stated in labels. */
  readonly cacheSizes: number[]
}

/** For each upper bound, the rate in each period of the requests within it. */
export type Buckets = Map<number, Float64Array>

export interface History {
  readonly steps: Grid
  readonly periods: Grid
  readonly scrapeMs: number
  /** For each step, over all replicas: the requests that ended in it, and those left at its end. */
  readonly finished: Float64Array
  readonly unfinished: Float64Array
  readonly buckets: Readonly<Record<'prompt' | 'output', Buckets>>
  readonly workloads: readonly WorkloadHistory[]
  /** The workloads that were left out because they only prefill: each of their requests also goes to another. */
  readonly prefilling: readonly string[]
}

function add(values: Float64Array | Uint32Array, index: number, amount: number): void {
  values[index] = (values[index] ?? 0) + amount
}

function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  const value = map.get(key) ?? make()
  map.set(key, value)
  return value
}

/** A prefill replica is asked for one token. Rates over a period do not divide exactly. */
const PREFILL_OUTPUT = 1.1

function onlyPrefills({ observations }: WorkloadHistory): boolean {
  const outputs = observations.flatMap(({ output }) => output || [])
  return outputs.length > 0 && sum(outputs, (each) => each) / outputs.length < PREFILL_OUTPUT
}

export async function gather(scanner: Scanner, subject: Subject): Promise<History> {
  const whole = await gatherAll(scanner, subject)
  const prefilling = whole.workloads.filter(onlyPrefills).map(({ name }) => name)
  const replicas = subject.replicas.filter(({ workload }) => !prefilling.includes(workload))
  if (prefilling.length === 0 || replicas.length === 0) return { ...whole, prefilling: [] }
  return { ...(await gatherAll(scanner, { ...subject, replicas })), prefilling }
}

type Gathered = Omit<History, 'prefilling'>

async function gatherAll(scanner: Scanner, subject: Subject): Promise<Gathered> {
  const { steps, periods } = gridsOf(subject, subject.scrapeMs)
  const history = {
    steps,
    periods,
    scrapeMs: subject.scrapeMs,
    finished: new Float64Array(steps.count),
    unfinished: new Float64Array(steps.count),
    buckets: { prompt: new Map(), output: new Map() },
    workloads: [] as WorkloadHistory[],
  }
  for (const [server, replicas] of groupBy(subject.replicas, (each) => each.server))
    history.workloads.push(...(await gatherServer(scanner, subject, server, replicas, history)))
  return history
}

/** Adds one kind of server's requests to the history, and returns its workloads. */
async function gatherServer(
  scanner: Scanner,
  subject: Subject,
  server: ModelServer,
  replicas: readonly Sighting[],
  { steps, periods, finished, unfinished, buckets }: Gathered,
): Promise<WorkloadHistory[]> {
  const workloads = new Map<string, WorkloadHistory>()
  const pods = new Map(
    replicas.map(({ pod, workload: name }) => {
      const workload = entryOf(workloads, name, () => ({
        name,
        server,
        pods: new Uint32Array(steps.count),
        observations: [],
        cacheSizes: [],
      }))
      return [pod, { workload, observations: new Map<number, Observation>(), cacheLabels: [] as Labels[] }]
    }),
  )
  type Pod = NonNullable<ReturnType<typeof pods.get>>
  const scan = async (
    promql: string | undefined,
    grid: Grid,
    visit: (step: number, value: number, pod: Pod, labels: Labels) => void,
  ): Promise<void> => {
    if (promql === undefined) return
    await scanner.scan(promql, grid, (labels) => {
      const pod = (labels.namespace ?? '') === subject.namespace ? pods.get(podIn(labels) ?? '') : undefined
      return pod && ((step, value) => visit(step, value, pod, labels))
    })
  }

  const short = queriesOf(server, subject, steps.stepMs)
  await scan(short.signals.finished, steps, (step, rate) => add(finished, step, (rate * steps.stepMs) / 1000))
  await scan(short.unfinished, steps, (step, requests, { workload }) => {
    add(unfinished, step, requests)
    add(workload.pods, step, 1)
  })

  const long = queriesOf(server, subject, periods.stepMs)
  for (const signal of SIGNALS)
    await scan(long.signals[signal], periods, (period, value, { observations }) => {
      entryOf(observations, period, (): Observation => ({ period }))[signal] = value
    })
  for (const side of ['prompt', 'output'] as const)
    await scan(long.buckets[side], periods, (period, rate, _, { le = '' }) => {
      const bound = Number(le.replace('Inf', 'Infinity'))
      if (bound > 0)
        add(
          entryOf(buckets[side], bound, () => new Float64Array(periods.count)),
          period,
          rate,
        )
    })
  await scan(long.cacheInfo, periods, (_period, _value, { cacheLabels }, labels) => {
    if (cacheLabels.at(-1) !== labels) cacheLabels.push(labels)
  })

  const { kvTokens } = server.metrics
  for (const { workload, observations, cacheLabels } of pods.values()) {
    workload.observations.push(...observations.values())
    const size = kvTokens && 'info' in kvTokens ? kvTokens.tokensOf(cacheLabels) : undefined
    if (typeof size === 'number') workload.cacheSizes.push(size)
  }
  return [...workloads.values()]
}
