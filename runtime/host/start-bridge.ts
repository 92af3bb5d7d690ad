import { randomUUID } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { describeSet } from '../api/describe.ts'
import { isAdmission } from '../api/function-set.ts'
import { PathSecrets } from '../bridge/http/path-secrets.ts'
import { type Bridge, type BridgeOptions, startBridge } from '../bridge/index.ts'
import { mountedCertificate, polledCertificate } from '../http/certificate-source.ts'
import { type Address, bindAddress, type CertificateSource, type KeyPair } from '../http/listen.ts'
import { bySigningKeys, byTokenReview, cached, permittedToGet, rateLimited } from '../http/tokens.ts'
import { crdName } from '../kube/definitions.ts'
import { convertedKinds } from '../protocol/description.ts'
import type { Deliver } from '../protocol/message.ts'
import { namesOf } from '../protocol/names.ts'
import { authenticationFor } from './authentication.ts'
import type { Environment } from './environment.ts'
import { electionSettings } from './settings/election.ts'
import { listenerSettings } from './settings/listeners.ts'
import { queueSettings } from './settings/queue.ts'

const DAY_MS = 86_400_000
const PATH_SECRET_ROTATION_MS = 600_000

/** Starts the set's bridge as its settings say. */
export async function bridgeTo(
  environment: Environment,
  deliver: Deliver,
  { deliverReview = deliver, routes }: { deliverReview?: Deliver; routes?: BridgeOptions['routes'] } = {},
): Promise<Bridge> {
  const { set, settings, kube, clock, calendar, log, namespace, installation, watchNamespace } = environment
  const description = describeSet(set, settings, installation)
  const {
    concurrency,
    runsSchedules,
    makesUpTicks = runsSchedules,
    watchTimeoutMs,
    drainMs,
    ...retry
  } = settings.of(queueSettings)
  const { enabled, leaseName, ...durations } = settings.of(electionSettings)
  const { health, events, http2, ownAddress } = settings.of(listenerSettings)
  if (!metricsPlace(environment).address && description.metrics.length > 0) {
    log.warn('the set reports metrics, but none is exported: set --metrics-bind-address')
  }
  const lease = { namespace, name: leaseName ?? namesOf(installation, namespace).leaderLease }
  const bridge = await startBridge({
    ...{ description, kube, deliver, clock, calendar, log, namespace, installation, watchNamespace },
    ...{ concurrency, runsSchedules, makesUpTicks, watchTimeoutMs, drainMs, retry, http2, ownAddress },
    election: enabled ? { ...durations, lease, identity: `${hostname()}_${randomUUID()}` } : undefined,
    build: environment.build,
    routes,
    health: health && { address: health },
    events: events && authenticationFor(environment, events),
    metrics: await metricsListener(environment),
    webhook: description.admission.length > 0 ? await webhookListener(environment, deliverReview) : undefined,
  })
  for (const kind of convertedKinds(description)) {
    const { keepMigrated } = await import('../bridge/versions/migration.ts')
    const isLeading = (): boolean => bridge.leadership.manager !== undefined
    void keepMigrated({ ...environment, kind, hosts: webhookHostsOf(environment), isLeading })
  }
  return bridge
}

function webhookHostsOf({ settings, installation, namespace }: Environment): string[] {
  const given = settings.of(listenerSettings).webhookHosts?.split(',')
  return given?.map((host) => host.trim()) ?? [`${namesOf(installation, namespace).bridge}.${namespace}.svc`]
}

/** Cluster API's providers have flags of their own for this, and their Deployments keep them. */
function metricsPlace({ settings }: Environment): { address: Address | undefined; isSecure: boolean } {
  const { metrics, metricsSecure, diagnostics, insecureDiagnostics, plainMetrics } = settings.of(listenerSettings)
  if (plainMetrics) return { address: bindAddress.parse(plainMetrics), isSecure: false }
  // An address of 0 is given, and parses to nothing.
  const hasDiagnostics = 'DIAGNOSTICS_ADDRESS' in settings.given([listenerSettings])
  return { address: hasDiagnostics ? diagnostics : metrics, isSecure: metricsSecure && !insecureDiagnostics }
}

function restricted({ settings }: Environment, certificates: CertificateSource): CertificateSource {
  const { tlsMinVersion: minVersion, tlsCipherSuites: ciphers } = settings.of(listenerSettings)
  return {
    policy: { minVersion, ciphers },
    get current() {
      return certificates.current
    },
    onChange: (listener) => certificates.onChange(listener),
  }
}

async function metricsListener(environment: Environment): Promise<BridgeOptions['metrics']> {
  const { kube, clock, settings } = environment
  const { metricsCertPath: path, metricsCertName, metricsCertKey, metricsCertSecret } = settings.of(listenerSettings)
  const { address, isSecure } = metricsPlace(environment)
  if (!address || !isSecure) return address && { address }
  const issue = async (): Promise<KeyPair> => {
    const { selfSigned } = await import('../http/certificates.ts')
    return selfSigned({
      hosts: ['localhost', '127.0.0.1'],
      notBefore: clock.now() - DAY_MS,
      notAfter: clock.now() + 365 * DAY_MS,
    })
  }
  return {
    address,
    verify: cached(
      rateLimited(permittedToGet(kube, '/metrics', byTokenReview(kube)), bySigningKeys(kube, undefined, clock), clock),
      clock,
    ),
    certificates: restricted(
      environment,
      path
        ? await mountedCertificate(join(path, metricsCertName), join(path, metricsCertKey), environment)
        : metricsCertSecret
          ? await sharedMetricsCertificate(environment, metricsCertSecret)
          : await polledCertificate(issue, 180 * DAY_MS, environment),
    ),
  }
}

async function sharedMetricsCertificate(environment: Environment, name: string): Promise<CertificateSource> {
  const { namespace, installation } = environment
  const { issuedCertificate } = await import('../bridge/http/webhook-certificate.ts')
  const hosts = [`${namesOf(installation, namespace).bridge}.${namespace}.svc`]
  return issuedCertificate({ ...environment, secret: { namespace, name }, hosts, rotationMs: 30 * DAY_MS })
}

async function webhookListener(environment: Environment, deliver: Deliver): Promise<BridgeOptions['webhook']> {
  const { set, settings, installation, namespace } = environment
  const { webhook: address, webhookClientCa, webhookPathSecret, webhookRotationMs } = settings.of(listenerSettings)
  if (!address) return undefined
  const clientCa =
    webhookClientCa &&
    (await readFile(webhookClientCa, 'utf8').catch((cause: unknown) => {
      throw new Error('could not read WEBHOOK_CLIENT_CA', { cause })
    }))
  const secrets = new PathSecrets({
    ...environment,
    configurationName: namesOf(installation, namespace).clusterWide,
    functionNames: [...set.functions].flatMap(([name, declared]) => (isAdmission(declared) ? name : [])),
    rotationMs: Math.min(webhookRotationMs, PATH_SECRET_ROTATION_MS),
  })
  // Before the CA bundle is written, with which the API server can start to call.
  await secrets.start()
  const callers = { secrets, chosenSecret: webhookPathSecret, hasClientCa: Boolean(clientCa) }
  return {
    address,
    deliver,
    clientCa,
    callers,
    certificates: restricted(environment, await webhookCertificate(environment)),
  }
}

async function webhookCertificate(environment: Environment): Promise<CertificateSource> {
  const { set, settings, namespace, installation } = environment
  const { webhookCertPath: path, webhookCertName, webhookCertKey, webhookRotationMs } = settings.of(listenerSettings)
  if (path) return mountedCertificate(join(path, webhookCertName), join(path, webhookCertKey), environment)
  const { issuedCertificate } = await import('../bridge/http/webhook-certificate.ts')
  const names = namesOf(installation, namespace)
  return issuedCertificate({
    ...environment,
    secret: { namespace, name: names.webhookSecret },
    configurationName: [...set.functions.values()].some(isAdmission) ? names.clusterWide : undefined,
    crdNames: [...set.versions.values()].map(({ hub }) => crdName(hub)),
    hosts: webhookHostsOf(environment),
    rotationMs: webhookRotationMs,
  })
}
