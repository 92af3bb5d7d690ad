import { z } from 'zod'
import { settings } from '../../api/settings.ts'
import { bindAddress } from '../../http/listen.ts'
import { cipherSuites, tlsVersion } from '../../http/tls-policy.ts'
import { positiveDuration } from '../../util/duration.ts'
import { text } from '../../util/text-schemas.ts'

/** The bridge's listeners. Names follow controller-runtime wherever it has the same one. */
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
  metricsCertSecret: {
    name: 'METRICS_CERT_SECRET',
    schema: text.optional,
    help: 'a Secret in which the replicas keep a certificate that they issue, with its ca.crt for scrapers',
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
  webhookPathSecret: {
    name: 'WEBHOOK_PATH_SECRET',
    secret: true,
    schema: text.optional.refine(
      (given) => !given || /^[a-z0-9]{32,63}$/.test(given),
      'expected 32 to 63 lower-case letters and digits',
    ),
    help: 'the last segment of each path in a webhook configuration that you write yourself',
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
