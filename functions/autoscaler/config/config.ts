import type { ObjectOf } from 'ebbtide'
import type { ConfigMap } from 'ebbtide/kinds'
import { lookUp, type MapData, type ModelRef, modelKey, type ParsedMap, type Problem } from './entries.ts'
import { BUILT_IN_QUEUEING, parseQueueingMap, type Queueing } from './queueing.ts'
import { parseSaturationMap, type Saturation } from './saturation.ts'
import { builtInZeroPolicy, parseZeroMap, ZERO_MAP_NAME, type ZeroPolicy } from './zero.ts'

type Stored = ObjectOf<typeof ConfigMap>

export type Mode = 'percentage' | 'token' | 'queueing' | 'forecast'

export interface Config {
  /** That of every model that has not chosen `forecast`. */
  readonly mode: Mode
  modeFor(model: ModelRef): Mode
  /** The ConfigMap and key that set a field for a model. Nothing when the built-in value holds. */
  originOf(model: ModelRef, field: string): string | undefined
  /** Growth is limited to the GPUs that are free. */
  readonly limitsGpus: boolean
  /** A model's thresholds, or why it has none. */
  saturation(model: ModelRef): Saturation | string
  queueing(model: ModelRef): Queueing
  zero(model: ModelRef): ZeroPolicy
  readonly problems: readonly (Problem & { readonly configMap: Stored })[]
}

export interface ConfigSettings {
  readonly systemNamespace: string
  readonly saturationMapName: string
  readonly queueingMapName: string
  readonly scaleToZero: boolean
  readonly actsDirectly?: boolean
}

export function configMapNames({ saturationMapName, queueingMapName }: ConfigSettings): string[] {
  return [saturationMapName, queueingMapName, ZERO_MAP_NAME]
}

/** @param configMaps The global maps and any namespace's own. Each of the three names is resolved by itself. */
export function resolveConfig(configMaps: readonly Stored[], settings: ConfigSettings): Config {
  const { systemNamespace, saturationMapName, queueingMapName } = settings
  const problems: (Problem & { configMap: Stored })[] = []
  function byNamespace<Parsed extends ParsedMap<unknown>>(
    name: string,
    parse: (data: MapData) => Parsed,
  ): Map<string, Parsed> {
    const maps = new Map<string, Parsed>()
    for (const configMap of configMaps.filter(({ metadata }) => metadata.name === name)) {
      const map = parse(configMap.data)
      maps.set(configMap.metadata.namespace, map)
      for (const problem of map.problems) problems.push({ ...problem, configMap })
    }
    return maps
  }
  const find = <Values>(maps: Map<string, ParsedMap<Values>>, model: ModelRef, key: string): Values | undefined =>
    lookUp(key, maps.get(model.namespace), maps.get(systemNamespace))

  const noZeroMap = builtInZeroPolicy(settings.scaleToZero)
  const saturation = byNamespace(saturationMapName, (data) => parseSaturationMap(data, settings.actsDirectly))
  const queueing = byNamespace(queueingMapName, parseQueueingMap)
  const zero = byNamespace(ZERO_MAP_NAME, (data) => parseZeroMap(data, noZeroMap))
  const global = saturation.get(systemNamespace)?.base
  const mode = queueing.get(systemNamespace)?.hasValidDefault ? 'queueing' : modeOf(global)
  function originIn(
    name: string,
    maps: Map<string, ParsedMap<unknown>>,
    model: ModelRef,
    field: string,
  ): string | undefined {
    const namespace = maps.get(model.namespace)?.hasValidEntry ? model.namespace : systemNamespace
    const entry = [modelKey(model), 'default']
      .map((key) => maps.get(namespace)?.entries.get(key))
      .find((each) => each && Reflect.get(each.given, field) !== undefined)
    return entry && `${namespace}/${name}, key ${entry.key}`
  }
  return {
    mode,
    modeFor: (model) => (find(saturation, model, modelKey(model))?.policy === 'forecast' ? 'forecast' : mode),
    originOf: (model, field) =>
      originIn(saturationMapName, saturation, model, field) ?? originIn(queueingMapName, queueing, model, field),
    limitsGpus: global?.enableLimiter ?? false,
    saturation: (model) =>
      find(saturation, model, modelKey(model)) ??
      `no ConfigMap ${saturationMapName} with a valid entry is in ${systemNamespace} or ${model.namespace}`,
    queueing: (model) => find<Queueing>(queueing, model, modelKey(model)) ?? BUILT_IN_QUEUEING,
    zero: (model) => find(zero, model, model.modelID) ?? noZeroMap,
    problems,
  }
}

function modeOf(global: Saturation | undefined): Mode {
  if (global?.analyzers.length || global?.analyzerName === 'saturation') return 'token'
  return global?.analyzerName === 'queueing-model' ? 'queueing' : 'percentage'
}
