import { type Context, kind, type SettingsOf, settings, text } from 'ebbtide'
import { ConfigMap, Pod, Service } from 'ebbtide/kinds'
import type { LabelSelector } from 'ebbtide/types/meta/v1'
import { POOL_KINDS } from '../../cluster/pools.ts'
import { BUILT_IN_KINDS } from '../../cluster/workloads.ts'
import { DECLARING_KINDS } from '../../declarations/source.ts'
import { checkPrometheus, cycleSettings, prometheusFields } from '../../settings.ts'

interface Monitor {
  spec?: { selector?: LabelSelector; namespaceSelector?: { any?: boolean; matchNames?: string[] } }
}

const OPERATOR = 'monitoring.coreos.com/v1'
export const PodMonitor = kind<Monitor>()(OPERATOR, 'PodMonitor')
export const ServiceMonitor = kind<Monitor>()(OPERATOR, 'ServiceMonitor').optional()
export const Prometheus = kind<{ spec?: { podMonitorSelector?: LabelSelector } }>()(OPERATOR, 'Prometheus', {
  plural: 'prometheuses',
}).optional()

export const INIT_KINDS = [
  ...DECLARING_KINDS,
  ...BUILT_IN_KINDS,
  ...POOL_KINDS,
  ...([Pod, Service, ConfigMap, PodMonitor, ServiceMonitor, Prometheus] as const),
] as const

const { instance, systemNamespace, poolGroup, saturationMapName, queueingMapName, scaleToZero } = cycleSettings.fields

export const initSettings = settings(
  {
    ...{ instance, systemNamespace, poolGroup, saturationMapName, queueingMapName, scaleToZero },
    ...prometheusFields,
    url: { ...prometheusFields.url, schema: text.optional.pipe(text.httpUrl.optional()) },
  },
  ({ url, ...rest }) => {
    if (url) checkPrometheus({ ...rest, url })
  },
)

export type Surveyor = Pick<
  Context<(typeof INIT_KINDS)[number], Record<never, never>, SettingsOf<typeof initSettings>>,
  'get' | 'list' | 'collect' | 'listMetadata' | 'settings' | 'log' | 'signal'
>
