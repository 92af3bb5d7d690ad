import { formatDuration } from 'ebbtide'
import { type Prometheus, promDuration } from 'ebbtide/prometheus'
import { allOf, PerReplica } from '../../metrics/promql.ts'
import { type ModelServer, seriesOf } from '../../metrics/servers/server.ts'
import type { Tick } from '../../model/memory.ts'
import type { Finding } from './finding.ts'

/** With fewer scrapes than about three in a window, one that is late leaves too few for a rate. */
const FEWEST_SCRAPES = 2.75
const ADVISED_SCRAPES = 4
const LOOKBACK_MS = 5 * 60_000
/** Beyond one scrape interval, for remote writes and for clocks that differ. */
const LONGEST_LAG_MS = 20_000

/** Measures how often the model servers are scraped, and how old the newest scrape is that a query sees. */
export async function checkScrapes(
  prometheus: Pick<Prometheus, 'query'>,
  servers: readonly ModelServer[],
  namespace: string | undefined,
  { now, windowMs }: Tick,
): Promise<Finding[]> {
  if (servers.length === 0) return []
  const scraped = allOf(
    ...servers.map((server) => {
      const names = server.metrics.running
        .slice(0, 1)
        .map(seriesOf)
        .map(({ name, labels }) => ({ name, labels }))
      return new PerReplica(server, namespace).raw(names, (series) => `timestamp(${series})`)
    }),
  )
  const times = `(${scraped})[${promDuration(Math.max(LOOKBACK_MS, 2 * windowMs))}:${promDuration(Math.max(250, Math.round(windowMs / 8)))}]`
  const interval = `quantile(0.5,(max_over_time(${times})-min_over_time(${times}))/changes(${times})>0)`
  const [intervalMs = Number.NaN, newest = Number.NaN] = await Promise.all(
    [interval, `max(${scraped})`].map(
      async (query) => 1000 * ((await prometheus.query(query)).series[0]?.value ?? Number.NaN),
    ),
  )
  const shown = (ms: number): string => formatDuration(1000 * Math.round(ms / 1000))
  const about = { check: 'prometheus', subject: 'Prometheus' } as const
  return [
    windowMs < FEWEST_SCRAPES * intervalMs && {
      ...about,
      problem: `it scrapes the model servers every ${shown(intervalMs)}, and SATURATION_WINDOW is ${formatDuration(windowMs)}, so rates come and go`,
      fix: `Scrape ${ADVISED_SCRAPES} times in a window, or set SATURATION_WINDOW to ${shown(ADVISED_SCRAPES * intervalMs)}`,
    },
    now - newest > intervalMs + LONGEST_LAG_MS && {
      ...about,
      problem: `its newest scrape of a model server is ${shown(now - newest)} old, so each reaction is that late`,
      fix: "Lower the server's query delay, such as -search.latencyOffset, or check its remote writes and this machine's clock",
    },
  ].filter((finding) => finding !== false)
}
