import type { ObjectOf } from 'ebbtide'
import type { ConfigMap } from 'ebbtide/kinds'
import type { Problem } from './entries.ts'
import { parseSaturationMap, type Saturation, saturationFor } from './saturation.ts'

type Stored = ObjectOf<typeof ConfigMap>

export interface Config {
  /** A model's thresholds, or why it has none. */
  saturation(model: { readonly namespace: string; readonly modelID: string }): Saturation | string
  readonly problems: readonly (Problem & { readonly configMap: Stored })[]
}

export interface ConfigNames {
  readonly systemNamespace: string
  readonly saturationMapName: string
}

/** @param configMaps The global map and any namespace's own. */
export function resolveConfig(
  configMaps: readonly Stored[],
  { systemNamespace, saturationMapName }: ConfigNames,
): Config {
  const parsed = configMaps.map((configMap) => ({ configMap, map: parseSaturationMap(configMap.data) }))
  const byNamespace = new Map(parsed.map(({ configMap, map }) => [configMap.metadata.namespace, map]))
  const global = byNamespace.get(systemNamespace)
  const otherAnalyzer =
    global && (global.base.analyzers.length > 0 || ['saturation', 'queueing-model'].includes(global.base.analyzerName))
  return {
    saturation(model) {
      if (otherAnalyzer)
        return `${saturationMapName} selects the token or queueing analyzer, and only the percentage analyzer exists`
      const found = saturationFor(model, byNamespace.get(model.namespace), global)
      return (
        found ?? `no ConfigMap ${saturationMapName} with a valid entry is in ${systemNamespace} or ${model.namespace}`
      )
    },
    problems: parsed.flatMap(({ configMap, map }) => map.problems.map((problem) => ({ ...problem, configMap }))),
  }
}
