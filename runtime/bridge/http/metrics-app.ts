import type { Hono } from 'hono'
import { Registry } from 'prom-client'
import { createApp, type NodeEnv } from '../../http/app.ts'
import { bearerToken } from '../../http/callers.ts'
import { refusalLog } from '../../http/refusal-log.ts'
import type { VerifyToken } from '../../http/tokens.ts'
import { GAUGES_PATH } from '../../protocol/names.ts'
import type { Leadership } from '../leader/leadership.ts'
import { gaugesPlace, type ManagerOptions } from '../leader/manager.ts'
import { loadGauges } from '../metrics/gauge-saver.ts'
import { type BridgeMetrics, gaugeRegistry } from '../metrics/registry.ts'
import { SeriesStore } from '../metrics/series.ts'

const TEXT = { 'content-type': Registry.PROMETHEUS_CONTENT_TYPE }

/**
 * `/metrics` has this replica's own metrics, and on the leader the set's gauges too. `GAUGES_PATH` has only those
 * gauges, on any replica, so that a scrape through the Service never misses them.
 */
export function metricsApp(
  options: ManagerOptions,
  leadership: Leadership,
  { registry }: BridgeMetrics,
  verify: VerifyToken | undefined,
): Hono<NodeEnv> {
  const { description, kube, clock, log } = options
  const logged = refusalLog(log, clock)
  const authorize = (authorization: string | undefined): Promise<unknown> =>
    logged('/metrics', () => verify?.(bearerToken(authorization)))
  const textOf = (series: SeriesStore | undefined): Promise<string> =>
    gaugeRegistry(description.metrics, series).metrics()
  const saved = async (signal: AbortSignal): Promise<SeriesStore> => {
    const series = new SeriesStore()
    if (!description.metrics.some(({ type }) => type === 'gauge')) return series
    const functionNames = description.functions.map(({ name }) => name)
    series.restore(await loadGauges(kube.until(signal), gaugesPlace(options)), functionNames)
    return series
  }
  /** A new leader has the gauges from the moment that it leads, though it is still reading them. */
  const own = async (signal: AbortSignal): Promise<SeriesStore | undefined> =>
    leadership.gauges ?? (leadership.manager ? saved(signal).catch(() => undefined) : leadership.lastGauges)
  return createApp(log)
    .get('/metrics', async (c) => {
      await authorize(c.req.header('authorization'))
      const gauges = c.req.query('gauges') === 'false' ? '' : await textOf(await own(c.req.raw.signal))
      return c.body(gauges + (await registry.metrics()), 200, TEXT)
    })
    .get(GAUGES_PATH, async (c) => {
      await authorize(c.req.header('authorization'))
      const { gauges } = leadership
      if (gauges) return c.body(await textOf(gauges), 200, TEXT)
      // The scraper then connects afresh, until it stays with the leader, whose gauges are newer and cost no read.
      if (c.env.incoming.httpVersionMajor === 1) c.header('connection', 'close')
      return c.body(await textOf(await saved(c.req.raw.signal)), 200, TEXT)
    })
}
