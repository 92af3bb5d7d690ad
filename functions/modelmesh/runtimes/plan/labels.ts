import { byteOrder } from 'ebbtide'
import type { Config } from '../../api/config.ts'
import type { Runtime } from '../../api/index.ts'

/** What a runtime tells the mesh that it can serve, sorted. The mesh places models by these. */
export function labelsOf({ metadata, spec }: Runtime, { restProxy }: Config): string[] {
  const formats = (spec.supportedModelFormats ?? [])
    .filter(({ autoSelect }) => autoSelect)
    .flatMap(({ name, version }) => [`mt:${name}`, ...(version === undefined ? [] : [`mt:${name}:${version}`])])
  const protocols = (spec.protocolVersions ?? []).flatMap((protocol) =>
    protocol === 'grpc-v2' && restProxy.enabled ? ['pv:grpc-v2', 'pv:v2'] : `pv:${protocol}`,
  )
  return [...new Set([`rt:${metadata.name}`, ...formats, ...protocols])].sort(byteOrder)
}

export function supports(labels: readonly string[], type: string): boolean {
  return type.split('|').every((part) => labels.includes(part))
}

export function isActive({ spec }: Runtime): boolean {
  return spec.multiModel === true && !spec.disabled
}

/** Whether a namespace with this runtime gets `tc-config` and an etcd Secret. */
export function needsSharedObjects({ kind, spec }: Runtime): boolean {
  return kind === 'ServingRuntime' || spec.multiModel === true
}

/** The mesh's table of which labels an instance needs for each model type. */
export function typeConstraints(runtimes: readonly Runtime[], config: Config): string {
  const requirements = runtimes.filter(isActive).flatMap((runtime) => {
    const labels = labelsOf(runtime, config)
    const of = (prefix: string): string[] => labels.filter((label) => label.startsWith(prefix))
    const pairs = of('mt:').flatMap((format) => of('pv:').map((protocol) => [format, protocol]))
    return [...[...of('rt:'), ...of('mt:')].map((label) => [label]), ...pairs]
  })
  const entries = [
    ['_default', { required: ['_no_runtime'] }] as const,
    ...requirements.map((required) => [required.join('|'), { required }] as const),
  ]
  return JSON.stringify(Object.fromEntries(entries.sort(([a], [b]) => byteOrder(a, b))))
}
