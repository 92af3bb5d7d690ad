import { messageOf } from 'ebbtide'
import { type Prometheus, PrometheusError, prometheus } from 'ebbtide/prometheus'
import type { PrometheusSettings } from '../settings.ts'

/** These choose a tenant, and prove nothing. Any other header may hold a credential. */
const TENANT_HEADERS = ['x-scope-orgid', 'thanos-tenant']

const WITHHELD = 'No credential is sent to an http:// URL unless PROMETHEUS_ALLOW_HTTP is true'

/** A client for Prometheus. WVA's chart always gives a ServiceAccount's token, which must not cross a network in clear. */
export function connect(settings: PrometheusSettings, signal?: AbortSignal): Prometheus {
  const { url, allowHttp, token, tokenFile, headers = {} } = settings
  const harmless = Object.entries(headers).filter(([name]) => TENANT_HEADERS.includes(name))
  const hasCredentials =
    token || tokenFile || url.username || url.password || harmless.length < Object.keys(headers).length
  if (url.protocol === 'https:' || allowHttp || !hasCredentials) return prometheus({ ...settings, signal })

  const bare = Object.assign(new URL(url), { username: '', password: '' })
  const without = { url: bare, token: undefined, tokenFile: undefined, headers: Object.fromEntries(harmless) }
  const client = prometheus({ ...settings, ...without, signal })
  const explain = (error: unknown): never => {
    throw error instanceof PrometheusError ? new PrometheusError(`${messageOf(error)}. ${WITHHELD}`) : error
  }
  return {
    query: (promql) => client.query(promql).catch(explain),
    queryRange: (promql, range) => client.queryRange(promql, range).catch(explain),
    close: client.close,
  }
}
