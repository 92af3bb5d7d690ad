import { promDuration } from 'ebbtide/prometheus'
import { over, PerReplica, POD } from '../../../metrics/promql.ts'
import { MODEL_SERVERS } from '../../../metrics/servers/index.ts'
import { type Sighting, sightingOf } from './choose.ts'
import type { Scanner } from './grid.ts'
import type { Range } from './range.ts'

const LONGEST_STEP_MS = 300_000
const FEWEST_STEPS = 4

/** Every replica of every model server that was scraped in the range. */
export async function discover(scanner: Scanner, range: Range, namespace: string | undefined): Promise<Sighting[]> {
  const { fromMs, toMs } = range
  const stepMs = Math.min(LONGEST_STEP_MS, Math.ceil((toMs - fromMs) / FEWEST_STEPS / 1000) * 1000)
  const grid = { fromMs, stepMs, count: Math.ceil((toMs - fromMs) / stepMs) }
  const found = new Map<string, Sighting>()
  for (const server of MODEL_SERVERS) {
    const scrapes = new PerReplica(server, namespace).raw(
      server.metrics.running,
      over('count_over_time', promDuration(stepMs)),
    )
    const labels = [POD, 'instance', 'job', server.modelLabel].filter(Boolean)
    await scanner.scan(`max by(${labels})(${scrapes})`, grid, (series) => {
      const replica = sightingOf(server, series)
      const key = JSON.stringify([server.name, replica.namespace, replica.pod, replica.model])
      return (step, count) => {
        const before = found.get(key)
        found.set(key, {
          ...replica,
          fromMs: Math.min(before?.fromMs ?? toMs, fromMs + step * stepMs),
          toMs: Math.max(before?.toMs ?? fromMs, Math.min(toMs, fromMs + (step + 1) * stepMs)),
          scrapeMs: Math.min(before?.scrapeMs ?? stepMs, stepMs / count),
        })
      }
    })
  }
  return [...found.values()]
}
