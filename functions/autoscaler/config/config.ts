import type { ObjectOf } from 'ebbtide'
import type { ConfigMap } from 'ebbtide/kinds'
import { MODEL_SERVERS } from '../metrics/servers/index.ts'
import type { ModelServer } from '../metrics/servers/server.ts'
import { type Reason, reasons } from '../model/reason.ts'
import { type Declaration, type ModelRef, modelKey } from '../model/variant.ts'
import { lookUp, type MapData, type ParsedMap, type Problem } from './entries.ts'
import { type GpuQuota, quotasAmong } from './limiters.ts'
import { parseServersMap, SERVERS_MAP_NAME } from './model-servers.ts'
import { BUILT_IN_QUEUEING, parseQueueingMap, type Queueing } from './queueing.ts'
import { builtInScaleToZero, parseZeroMap, type ScaleToZero, ZERO_MAP_NAME } from './scale-to-zero.ts'
import { builtInFor, type Configurable, type Installation, type Thresholds, thresholdsParser } from './thresholds.ts'

type Stored = ObjectOf<typeof ConfigMap>

const because = reasons({
  NoThresholds: ({ name, namespaces }: { name: string; namespaces: string[] }) =>
    `no ConfigMap ${name} with a valid entry is in ${namespaces.join(' or ')}`,
})

export interface Config {
  /** The name of a model's policy: the one that its entry names, or else the installation's. */
  policyOf(model: ModelRef): string
  /** The ConfigMap and key that set a field for a model. Nothing when the built-in value holds. */
  originOf(model: ModelRef, field: string): string | undefined
  /** Growth is limited to the GPUs that are free. */
  readonly limitsGpus: boolean
  /** If there are any, they say what is free, and the nodes do not. */
  readonly gpuQuotas: readonly GpuQuota[]
  /** A model's thresholds, with the fields of every policy, or why it has none. */
  thresholds(model: ModelRef): Thresholds | Reason
  queueing(model: ModelRef): Queueing
  scaleToZero(model: ModelRef): ScaleToZero
  /** The model servers that users describe, which win a tie, and then the built-in ones. */
  readonly servers: readonly ModelServer[]
  readonly problems: readonly (Problem & { readonly configMap: Stored })[]
}

export interface ConfigSettings extends Installation {
  readonly systemNamespace: string
  readonly saturationMapName: string
  readonly queueingMapName: string
  readonly scaleToZero: boolean
  readonly limitsGpus?: boolean
}

export function configMapNames({ saturationMapName, queueingMapName }: ConfigSettings): string[] {
  return [saturationMapName, queueingMapName, ZERO_MAP_NAME]
}

/** @param configMaps The global maps and any namespace's own. Each of the three names is resolved by itself. */
export function resolveConfig(
  configMaps: readonly Stored[],
  settings: ConfigSettings,
  policies: readonly Configurable[],
): Config {
  const { systemNamespace, saturationMapName, queueingMapName } = settings
  const problems: (Problem & { configMap: Stored })[] = []
  function byNamespace<Parsed extends { readonly problems: readonly Problem[] }>(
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

  const noZeroMap = builtInScaleToZero(settings.scaleToZero)
  const saturation = byNamespace(saturationMapName, thresholdsParser(policies, settings))
  const queueing = byNamespace(queueingMapName, parseQueueingMap)
  const zero = byNamespace(ZERO_MAP_NAME, (data) => parseZeroMap(data, noZeroMap))
  const described = byNamespace(SERVERS_MAP_NAME, parseServersMap).get(systemNamespace)?.servers ?? []
  const global = saturation.get(systemNamespace)?.base
  const defaultPolicy = queueing.get(systemNamespace)?.hasValidDefault ? 'queueing' : policyChosenBy(global)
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
    policyOf(model) {
      const { policy = 'default' } = find(saturation, model, modelKey(model)) ?? {}
      return policy === 'default' ? defaultPolicy : policy
    },
    originOf: (model, field) =>
      originIn(saturationMapName, saturation, model, field) ?? originIn(queueingMapName, queueing, model, field),
    limitsGpus: Boolean(settings.limitsGpus || global?.enableLimiter),
    gpuQuotas: global?.enableLimiter ? quotasAmong(global.limiters) : [],
    thresholds: (model) =>
      find(saturation, model, modelKey(model)) ??
      because.NoThresholds({ name: saturationMapName, namespaces: [systemNamespace, model.namespace] }),
    queueing: (model) => find<Queueing>(queueing, model, modelKey(model)) ?? BUILT_IN_QUEUEING,
    scaleToZero(model) {
      const { isEnabled, retentionMs } = find(zero, model, model.modelID) ?? noZeroMap
      return { isEnabled: find(saturation, model, modelKey(model))?.scaleToZero.enabled ?? isEnabled, retentionMs }
    },
    servers: [...described, ...MODEL_SERVERS],
    problems,
  }
}

/** A model whose declaring object has its settings takes nothing from the ConfigMaps, apart from the limits on GPUs. */
export function withDeclaredModels(
  config: Config,
  declarations: readonly Pick<Declaration, 'namespace' | 'modelID' | 'model'>[],
  policies: readonly Configurable[],
): Config {
  const specs = new Map(declarations.flatMap((each) => (each.model ? [[modelKey(each), each.model] as const] : [])))
  if (specs.size === 0) return config
  const [direct, indirect] = [builtInFor(policies, { actsDirectly: true }), builtInFor(policies, {})]
  const own = new Map(
    [...specs].map(([key, { policy, settings, isDirect, retentionMs }]) => {
      const thresholds = { ...(isDirect ? direct : indirect), ...settings, policy }
      const scaleToZero = retentionMs ? { isEnabled: true, retentionMs } : builtInScaleToZero(false)
      return [key, { thresholds, scaleToZero, settings }]
    }),
  )
  const ownOf = (model: ModelRef): ReturnType<typeof own.get> => own.get(modelKey(model))
  return {
    ...config,
    policyOf: (model) => ownOf(model)?.thresholds.policy ?? config.policyOf(model),
    originOf(model, field) {
      const settings = ownOf(model)?.settings
      return settings ? (field in settings ? model.modelID : undefined) : config.originOf(model, field)
    },
    thresholds: (model) => ownOf(model)?.thresholds ?? config.thresholds(model),
    queueing: (model) => (ownOf(model) ? BUILT_IN_QUEUEING : config.queueing(model)),
    scaleToZero: (model) => ownOf(model)?.scaleToZero ?? config.scaleToZero(model),
  }
}

/** Maps WVA's `analyzerName` and `analyzers` to a policy. */
function policyChosenBy(global: Thresholds | undefined): string {
  if (global?.analyzers.length || global?.analyzerName === 'saturation') return 'token'
  return global?.analyzerName === 'queueing-model' ? 'queueing' : 'percentage'
}
