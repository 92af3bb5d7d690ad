import { z } from 'zod'
import { settings } from '../author/settings.ts'
import { senderList, serviceAccount } from '../http/callers.ts'
import { bindAddress } from '../http/listen.ts'
import { cipherSuites, tlsVersion } from '../http/tls-policy.ts'
import { isNamespaceName } from '../protocol/key.ts'
import { duration, positiveDuration } from '../values/duration.ts'
import { text } from '../values/text-schemas.ts'

/* The runtime's own settings. Names follow controller-runtime wherever it has the same one. */

const namespace = text.optional.refine((name) => !name || isNamespaceName(name), 'expected the name of one namespace')

export const clusterSettings = settings({
  kubeconfig: {
    name: 'KUBECONFIG',
    schema: text.optional,
    help: "the cluster; by default the pod's, else ~/.kube/config",
  },
  namespace: {
    name: 'POD_NAMESPACE',
    flag: 'namespace',
    schema: namespace,
    help: "where the set keeps its Leases and state; by default the pod's or the context's namespace",
  },
  watchNamespace: { name: 'WATCH_NAMESPACE', schema: namespace, help: 'work in this namespace only' },
  functions: {
    name: 'FUNCTIONS',
    schema: text.optional,
    help: 'run only these functions, with commas between; -NAME leaves one out',
  },
  instance: {
    name: 'CONTROLLER_INSTANCE',
    schema: text.optional,
    help: 'tells apart several installations of one set',
  },
  requestTimeoutMs: {
    name: 'REST_CLIENT_TIMEOUT',
    schema: positiveDuration,
    default: '60s',
    help: 'limit on one Kubernetes request',
  },
})

export const callerSettings = settings({
  senders: {
    name: 'ALLOW_SENDERS',
    schema: senderList,
    default: '',
    help: 'ServiceAccounts that may send events: NAMESPACE/NAME or FUNCTION=NAMESPACE/NAME, with commas between',
  },
  allowUnauthenticated: {
    name: 'ALLOW_UNAUTHENTICATED',
    schema: text.boolean,
    default: 'false',
    help: 'take events from anyone, beyond loopback too',
  },
})

export const serveSettings = settings({
  port: {
    name: 'PORT',
    schema: text.integer.refine((port) => port >= 0 && port <= 65535, 'expected a port from 0 to 65535'),
    default: '8080',
    help: 'the port of the functions',
  },
  host: {
    name: 'BIND_HOST',
    schema: text.optional,
    help: 'the address of that port; by default every one, or loopback while callers are not checked',
  },
  bridgeAccount: {
    name: 'BRIDGE_ACCOUNT',
    schema: serviceAccount.optional(),
    help: "the bridge's ServiceAccount, as NAMESPACE/NAME",
  },
})

export const tokenSettings = settings({
  tokenFile: {
    name: 'TOKEN_FILE',
    schema: text.optional,
    help: "a token for the set's audience, to send with each call",
  },
})

export const sinkSettings = settings({
  sink: { name: 'K_SINK', flag: 'sink', schema: text.httpUrl, help: 'the URL of the functions' },
  admissionSink: {
    name: 'ADMISSION_SINK',
    schema: text.httpUrl.optional(),
    help: 'another URL for the admission functions',
  },
  ca: { name: 'K_CA_CERTS', flag: 'sink-ca', schema: text.optional, help: 'PEM text of the CA of an https sink' },
})

export const sourceSettings = settings({
  bridge: { name: 'K_SINK', flag: 'sink', schema: text.httpUrl, help: "the bridge's events address" },
})

export const queueSettings = settings(
  {
    concurrency: {
      name: 'MAX_CONCURRENT_RECONCILES',
      schema: text.integer,
      default: '16',
      help: 'runs at once, for each function',
    },
    baseDelayMs: {
      name: 'RATE_LIMITER_BASE_DELAY',
      schema: duration,
      default: '100ms',
      help: 'the wait after a first failure; it doubles',
    },
    maxDelayMs: {
      name: 'RATE_LIMITER_MAX_DELAY',
      schema: duration,
      default: '5m',
      help: 'the longest wait after a failure',
    },
    bucketSize: {
      name: 'RATE_LIMITER_BUCKET_SIZE',
      schema: text.integer,
      default: '100',
      help: 'retries allowed in a burst',
    },
    perSecond: {
      name: 'RATE_LIMITER_QPS',
      schema: text.integer,
      default: '10',
      help: 'retries allowed each second after that',
    },
    runsSchedules: {
      name: 'RUN_SCHEDULES',
      schema: text.boolean,
      default: 'true',
      help: 'false when a PingSource or CronJob sends the ticks',
    },
    watchTimeoutMs: {
      name: 'WATCH_TIMEOUT',
      schema: positiveDuration,
      default: '60s',
      help: 'about how long a dead watch can go unnoticed',
    },
    drainMs: {
      name: 'SHUTDOWN_TIMEOUT',
      schema: positiveDuration,
      default: '20s',
      help: 'how long SIGTERM waits for runs under way',
    },
  },
  ({ concurrency, baseDelayMs, maxDelayMs, bucketSize, perSecond }) =>
    refuseFirst([
      [concurrency < 1, '--max-concurrent-reconciles must be at least 1'],
      [baseDelayMs < 0, '--rate-limiter-base-delay must not be negative'],
      [maxDelayMs < 0, '--rate-limiter-max-delay must not be negative'],
      [maxDelayMs < baseDelayMs, '--rate-limiter-max-delay must not be below --rate-limiter-base-delay'],
      [bucketSize <= 0, '--rate-limiter-bucket-size must be above 0'],
      [perSecond <= 0, '--rate-limiter-qps must be above 0'],
      [bucketSize < perSecond, '--rate-limiter-bucket-size must not be below --rate-limiter-qps'],
    ]),
)

export const electionSettings = settings(
  {
    enabled: { name: 'LEADER_ELECT', schema: text.boolean, default: 'false', help: 'run as one of several replicas' },
    leaseName: {
      name: 'LEADER_ELECTION_ID',
      schema: text.optional,
      help: 'the name of the Lease; by default SET-bridge',
    },
    leaseDurationMs: {
      name: 'LEADER_ELECTION_LEASE_DURATION',
      schema: positiveDuration,
      default: '15s',
      help: 'how long a standby waits for a silent leader',
    },
    renewDeadlineMs: {
      name: 'LEADER_ELECTION_RENEW_DEADLINE',
      schema: positiveDuration,
      default: '10s',
      help: 'how long a leader goes on without renewing',
    },
    retryPeriodMs: {
      name: 'LEADER_ELECTION_RETRY_PERIOD',
      schema: positiveDuration,
      default: '2s',
      help: 'the time between tries',
    },
  },
  ({ leaseDurationMs, renewDeadlineMs, retryPeriodMs }) =>
    refuseFirst([
      [
        renewDeadlineMs >= leaseDurationMs,
        '--leader-election-renew-deadline must be below --leader-election-lease-duration',
      ],
      [
        retryPeriodMs >= renewDeadlineMs,
        '--leader-election-retry-period must be below --leader-election-renew-deadline',
      ],
    ]),
)

export const listenerSettings = settings({
  health: {
    name: 'HEALTH_PROBE_BIND_ADDRESS',
    schema: bindAddress,
    default: ':8081',
    help: '/healthz and /readyz; 0 turns any listener off',
  },
  events: {
    name: 'EVENTS_BIND_ADDRESS',
    schema: bindAddress,
    default: ':8082',
    help: 'events from outside senders, and explain',
  },
  ownAddress: {
    name: 'POD_IP',
    schema: text.optional,
    help: 'where a standby passes events on to this replica; without it a standby answers 503',
  },
  metrics: { name: 'METRICS_BIND_ADDRESS', schema: bindAddress, default: '0', help: '/metrics' },
  metricsSecure: {
    name: 'METRICS_SECURE',
    schema: text.boolean,
    default: 'true',
    help: 'serve /metrics over TLS, to callers whom RBAC allows',
  },
  diagnostics: {
    name: 'DIAGNOSTICS_ADDRESS',
    schema: bindAddress.optional(),
    help: "Cluster API's name for --metrics-bind-address, which it overrides",
  },
  insecureDiagnostics: {
    name: 'INSECURE_DIAGNOSTICS',
    schema: text.boolean,
    default: 'false',
    help: "Cluster API's way to say --metrics-secure=false",
  },
  plainMetrics: {
    name: 'METRICS_BIND_ADDR',
    schema: text.optional.refine((given) => !given || bindAddress.safeParse(given).success, 'expected HOST:PORT or 0'),
    help: "Cluster API's older flag: /metrics at this address, without TLS",
  },
  tlsMinVersion: {
    name: 'TLS_MIN_VERSION',
    schema: tlsVersion,
    default: 'VersionTLS12',
    help: 'for the TLS listeners; or VersionTLS13',
  },
  tlsCipherSuites: {
    name: 'TLS_CIPHER_SUITES',
    schema: cipherSuites,
    help: 'for TLS 1.2 on those listeners, by IANA name, with commas between',
  },
  http2: { name: 'ENABLE_HTTP2', schema: text.boolean, default: 'false', help: 'let the TLS listeners speak HTTP/2' },
  metricsCertPath: {
    name: 'METRICS_CERT_PATH',
    schema: text.optional,
    help: 'the directory of its certificate; self-signed without one',
  },
  metricsCertName: {
    name: 'METRICS_CERT_NAME',
    schema: z.string(),
    default: 'tls.crt',
    help: 'the certificate in that directory',
  },
  metricsCertKey: {
    name: 'METRICS_CERT_KEY',
    schema: z.string(),
    default: 'tls.key',
    help: 'the key in that directory',
  },
  webhook: {
    name: 'WEBHOOK_BIND_ADDRESS',
    schema: bindAddress,
    default: ':9443',
    help: 'admission reviews, if the set has admission functions',
  },
  webhookCertPath: {
    name: 'WEBHOOK_CERT_PATH',
    schema: text.optional,
    help: 'the directory of its certificate; the bridge issues one without it',
  },
  webhookCertName: {
    name: 'WEBHOOK_CERT_NAME',
    schema: z.string(),
    default: 'tls.crt',
    help: 'the certificate in that directory',
  },
  webhookCertKey: {
    name: 'WEBHOOK_CERT_KEY',
    schema: z.string(),
    default: 'tls.key',
    help: 'the key in that directory',
  },
  webhookClientCa: {
    name: 'WEBHOOK_CLIENT_CA',
    schema: text.optional,
    help: 'a CA file; callers must then show a certificate that it signed',
  },
  webhookHosts: {
    name: 'WEBHOOK_HOSTS',
    schema: text.optional,
    help: "names in an issued certificate, with commas between; by default the bridge's Service",
  },
  webhookRotationMs: {
    name: 'WEBHOOK_CERT_ROTATION',
    schema: positiveDuration,
    default: '720h',
    help: 'how long an issued certificate is served',
  },
})

function refuseFirst(faults: readonly (readonly [isFault: boolean, message: string])[]): void {
  const fault = faults.find(([isFault]) => isFault)
  if (fault) throw new RangeError(fault[1])
}
