import { type InputOf, type ObjectOf, Quantity } from 'ebbtide'
import type { Deployment } from 'ebbtide/kinds'
import type { Affinity, PodSpec, Volume } from 'ebbtide/types/core/v1'
import type { Config } from '../../api/config.ts'
import type { Runtime, RuntimeSpec } from '../../api/index.ts'
import { COMMON_LABELS, SERVICE_LABEL } from '../../api/names.ts'
import { parseRecord } from '../../encoding.ts'
import { containersOf } from './containers.ts'
import { endpointsOf } from './endpoints.ts'
import { byName, hasPuller, type PodFacts } from './layout.ts'
import { threeWayMerge } from './merge.ts'
import type { Scale } from './scale.ts'

/** Kubernetes' own record of what was last applied, which the Deployment controller keeps out of ReplicaSets. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'
export const IDLE_MARK = 'modelmesh.ebbtide.dev/v1-idle-since'
/** Tells an outside autoscaler's zero from one that dates from before the runtime was handed to it. */
export const EXTERNAL_MARK = 'modelmesh.ebbtide.dev/v1-scaled-externally'
const ARCHITECTURE = { key: 'kubernetes.io/arch', operator: 'In', values: ['amd64', 'arm64', 's390x'] }

type Wanted = InputOf<typeof Deployment>

export function deploymentName({ metadata }: Runtime, config: Config): string {
  return `${config.inferenceServiceName}-${metadata.name}`
}

/** A runtime's Deployment, apart from its replicas. */
export function deploymentOf(facts: PodFacts): Wanted {
  const { runtime, config } = facts
  const { metrics } = config
  const name = deploymentName(runtime, config)
  const selector = { [SERVICE_LABEL]: config.inferenceServiceName, name }
  const scraping = {
    'prometheus.io/path': '/metrics',
    'prometheus.io/port': String(metrics.port),
    'prometheus.io/scheme': metrics.scheme,
    'prometheus.io/scrape': 'true',
  }
  const metadata = {
    labels: { ...COMMON_LABELS, ...config.runtimePodLabels, ...runtime.spec.labels, ...selector },
    annotations: { ...(metrics.enabled ? scraping : {}), ...config.runtimePodAnnotations, ...runtime.spec.annotations },
  }
  return {
    metadata: { name, labels: { ...COMMON_LABELS, ...selector } },
    spec: {
      selector: { matchLabels: selector },
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: '75%', maxUnavailable: '15%' } },
      template: { metadata, spec: podOf(facts) },
    },
  }
}

/** What the stored Deployment should become, keeping what others have added to it. */
export function revised(live: ObjectOf<typeof Deployment> | undefined, wanted: Wanted, scale: Scale): Wanted {
  const last = parseRecord(live?.metadata.annotations?.[LAST_APPLIED])
  const { name, labels, annotations } = live?.metadata ?? {}
  const { metadata, spec } = threeWayMerge(last, wanted, live && { metadata: { name, labels }, spec: live.spec })
  const { [IDLE_MARK]: _idle, [EXTERNAL_MARK]: _external, ...others } = annotations ?? {}
  const record = JSON.stringify({ apiVersion: 'apps/v1', kind: 'Deployment', ...wanted })
  const ours = {
    [LAST_APPLIED]: record,
    ...(scale.idleSince ? { [IDLE_MARK]: scale.idleSince } : {}),
    ...(scale.isExternal ? { [EXTERNAL_MARK]: 'true' } : {}),
  }
  return {
    metadata: { ...metadata, annotations: { ...others, ...ours } },
    spec: spec && { ...spec, replicas: scale.replicas },
  }
}

function podOf(facts: PodFacts): PodSpec {
  const { config } = facts
  const { spec } = facts.runtime
  const serviceAccount = config.serviceAccountName || undefined
  const pullSecrets = [...config.imagePullSecrets, ...(spec.imagePullSecrets ?? [])].flatMap(({ name }) => name || [])
  return {
    terminationGracePeriodSeconds: 90,
    // The API server copies each of these two into the other, so neither can be removed alone.
    serviceAccountName: serviceAccount,
    serviceAccount,
    nodeSelector: spec.nodeSelector ?? {},
    tolerations: spec.tolerations,
    imagePullSecrets: [...new Set(pullSecrets)].map((name) => ({ name })),
    affinity: withArchitecture(spec.affinity),
    volumes: volumesOf(facts),
    containers: containersOf(facts),
  }
}

/** Node selector terms are ORed, so the requirement goes into each of them. */
function withArchitecture(affinity: Affinity | undefined): Affinity {
  const given = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms
  const nodeSelectorTerms = (given?.length ? given : [{}]).map(({ matchExpressions = [], ...term }) => ({
    ...term,
    matchExpressions: matchExpressions.some(({ key }) => key === ARCHITECTURE.key)
      ? matchExpressions
      : [...matchExpressions, ARCHITECTURE],
  }))
  return {
    ...affinity,
    nodeAffinity: { ...affinity?.nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
  }
}

function volumesOf({ runtime: { spec }, config, claims }: PodFacts): Volume[] {
  const secret = (name: string, secretName: string): Volume => ({ name, secret: { secretName } })
  return byName([
    ...(spec.volumes ?? []),
    { name: 'models-dir', emptyDir: { sizeLimit: modelsSize(spec) } },
    ...endpointsOf(spec).socketDirectories.map(() => ({ name: 'domain-socket', emptyDir: {} })),
    ...(spec.builtInAdapter || hasPuller(spec) ? [secret('storage-config', config.storageSecretName)] : []),
    ...claims.map((name) => ({ name, persistentVolumeClaim: { claimName: name, readOnly: true } })),
    { name: 'tc-config', configMap: { name: 'tc-config' } },
    secret('etcd-config', config.etcdSecretName),
    ...(config.tls.secretName ? [secret('tls-certs', config.tls.secretName)] : []),
  ])
}

/** One and a half times the containers' memory limits. */
function modelsSize({ containers }: RuntimeSpec): string {
  const limits = containers.map(({ resources }) => Quantity.parse(resources?.limits?.memory ?? 0)?.value ?? 0n)
  const bytes = (limits.reduce((sum, limit) => sum + limit, 0n) * 3n) / 2n
  // One byte, in a form that makes the product print with a binary suffix.
  return String(Quantity.parse(`${1 / 1024}Ki`)?.times(bytes))
}
