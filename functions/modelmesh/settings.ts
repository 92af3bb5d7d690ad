import { readFileSync } from 'node:fs'
import { type FunctionSet, positiveDuration, type SettingsOf, settings, text } from 'ebbtide'
import { z } from 'zod'

export const DEFAULT_ETCD_SECRET = 'model-serving-etcd'
const ACCOUNT_NAMESPACE_FILE = '/var/run/secrets/kubernetes.io/serviceaccount/namespace'

export type Variables = Readonly<Record<string, string | undefined>>
export type Switch = 'on' | 'off' | 'auto'

const watchSwitch = text.optional.transform(
  (value): Switch => (value === 'true' ? 'on' : value === 'false' ? 'off' : 'auto'),
)

const switchSettings = settings({
  inferenceServices: {
    name: 'ENABLE_ISVC_WATCH',
    schema: watchSwitch,
    help: 'false ignores InferenceServices, true requires them; by default they count if they can be read',
  },
  clusterRuntimes: { name: 'ENABLE_CSR_WATCH', schema: watchSwitch, help: 'the same for ClusterServingRuntimes' },
  secrets: {
    name: 'ENABLE_SECRET_WATCH',
    schema: watchSwitch,
    help: 'false ignores changes to Secrets until something else runs',
  },
})

export type Switches = SettingsOf<typeof switchSettings>

const scopeFields = {
  home: {
    name: 'NAMESPACE',
    flag: 'home-namespace',
    schema: text.optional,
    help: "where the config and the etcd Secret are; by default the watched namespace, or the set's own",
  },
  podNamespace: { name: 'POD_NAMESPACE', flag: 'namespace', schema: text.optional },
  watchNamespace: { name: 'WATCH_NAMESPACE', schema: text.optional },
  isNamespaceScope: {
    name: 'NAMESPACE_SCOPE',
    schema: text.optional.transform((value) => value === 'true'),
    help: 'as a variable, true serves the home namespace only; as a flag, give --watch-namespace instead',
  },
}

interface Scope {
  readonly home?: string | undefined
  readonly podNamespace?: string | undefined
  readonly watchNamespace?: string | undefined
  readonly isNamespaceScope: boolean
}

function checkScope({ home, podNamespace, watchNamespace, isNamespaceScope }: Scope): void {
  if (watchNamespace && home && watchNamespace !== home) {
    throw new Error(`WATCH_NAMESPACE is ${watchNamespace}, but namespace scope serves only its home, ${home}`)
  }
  if (isNamespaceScope && !watchNamespace) {
    throw new Error('NAMESPACE_SCOPE works only as a variable: as a flag, give --watch-namespace')
  }
  // Its namespace was worked out from the variables, before any flag was read.
  if (isNamespaceScope && !home && podNamespace && podNamespace !== watchNamespace) {
    throw new Error(
      `NAMESPACE_SCOPE would serve ${watchNamespace}, but the set is in ${podNamespace}: name the one to serve in NAMESPACE`,
    )
  }
}

/** Checked by every command, so that `manifests` generates RBAC for the scope that its Pods will have. */
export const selectionSettings = settings({ ...switchSettings.fields, ...scopeFields }, checkScope)

export const meshSettings = settings(
  {
    ...scopeFields,
    anchor: {
      name: 'CONTROLLER_DEPLOYMENT',
      schema: text.optional,
      help: 'the Deployment that owns the Service in namespace scope',
    },
    podName: { name: 'POD_NAME', schema: text.optional, help: 'gives that Deployment when it is not named' },
    ...switchSettings.fields,
    etcdSecretName: {
      name: 'ETCD_SECRET_NAME',
      schema: z.string(),
      default: DEFAULT_ETCD_SECRET,
      help: "the Secret that says how to reach the mesh's etcd",
    },
    sharesEtcdLogin: {
      name: 'SHARE_ETCD_LOGIN',
      schema: text.boolean,
      default: 'false',
      help: "true gives every served namespace home's own etcd password and client key, in place of a login of its own",
    },
    defaultsFile: {
      name: 'CONFIG_DEFAULTS_FILE',
      schema: z.string(),
      default: '/etc/model-serving/config/default/config-defaults.yaml',
      help: 'the config beneath model-serving-config; without the file, the ConfigMap model-serving-config-defaults',
    },
    electionType: {
      name: 'LEADER_ELECT_TYPE',
      schema: z.enum(['lease', 'life'], 'expected lease or life'),
      default: 'lease',
      help: 'lease or life; the leader holds a Lease with either',
    },
    auditMs: {
      name: 'MODEL_AUDIT_INTERVAL',
      schema: positiveDuration,
      default: '10m',
      help: 'how often the etcd source looks for models whose predictor was deleted while the bridge was down',
    },
    eventsRefreshMs: {
      name: 'MODEL_EVENTS_REFRESH_INTERVAL',
      schema: positiveDuration,
      default: '3s',
      help: 'how often the etcd source looks for changed namespaces, settings and Secrets, and retries a watch',
    },
  },
  checkScope,
)

export type MeshSettings = SettingsOf<typeof meshSettings>

export function homeOf(given: Partial<Pick<MeshSettings, 'home' | 'podNamespace' | 'watchNamespace'>>): string {
  return given.home || given.watchNamespace || given.podNamespace || accountNamespace() || 'model-serving'
}

function accountNamespace(): string | undefined {
  try {
    return readFileSync(ACCOUNT_NAMESPACE_FILE, 'utf8').trim()
  } catch {
    return undefined
  }
}

export function anchorOf({ anchor, podName }: Pick<MeshSettings, 'anchor' | 'podName'>): string {
  return anchor || podName?.split('-').slice(0, -2).join('-') || 'modelmesh-controller'
}

/** What upstream's variables mean for the runtime, which has settings of its own for the same things. */
export function runtimeDefaults(env: Variables): Record<string, string> {
  const home = (): string =>
    homeOf({ home: env.NAMESPACE, watchNamespace: env.WATCH_NAMESPACE, podNamespace: env.POD_NAMESPACE })
  return {
    // Upstream's Lease, so that the two never lead at once while one replaces the other.
    LEADER_ELECTION_ID: 'modelmesh-controller-leader-lock',
    METRICS_BIND_ADDRESS: ':8080',
    ...(env.NAMESPACE ? { POD_NAMESPACE: env.NAMESPACE } : {}),
    ...(env.NAMESPACE_SCOPE === 'true' ? { POD_NAMESPACE: home(), WATCH_NAMESPACE: home() } : {}),
    ...(env.DEV_MODE_LOGGING === undefined ? {} : { LOG_LEVEL: 'debug' }),
  }
}

const withSeconds = (given: string): string => (/^\d+$/.test(given) ? `${given}s` : given)

export const UPSTREAM_FLAGS: FunctionSet['aliases'] = {
  // The setting that serves plain HTTP, as upstream does.
  'metrics-addr': { of: 'METRICS_BIND_ADDR' },
  'enable-leader-election': { of: 'LEADER_ELECT' },
  'leader-elect-lease-duration-sec': { of: 'LEADER_ELECTION_LEASE_DURATION', convert: withSeconds },
  'leader-elect-lease-renew-deadline-sec': { of: 'LEADER_ELECTION_RENEW_DEADLINE', convert: withSeconds },
  'leader-elect-retry-period-sec': { of: 'LEADER_ELECTION_RETRY_PERIOD', convert: withSeconds },
}
