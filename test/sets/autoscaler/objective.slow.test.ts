/* The objective under the real queries and a real Prometheus, on servers that are not the simulator's. */
import { expect, test } from 'vitest'
import { decideCycle } from '../../../functions/autoscaler/cycle/decide.ts'
import { SECTIONS } from '../../../functions/autoscaler/cycle/learning.ts'
import { readFleetMetrics } from '../../../functions/autoscaler/metrics/readings.ts'
import { MODEL_SERVERS } from '../../../functions/autoscaler/metrics/servers/index.ts'
import { COMMON_SIGNALS } from '../../../functions/autoscaler/model/sample.ts'
import { forecast } from '../../../functions/autoscaler/policies/forecast/index.ts'
import { signalsOf } from '../../../functions/autoscaler/policies/policy.ts'
import { hoursToMiss } from '../../../functions/autoscaler/tools/simulate/curves.ts'
import { prometheusInThePast } from '../../support/remote-write.ts'
import { SLOTS, SlotServer, serveOnSlots, traffic } from './slot-servers.ts'
import { configFrom, configMap, PERIOD_MS, serverIn, variantFrom, WINDOW_MS } from './snapshots.ts'

const [START_SECONDS, MOST] = [100, 30]
const CONTAINERS = {
  sglang: { image: 'lmsysorg/sglang', args: [`--max-running-requests=${SLOTS}`] },
  vllm: { image: 'vllm/vllm-openai', args: [`--max-num-seqs=${SLOTS}`] },
  tgi: { image: 'text-generation-inference', args: [`--max-batch-size=${SLOTS}`] },
}

/** As the next cycle would load it. */
const stored = (memory) =>
  Object.fromEntries(
    SECTIONS.map(({ name, schema }) => [
      name,
      new Map([...memory[name]].map(([id, entry]) => [id, schema.parse(JSON.parse(JSON.stringify(entry)))])),
    ]),
  )

async function autoscale(kind, requests, goalSeconds, attainment) {
  const prometheus = await prometheusInThePast()
  const settings = `policy: forecast\ntimeToFirstToken: ${1000 * goalSeconds}ms\nattainment: ${attainment}`
  const config = configFrom([configMap('thresholds', { default: settings })], { actsDirectly: true })
  const signals = [...COMMON_SIGNALS, ...signalsOf(forecast, config, { namespace: 'ns', modelID: 'm' })]
  const [servers, server] = [MODEL_SERVERS.filter(({ name }) => name === kind), serverIn([CONTAINERS[kind]])]
  const startedAt = Date.now() - 86_400_000
  let [made, memory] = [0, {}]
  const create = (readyAt) => new SlotServer(`v-${made++}`, kind, readyAt)
  const replicas = [0, 0, 0].map(create)
  const outcomes = []
  const score = await serveOnSlots(requests, replicas, goalSeconds, async (second) => {
    const now = startedAt + 1000 * second
    const ready = replicas.filter(({ readyAt }) => readyAt <= second)
    const own = (pod) => ({ namespace: 'ns', pod: pod.name, ...(kind !== 'tgi' && { model_name: 'm' }) })
    await prometheus.write(
      ready.flatMap((pod) =>
        pod.scrape(second).map(([__name__, value, labels]) => [{ __name__, ...own(pod), ...labels }, value, now]),
      ),
    )
    if (second % 30 > 0) return
    const scope = { namespace: 'ns', windowMs: WINDOW_MS, retentionsMs: [] }
    const { pods, warnings } = await readFleetMetrics(prometheus.at(now + 5000), servers, signals, scope)
    const [current, decided] = [replicas.length, outcomes.at(-1)?.replicas]
    const cycle = decideCycle({
      variants: [variantFrom({ name: 'v', server, max: MOST, current, decided, pending: current - ready.length })],
      readings: { pods, warnings, models: new Map() },
      workloads: new Map(replicas.map(({ name }) => [`ns/${name}`, 'ns/Deployment/v'])),
      ...{ config, memory, now, periodMs: PERIOD_MS, windowMs: WINDOW_MS },
    })
    memory = stored(cycle.memory)
    outcomes.push(cycle.outcomes.get('v'))
    const wanted = outcomes.at(-1).replicas ?? current
    while (replicas.length < wanted) replicas.push(create(second + START_SECONDS))
    replicas.length = wanted
  })
  return { ...score, outcomes }
}

const fixedFleets = (requests, goalSeconds) =>
  Promise.all(
    [6, 7, 8, 9, 10, 11, 12, 14].map((length) => {
      const replicas = Array.from({ length }, () => new SlotServer('', 'vllm', 0))
      return serveOnSlots(requests, replicas, goalSeconds)
    }),
  )

test.each([
  ['sglang', 2, 0.95],
  ['vllm', 2, 0.99],
  ['tgi', 3, 0.95],
])(
  '%s holds a first token in %d s for %d of requests, on fewer replicas than a fixed fleet',
  { timeout: 300_000 },
  async (kind, goalSeconds, attainment) => {
    const requests = traffic(180, 5)
    const { missedSloShare, gpuHours, outcomes } = await autoscale(kind, requests, goalSeconds, attainment)
    const fixedHours = hoursToMiss(await fixedFleets(requests, goalSeconds), missedSloShare)
    expect(fixedHours).toBeLessThan(Number.POSITIVE_INFINITY)
    expect(missedSloShare).toBeLessThan(1.25 * (1 - attainment))
    expect(gpuHours).toBeLessThan(0.9 * fixedHours)
    expect(outcomes.filter(({ outOfReach }) => outOfReach)).toEqual([])
    const { figures } = outcomes.at(-1)
    // A start is timed from the first cycle that sees it, to the first that sees it ready.
    expect(figures.startupSeconds).toBe(90)
    expect(Math.abs(1 - figures.attainment - missedSloShare)).toBeLessThan(0.5 * (1 - attainment))
  },
)

test('an objective that no size can meet is reported, and buys nothing near the maximum', async () => {
  const { missedSloShare, outcomes } = await autoscale('vllm', traffic(45, 5), 0.2, 0.95)
  expect(missedSloShare).toBeGreaterThan(0.5)
  expect(outcomes.slice(30).filter(({ outOfReach }) => outOfReach?.code !== 'FirstTokenOutOfReach')).toEqual([])
  expect(Math.max(...outcomes.map(({ replicas = 0 }) => replicas))).toBeLessThan(MOST / 2)
})
