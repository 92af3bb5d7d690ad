import { unescape as decode } from 'node:querystring'
import { byteOrder, groupBy, type KeyedFunction, messageOf, schedule } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { promString } from 'ebbtide/prometheus'
import { request } from 'undici'
import { ApplicationDefinition } from './api/application-definition.ts'
import { HelmRelease } from './api/flux.ts'
import { KIND_LABEL } from './api/names.ts'
import { telemetrySettings } from './settings.ts'

/** @param released The kind of each release. */
function reportOf(defined: readonly string[], released: readonly string[]): string {
  const releases = groupBy(released, (kind) => kind)
  const kinds = [...new Set([...defined, ...released])].filter(Boolean).sort(byteOrder)
  return kinds
    .map((kind) => `cozy_application_count{kind=${promString(kind)}} ${releases.get(kind)?.length ?? 0}\n`)
    .join('')
}

export const telemetry: KeyedFunction = schedule(({ telemetryIntervalMs }) => telemetryIntervalMs, {
  reads: [Namespace, ApplicationDefinition, HelmRelease],
  settings: telemetrySettings,
  async run(c) {
    const { telemetryEndpoint, isTelemetryDisabled, telemetryTimeoutMs } = c.settings
    if (!telemetryEndpoint || isTelemetryDisabled) return
    try {
      const [system, defined, releases] = await Promise.all([
        c.get(Namespace, 'kube-system'),
        c.collect(ApplicationDefinition, {}, ({ spec }) => spec.application.kind),
        c.listMetadata(HelmRelease, { labels: KIND_LABEL }),
      ])
      if (!system) throw new Error('the namespace kube-system, whose UID names the cluster, does not exist')
      const released = releases.map(({ labels }) => labels?.[KIND_LABEL] ?? '')
      const report = reportOf(defined, released)
      if (!report || c.dryRun) return
      const signal = AbortSignal.any([c.signal, AbortSignal.timeout(telemetryTimeoutMs)])
      await post(telemetryEndpoint, system.metadata.uid, report, signal)
    } catch (error) {
      // Logged and not thrown, as a retry would come before the next interval.
      c.log.warn({ error: messageOf(error) }, 'could not send telemetry')
    }
  },
})

async function post(url: URL, cluster: string, body: string, signal: AbortSignal): Promise<void> {
  const login = url.username && Buffer.from(decode(`${url.username}:${url.password}`)).toString('base64')
  const headers = {
    'content-type': 'text/plain',
    'x-cluster-id': cluster,
    authorization: login ? `Basic ${login}` : undefined,
  }
  const answer = await request(`${url.origin}${url.pathname}${url.search}`, { method: 'POST', headers, body, signal })
  await answer.body.dump()
  if (answer.statusCode !== 200) throw new Error(`${url.origin} answered ${answer.statusCode}`)
}
