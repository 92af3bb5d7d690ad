import { resolveConfig } from '../../functions/autoscaler/config/config.ts'
import { decideCycle } from '../../functions/autoscaler/decide/cycle.ts'
import { emptyMemory } from '../../functions/autoscaler/decide/memory.ts'
import { engineOf } from '../../functions/autoscaler/facts/engine.ts'

export const NAMES = { systemNamespace: 'system', saturationMapName: 'thresholds', queueingMapName: 'queueing' }
export const MODES = {
  percentage: '',
  token: 'analyzerName: saturation',
  queueing: 'analyzerName: queueing-model',
  forecast: 'policy: forecast\nscaleDownDelay: 0s',
}
export const PERIOD_MS = 30_000

export function configFor(mode, { limiter = false, zero = false, more = '' } = {}) {
  const data = { default: `${MODES[mode]}\nenableLimiter: ${limiter}\n${more}` }
  return resolveConfig([{ metadata: { namespace: 'system', name: 'thresholds' }, data }], {
    ...NAMES,
    scaleToZero: zero,
  })
}

/** `{ name, loads, ...overrides }`, where an override is a field of the variant or of its target. */
export function variantFrom({
  name,
  loads = [],
  modelID = 'm',
  cost = 10,
  decided,
  isMeasured = true,
  isShortOfGpus = false,
  min = 1,
  max = 9,
  ...rest
}) {
  const current = rest.current ?? loads.length
  const hardware = { accelerator: 'H100', gpus: 1, engine: engineOf([]), revision: 'first' }
  const target = {
    kind: 'Deployment',
    name: rest.workload ?? name,
    specReplicas: current,
    current,
    pending: 0,
    role: 'both',
  }
  return {
    id: name,
    namespace: 'ns',
    name,
    modelID,
    cost,
    decided,
    isMeasured,
    isShortOfGpus,
    min,
    max,
    target: { ...target, ...hardware, ...rest },
  }
}

/** Each variant has one pod for each of its loads. A number is a KV share with no queue. */
export function snapshotOf(given, { warnings = [], model = {}, ...rest } = {}) {
  const pods = given.flatMap(({ name, workload = name, loads, modelID = 'm' }) =>
    loads.map((load, index) => ({
      ...{ namespace: 'ns', pod: `${name}-${index}`, workload, modelID },
      ...(typeof load === 'number' ? { kv: load, queue: 0 } : load),
    })),
  )
  return {
    variants: given.map(variantFrom),
    config: rest.config ?? configFor('percentage'),
    readings: { pods, models: new Map(given.map(({ modelID = 'm' }) => [`ns/${modelID}`, model])), warnings },
    workloads: new Map(pods.map(({ pod, workload }) => [`ns/${pod}`, `ns/Deployment/${workload}`])),
    ...{ memory: emptyMemory(), now: 0, periodMs: PERIOD_MS, ...rest },
  }
}

/** The verdicts by variant name, and `memory`. */
export function decide(given, rest) {
  const { verdicts, memory } = decideCycle(snapshotOf(given, rest))
  return { ...Object.fromEntries(verdicts), memory }
}

export const gpus = (pools, held = []) => ({ pools: new Map(Object.entries(pools)), held })
