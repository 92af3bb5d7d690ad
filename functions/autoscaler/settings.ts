import { X509Certificate } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createSecureContext } from 'node:tls'
import {
  duration,
  type Kind,
  type KubeObject,
  kind,
  matchesSelector,
  messageOf,
  positiveDuration,
  type SettingsOf,
  settings,
  text,
} from 'ebbtide'
import type { PrometheusOptions } from 'ebbtide/prometheus'
import { z } from 'zod'
import { isCronExpression } from './model/timing.ts'
import { isTimeZone } from './model/week.ts'

const list = text.optional.transform((given) => [...new Set(given?.split(/[\s,]+/).filter(Boolean))])

const HEADER = /^([\w-]+)\s*[:=]\s*([\t\x20-\x7e]*)$/

/** A comma ends a header only where the name of another follows. */
const headers = text.optional
  .transform((given) => given?.split(/\n|,(?=\s*[\w-]+\s*[:=])/).flatMap((line) => line.trim() || []) ?? [])
  .refine((lines) => lines.every((line) => HEADER.test(line)), 'expected NAME=VALUE, with commas between several')
  .transform((lines) => {
    const pairs = lines
      .map((line) => HEADER.exec(line) ?? [])
      .map(([, name = '', value = '']) => [name.toLowerCase(), value] as const)
    return Object.fromEntries(pairs)
  })

/**
 * A kind that `SCALE_TARGET_KINDS` lists. Its names are known only at run time, so the type has placeholders for them.
 */
export type ListedKind = ReturnType<typeof listedKind>

function listedKind(apiVersion: string, name: string, plural: string | undefined): Kind<Listed, unknown, 'listed'> {
  return kind()(apiVersion, name, { plural }).optional() as unknown as Kind<Listed, unknown, 'listed'>
}

type Listed = KubeObject & { kind: 'Listed'; metadata: { namespace: string }; spec?: { replicas?: number } }

const LISTED_KIND = /^([a-z0-9][-a-z0-9.]*[a-z0-9]\/[a-z][a-z0-9]*)\/([A-Z][A-Za-z0-9]*)(?::([a-z][a-z0-9]*))?$/

/** Which variants this installation handles. */
export const scopeSettings = settings({
  instance: { name: 'CONTROLLER_INSTANCE', schema: text.optional },
  listedKinds: {
    name: 'SCALE_TARGET_KINDS',
    schema: list
      .refine(
        (items) => items.every((item) => LISTED_KIND.test(item)),
        'expected GROUP/VERSION/Kind or GROUP/VERSION/Kind:plural, such as argoproj.io/v1alpha1/Rollout',
      )
      .transform((items) =>
        items.map((item) => {
          const [, apiVersion = '', name = '', plural] = LISTED_KIND.exec(item) ?? []
          return listedKind(apiVersion, name, plural)
        }),
      ),
    help: 'other kinds with a scale subresource that variants may name, as GROUP/VERSION/Kind',
  },
})

export type ScopeSettings = SettingsOf<typeof scopeSettings>

export const DEFAULT_NAMESPACE = 'workload-variant-autoscaler-system'

export const systemSettings = settings({
  systemNamespace: {
    name: 'POD_NAMESPACE',
    flag: 'namespace',
    schema: z.string(),
    default: DEFAULT_NAMESPACE,
  },
})

export const modelSettings = settings({ ...scopeSettings.fields, ...systemSettings.fields })

const nodeSelector = {
  name: 'WVA_NODE_SELECTOR',
  schema: text.optional.refine(isSelector, 'expected a label selector such as pool=gpu,zone in (a,b)'),
  help: 'only the GPUs of nodes with these labels count',
}

const limitsGpus = {
  name: 'LIMIT_TO_FREE_GPUS',
  schema: text.boolean,
  default: 'false',
  help: "grow only into the nodes' free GPUs, shared by priority; leave it off if nodes are added on demand",
}

const saturationMapName = {
  name: 'SATURATION_CONFIG_MAP_NAME',
  schema: z.string(),
  default: 'wva-saturation-scaling-config',
  help: 'the ConfigMap of thresholds',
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
    ...systemSettings.fields,
    nodeSelector,
    poolGroup,
    saturationMapName,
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
    trustedPickers: {
      name: 'EPP_METRICS_TRUSTED_PICKERS',
      schema: list.refine(
        (items) => items.every((item) => /^(\*|[a-z0-9-]+(\/([a-z0-9-]+|\*))?)$/.test(item)),
        'expected NAMESPACE or NAMESPACE/SERVICE, with commas between several, or *',
      ),
      help: "the pickers that are sent the token, besides those in the autoscaler's namespace: NAMESPACE[/SERVICE]",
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

export const alertSettings = settings({
  spacingMs: {
    name: 'ALERT_MIN_INTERVAL',
    // A request is held for this long, and must be answered within the route's timeout.
    schema: positiveDuration.refine((ms) => ms <= 20_000, 'expected at most 20s'),
    default: '5s',
    help: "the least time between two evaluations that Alertmanager's webhook queues",
  },
})

export const prometheusFields = {
  url: { name: 'PROMETHEUS_BASE_URL', schema: text.httpUrl, help: 'the http:// or https:// URL of Prometheus' },
  allowHttp: {
    name: 'PROMETHEUS_ALLOW_HTTP',
    schema: text.boolean,
    default: 'false',
    help: 'send the token, password and headers to an http:// URL too',
  },
  token: { name: 'PROMETHEUS_BEARER_TOKEN', schema: text.optional, secret: true, help: 'a token for Prometheus' },
  tokenFile: {
    name: 'PROMETHEUS_TOKEN_PATH',
    schema: text.optional,
    help: 'a file with a bearer token for Prometheus, read at each use',
  },
  headers: {
    name: 'PROMETHEUS_HEADERS',
    schema: headers,
    secret: true,
    help: 'headers for each query, such as X-Scope-OrgID=team-a',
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
}

const INTERVAL_EXPECTED = 'expected a duration above zero such as 30s, or a cron expression such as "* 8-18 * * 1-5"'

export const cycleSettings = settings(
  {
    ...scopeSettings.fields,
    ...systemSettings.fields,
    nodeSelector,
    poolGroup,
    limitsGpus,
    interval: {
      name: 'GLOBAL_OPT_INTERVAL',
      schema: z.union([positiveDuration, z.string().refine(isCronExpression, INTERVAL_EXPECTED)], INTERVAL_EXPECTED),
      default: '30s',
      help: 'the time between evaluations, or a cron expression',
    },
    timeZone: {
      name: 'GLOBAL_OPT_TIME_ZONE',
      schema: z.string().refine(isTimeZone, 'expected a time zone such as Europe/Paris'),
      default: 'UTC',
      help: 'the time zone of that cron expression',
    },
    startingDeadlineMs: {
      name: 'GLOBAL_OPT_STARTING_DEADLINE',
      schema: text.optional.pipe(positiveDuration.optional()),
      help: 'how late an evaluation that no bridge was there for is made up: 1h for cron, and any time for a period',
    },
    windowMs: {
      name: 'SATURATION_WINDOW',
      schema: positiveDuration,
      default: '1m',
      help: 'a replica is judged by its peak over this time; best at four scrape intervals or more',
    },
    provisioningMs: {
      name: 'NODE_PROVISIONING_TIME',
      schema: duration,
      default: '90s',
      help: 'how long an Unschedulable Pod counts as on its way, before another variant grows in its place',
    },
    saturationMapName,
    queueingMapName: {
      name: 'QUEUEING_MODEL_CONFIG_MAP_NAME',
      schema: z.string(),
      default: 'wva-queueing-model-config',
      help: 'the ConfigMap of latency targets',
    },
    scaleToZero: {
      name: 'WVA_SCALE_TO_ZERO',
      // WVA reads 1 and yes as false. Refusing them is safer than unexpectedly scaling a model to zero.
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
      help: 'log the GPU inventory each cycle; LIMIT_TO_FREE_GPUS is what limits',
    },
    ...prometheusFields,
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

export type PrometheusSettings = PrometheusOptions & { readonly allowHttp: boolean }

export function checkPrometheus(options: PrometheusSettings): void {
  const { url, allowHttp, token, tokenFile, insecureSkipVerify } = options
  if (url.protocol === 'http:' && !allowHttp) return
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
