import { X509Certificate } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createSecureContext } from 'node:tls'
import { matchesSelector, messageOf, positiveDuration, type SettingsOf, settings, text } from 'ebbtide'
import type { PrometheusOptions } from 'ebbtide/prometheus'
import { z } from 'zod'

/** Which variants this installation handles. */
export const scopeSettings = settings({
  instance: { name: 'CONTROLLER_INSTANCE', schema: text.optional },
})

export const DEFAULT_NAMESPACE = 'workload-variant-autoscaler-system'

export const systemSettings = settings({
  systemNamespace: {
    name: 'POD_NAMESPACE',
    flag: 'namespace',
    schema: z.string(),
    default: DEFAULT_NAMESPACE,
  },
})

const nodeSelector = {
  name: 'WVA_NODE_SELECTOR',
  schema: text.optional.refine(isSelector, 'expected a label selector such as pool=gpu,zone in (a,b)'),
  help: 'only the GPUs of nodes with these labels count',
}

const POOL_GROUPS = ['inference.networking.x-k8s.io', 'inference.networking.k8s.io'] as const
const poolGroup = {
  name: 'POOL_GROUP',
  schema: z.enum(POOL_GROUPS, `expected ${POOL_GROUPS.join(' or ')}`),
  default: POOL_GROUPS[0],
  help: 'the InferencePool API group that wins when pools of both match',
}

export const LONGEST_POLLING_MS = 60_000

export const wakeSettings = settings(
  {
    ...scopeSettings.fields,
    nodeSelector,
    poolGroup,
    concurrency: {
      name: 'SCALE_FROM_ZERO_ENGINE_MAX_CONCURRENCY',
      schema: text.integer.refine((count) => count > 0, 'expected a number above 0'),
      default: '10',
      help: 'variants being scaled from zero at once',
    },
    policy: {
      name: 'SCALE_FROM_ZERO_POLICY',
      schema: z.enum(['cheapest', 'all'], 'expected cheapest or all'),
      default: 'cheapest',
      help: "which of a model's variants at zero to start: cheapest (for each role) or all",
    },
    pollMs: {
      name: 'SCALE_FROM_ZERO_POLL_INTERVAL',
      schema: positiveDuration,
      default: '100ms',
      help: 'the time between two looks at an endpoint picker',
    },
    refreshMs: {
      name: 'SCALE_FROM_ZERO_REFRESH_INTERVAL',
      schema: positiveDuration.refine((ms) => ms <= LONGEST_POLLING_MS, 'expected at most 1m'),
      default: '15s',
      help: 'how long to poll before finding variants at zero and endpoint pickers afresh',
    },
    pickerTokenFile: {
      name: 'EPP_METRICS_TOKEN_PATH',
      schema: z.string(),
      default: '/var/run/secrets/epp-metrics/token',
      help: "a file with the token for endpoint pickers' metrics, if they need one",
    },
    pickerCaFile: {
      name: 'EPP_METRICS_CA_CERT_PATH',
      schema: text.optional,
      help: "a CA file for endpoint pickers that serve metrics over TLS; it replaces the system's roots",
    },
    pickerServerName: {
      name: 'EPP_METRICS_SERVER_NAME',
      schema: text.optional,
      help: 'the name to verify in their certificates, in place of SERVICE.NAMESPACE.svc',
    },
    pickerCertFile: { name: 'EPP_METRICS_CLIENT_CERT_PATH', schema: text.optional, help: 'a certificate to show them' },
    pickerKeyFile: { name: 'EPP_METRICS_CLIENT_KEY_PATH', schema: text.optional, help: 'its key' },
    pickerSkipsVerify: {
      name: 'EPP_METRICS_TLS_INSECURE_SKIP_VERIFY',
      schema: text.boolean,
      default: 'false',
      help: 'check no certificate of theirs, and show none',
    },
  },
  ({ pickerCaFile: caFile, pickerCertFile: certFile, pickerKeyFile: keyFile, pickerSkipsVerify }) => {
    if (pickerSkipsVerify) return
    if (!certFile !== !keyFile)
      throw new Error('set both EPP_METRICS_CLIENT_CERT_PATH and EPP_METRICS_CLIENT_KEY_PATH, or neither')
    checkTlsFiles('EPP_METRICS', { caFile, certFile, keyFile })
  },
)

export type WakeSettings = SettingsOf<typeof wakeSettings>

export const cycleSettings = settings(
  {
    ...scopeSettings.fields,
    ...systemSettings.fields,
    nodeSelector,
    poolGroup,
    intervalMs: {
      name: 'GLOBAL_OPT_INTERVAL',
      schema: positiveDuration,
      default: '30s',
      help: 'the time between evaluations',
    },
    windowMs: {
      name: 'SATURATION_WINDOW',
      schema: positiveDuration,
      default: '1m',
      help: 'a replica is judged by its peak over this time; at least two scrape intervals',
    },
    saturationMapName: {
      name: 'SATURATION_CONFIG_MAP_NAME',
      schema: z.string(),
      default: 'wva-saturation-scaling-config',
      help: 'the ConfigMap of thresholds',
    },
    queueingMapName: {
      name: 'QUEUEING_MODEL_CONFIG_MAP_NAME',
      schema: z.string(),
      default: 'wva-queueing-model-config',
      help: 'the ConfigMap of latency targets',
    },
    scaleToZero: {
      name: 'WVA_SCALE_TO_ZERO',
      // WVA reads 1 and yes as false. Refusing them is safer than taking a model away.
      schema: z.stringbool({ truthy: ['true'], falsy: ['false', 'f', '0', 'no'], error: 'expected true or false' }),
      default: 'false',
      help: 'scale idle models to zero, unless their ConfigMap says otherwise',
    },
    actsDirectly: {
      name: 'DIRECT_ACTUATION',
      schema: text.boolean,
      default: 'false',
      help: "write each VariantAutoscaling's decision to its target's scale, unless an HPA drives that",
    },
    logsInventory: {
      name: 'WVA_LIMITED_MODE',
      schema: text.boolean,
      default: 'false',
      help: 'log the GPU inventory each cycle; enableLimiter is what limits',
    },
    url: { name: 'PROMETHEUS_BASE_URL', schema: text.httpUrl, help: 'the https:// URL of Prometheus' },
    allowHttp: { name: 'PROMETHEUS_ALLOW_HTTP', schema: text.boolean, default: 'false', help: 'permit an http:// URL' },
    token: { name: 'PROMETHEUS_BEARER_TOKEN', schema: text.optional, secret: true, help: 'a token for Prometheus' },
    tokenFile: {
      name: 'PROMETHEUS_TOKEN_PATH',
      schema: text.optional,
      help: 'a file with a bearer token for Prometheus, read at each use',
    },
    caFile: {
      name: 'PROMETHEUS_CA_CERT_PATH',
      schema: text.optional,
      help: "a CA file that replaces the system's roots",
    },
    serverName: {
      name: 'PROMETHEUS_SERVER_NAME',
      schema: text.optional,
      help: 'the name to verify in its certificate',
    },
    certFile: { name: 'PROMETHEUS_CLIENT_CERT_PATH', schema: text.optional, help: 'a certificate for mutual TLS' },
    keyFile: { name: 'PROMETHEUS_CLIENT_KEY_PATH', schema: text.optional, help: 'its key' },
    insecureSkipVerify: {
      name: 'PROMETHEUS_TLS_INSECURE_SKIP_VERIFY',
      schema: text.boolean,
      default: 'false',
      help: 'check no certificate, and show none',
    },
    timeoutMs: {
      name: 'PROMETHEUS_QUERY_TIMEOUT',
      schema: positiveDuration,
      default: '10s',
      help: 'limit on one query, retries included',
    },
  },
  checkPrometheus,
)

export type CycleSettings = SettingsOf<typeof cycleSettings>

function isSelector(selector: string | undefined): boolean {
  try {
    matchesSelector(selector ?? '', {})
    return true
  } catch {
    return false
  }
}

function checkPrometheus(options: PrometheusOptions & { readonly allowHttp: boolean }): void {
  const { url, allowHttp, token, tokenFile, insecureSkipVerify } = options
  if (url.protocol !== 'https:' && !allowHttp) {
    throw new Error('PROMETHEUS_BASE_URL must start with https://, unless PROMETHEUS_ALLOW_HTTP is true')
  }
  if (tokenFile && !token) expectFile('PROMETHEUS_TOKEN_PATH', 'a readable file', () => readFileSync(tokenFile))
  if (!insecureSkipVerify) checkTlsFiles('PROMETHEUS', options)
}

function checkTlsFiles(
  prefix: string,
  { caFile, certFile, keyFile }: Pick<PrometheusOptions, 'caFile' | 'certFile' | 'keyFile'>,
): void {
  if (caFile)
    expectFile(`${prefix}_CA_CERT_PATH`, 'a file of PEM certificates', () => new X509Certificate(readFileSync(caFile)))
  if (certFile)
    expectFile(`${prefix}_CLIENT_CERT_PATH`, 'a PEM certificate', () => new X509Certificate(readFileSync(certFile)))
  if (keyFile) {
    const cert = certFile && readFileSync(certFile)
    expectFile(`${prefix}_CLIENT_KEY_PATH`, "the client certificate's PEM key", () =>
      createSecureContext({ cert, key: readFileSync(keyFile) }),
    )
  }
}

function expectFile(name: string, accepted: string, open: () => unknown): void {
  try {
    open()
  } catch (error) {
    throw new Error(`${name} must name ${accepted}: ${messageOf(error)}`)
  }
}
