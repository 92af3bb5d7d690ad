import { resolveConfig } from '../../../functions/autoscaler/config/config.ts'
import { decideCycle } from '../../../functions/autoscaler/cycle/decide.ts'
import { MODEL_SERVERS } from '../../../functions/autoscaler/metrics/servers/index.ts'
import { recognise } from '../../../functions/autoscaler/metrics/servers/recognise.ts'
import { setupReader } from '../../../functions/autoscaler/metrics/servers/setup.ts'
import { POLICIES } from '../../../functions/autoscaler/policies/index.ts'

export const NAMES = { systemNamespace: 'system', saturationMapName: 'thresholds', queueingMapName: 'queueing' }
/** The lines of the `default` entry that choose each policy. */
export const CHOICES = {
  percentage: '',
  token: 'analyzerName: saturation',
  queueing: 'analyzerName: queueing-model',
  forecast: 'policy: forecast\nscaleDownDelay: 0s',
}
export const PERIOD_MS = 30_000
export const WINDOW_MS = 60_000

export const configMap = (name, data, namespace = 'system') => ({ metadata: { namespace, name }, data })
export const configFrom = (configMaps, settings = {}) =>
  resolveConfig(configMaps, { ...NAMES, scaleToZero: false, ...settings }, POLICIES)

/** `entries` are further keys of the thresholds ConfigMap. */
export function configFor(policy, { limiter = false, zero = false, more = '', entries = {} } = {}) {
  const data = { default: `${CHOICES[policy]}\nenableLimiter: ${limiter}\n${more}`, ...entries }
  return configFrom([configMap('thresholds', data)], { scaleToZero: zero })
}

/** The server that a Pod with these containers runs. `target` has more fields of the workload. */
export function serverIn(containers, { file, servers = MODEL_SERVERS, ...target } = {}) {
  const whole = { accelerator: 'unresolved', template: { spec: { containers } }, ...target }
  return setupReader(servers)(whole, recognise(whole, servers), file)
}

const VLLM = serverIn([{ args: ['--max-num-seqs=256', '--max-num-batched-tokens=8192'], image: 'vllm' }])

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
  server = VLLM,
  ...rest
}) {
  const current = rest.current ?? loads.length
  const hardware = {
    namespace: 'ns',
    resource: 'nvidia.com/gpu',
    accelerator: 'H100',
    gpus: 1,
    template: {},
    revision: 'first',
  }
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
    server,
    target: { ...target, ...hardware, ...rest },
  }
}

/** Each variant has one pod for each of its loads. A number is a KV share with no queue. */
export function snapshotOf(given, { warnings = [], model = {}, ...rest } = {}) {
  const pods = given.flatMap(({ name, workload = name, loads, modelID = 'm', server = VLLM }) =>
    loads.map((load, index) => ({
      ...{ namespace: 'ns', pod: `${name}-${index}`, workload, modelID, server: server.name },
      ...(typeof load === 'number' ? { kv: load, queue: 0 } : load),
    })),
  )
  return {
    variants: given.map(variantFrom),
    config: rest.config ?? configFor('percentage'),
    readings: { pods, models: new Map(given.map(({ modelID = 'm' }) => [`ns/${modelID}`, model])), warnings },
    workloads: new Map(pods.map(({ pod, workload }) => [`ns/${pod}`, `ns/Deployment/${workload}`])),
    ...{ memory: {}, now: 0, periodMs: PERIOD_MS, windowMs: WINDOW_MS, ...rest },
  }
}

/** The outcomes by variant name, with their reasons in words as `why` and `gap`; and `memory`. */
export function decide(given, rest) {
  const { outcomes, memory } = decideCycle(snapshotOf(given, rest))
  const inWords = ({ reason, gap, ...outcome }) => ({ ...outcome, why: reason.describe(), gap: gap?.describe() })
  return { ...Object.fromEntries([...outcomes].map(([name, outcome]) => [name, inWords(outcome)])), memory }
}

/** The free GPUs of each product. */
export const gpus = (free) => ({
  pools: Object.entries(free).map(([product, gpus]) => ({
    resource: 'nvidia.com/gpu',
    products: [product],
    gpus,
    held: 0,
  })),
  placed: new Map(),
})
