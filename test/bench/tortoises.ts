import { setTimeout as delay } from 'node:timers/promises'
import { mapConcurrently } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { parseConfig } from '../../functions/tortoise/config/config.ts'
import set from '../../functions/tortoise/index.ts'
import { emptySlots } from '../../functions/tortoise/tortoise/plan/slots.ts'
import { startSandboxWithPlane } from '../../runtime/testing/sandbox.ts'
import { working } from '../sets/tortoise/fixtures.ts'
import { worldOf } from '../sets/tortoise/world.ts'
import { seriesIn } from '../support/series.ts'

const SIZES = [20, 200]
const INTERVAL_MS = 15_000
const INTERVALS = 2

/** What idle Tortoises with a week of slots cost the API server, with default settings, by its own metrics. */
export default async () => {
  const sandbox = await startSandboxWithPlane({ controllers: false })
  const namespace = 'shop'
  const slots = emptySlots(parseConfig({})).map((slot) => ({ ...slot, value: 8, updatedAt: new Date().toISOString() }))
  const named = (name) => {
    const given = JSON.parse(JSON.stringify(working()).replaceAll('oven', name))
    given.tortoise.status.recommendations.horizontal = { minReplicas: slots, maxReplicas: slots }
    return given
  }
  async function totals() {
    const { body } = await sandbox.plane.kube.send({
      method: 'GET',
      path: '/metrics',
      headers: { accept: 'text/plain' },
    })
    const text = await body.text()
    const sum = (name, counts = (_series) => true) =>
      seriesIn(text, name).reduce((total, each) => total + (counts(each) ? each.value : 0), 0)
    const isOurs = ({ resource }) => /^(tortoises|events|deployments|.*podautoscalers)$/.test(resource)
    return {
      cpuSeconds: sum('process_cpu_seconds_total'),
      requests: sum('apiserver_request_total'),
      writes: sum('apiserver_request_total', (each) => isOurs(each) && ['PATCH', 'POST', 'PUT'].includes(each.verb)),
    }
  }
  try {
    const world = worldOf(sandbox)
    await Promise.all([sandbox.install(set), world.defineVpa()])
    await sandbox.kube.create(Namespace, { metadata: { name: namespace } })
    const figures = {}
    for (const [index, size] of SIZES.entries()) {
      const names = [...Array(size).keys()].slice(SIZES[index - 1]).map((number) => `app${number}`)
      await mapConcurrently(names, 4, (name) => world.load(named(name), namespace))
      const operator = await sandbox.run(set, { settings: { FUNCTIONS: 'tortoise', LOG_LEVEL: 'error' } })
      const measure = async (ms) => {
        const before = await totals()
        await delay(ms)
        const after = await totals()
        return Object.fromEntries(Object.keys(after).map((name) => [name, after[name] - before[name]]))
      }
      await waitFor('the first passes to end', async () => (await measure(INTERVAL_MS + 1000)).writes === 0, '5m')
      const { cpuSeconds, requests, writes } = await measure(INTERVALS * INTERVAL_MS)
      const seconds = (INTERVALS * INTERVAL_MS) / 1000
      figures[size] = { cores: cpuSeconds / seconds, requestsASecond: requests / seconds, writes }
      await operator.stop()
    }
    return figures
  } finally {
    await sandbox.stop()
  }
}
