import type { Container, EnvVar, PodSpec, Volume } from '../openapi/types/core/v1.ts'
import { audienceOf } from '../protocol/names.ts'
import type { Manifest } from './manifest.ts'
import { type Component, labelsOf, metadataOf, namesIn, type Plan, selectorOf, type Variables } from './plan.ts'

export interface PodShape {
  readonly account: 'bridge' | 'functions' | 'public'
  readonly args: readonly string[]
  readonly env?: Variables
  readonly nodeOptions?: readonly string[]
  readonly moreEnv?: readonly EnvVar[]
  /** It runs function code, and so gets the set's Secret and files. */
  readonly runsFunctions?: boolean
  /** It calls another part of the set, and so gets a token to show. */
  readonly calls?: boolean
  readonly container?: Partial<Container>
}

/** Where function code finds the ConfigMap and the Secret whose names end so. */
export const FILES = { files: '/etc/ebbtide/files', 'secret-files': '/etc/ebbtide/secret-files' } as const
const TOKEN_DIRECTORY = '/var/run/secrets/ebbtide.dev'

/**
 * A hardened Pod that Knative accepts too. So its security settings are on the container, and its namespace is written
 * out: Knative refuses a Pod's `securityContext` and a `fieldRef` unless the cluster turns those on.
 */
export function podSpec(plan: Plan, shape: PodShape): PodSpec {
  const { installation, set, image, imagePullPolicy, namespace } = plan
  const { account, args, runsFunctions, calls } = shape
  const { resources, heap, settings } = account === 'bridge' ? plan.bridge : plan.functions
  const nodeOptions = [...(heap === undefined ? [] : [`--max-old-space-size=${heap}`]), ...(shape.nodeOptions ?? [])]
  const optional = (suffix: string): { name: string; optional: true } => ({
    name: `${installation}-${suffix}`,
    optional: true,
  })
  const token = { serviceAccountToken: { audience: audienceOf(set.name), expirationSeconds: 3600, path: 'token' } }
  const mounts: [mountPath: string, Volume][] = []
  if (calls) mounts.push([TOKEN_DIRECTORY, { name: 'token', projected: { sources: [token] } }])
  if (runsFunctions) {
    mounts.push([FILES.files, { name: 'files', configMap: optional('files') }])
    mounts.push([
      FILES['secret-files'],
      { name: 'secret-files', secret: { secretName: optional('secret-files').name, optional: true } },
    ])
  }
  const env = {
    POD_NAMESPACE: namespace,
    ...(nodeOptions.length > 0 ? { NODE_OPTIONS: nodeOptions.join(' ') } : {}),
    ...(calls ? { TOKEN_FILE: `${TOKEN_DIRECTORY}/token` } : {}),
    ...shape.env,
  }
  const container: Container = {
    name: 'ebbtide',
    image,
    imagePullPolicy,
    args: [...args],
    env: [
      ...settings.filter(({ name }) => !Object.hasOwn(env, name)),
      ...Object.entries(env).map(([name, value]) => ({ name, value })),
      ...(shape.moreEnv ?? []),
    ],
    envFrom: [
      { configMapRef: optional('settings') },
      ...(runsFunctions ? [{ secretRef: optional('secret-settings') }] : []),
    ],
    resources: resources as Container['resources'],
    securityContext: {
      runAsNonRoot: true,
      readOnlyRootFilesystem: true,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
      seccompProfile: { type: 'RuntimeDefault' },
    },
    volumeMounts: mounts.map(([mountPath, { name }]) => ({ name, mountPath, readOnly: true })),
    ...shape.container,
  }
  return {
    serviceAccountName: namesIn(plan)[account],
    // A Service's variables, such as PROMETHEUS_PORT, could be taken for settings.
    enableServiceLinks: false,
    ...plan.scheduling,
    containers: [container],
    volumes: mounts.map(([, volume]) => volume),
  }
}

export function deployment(plan: Plan, component: Component, pod: PodSpec, annotations?: Variables): Manifest {
  const selector = { matchLabels: selectorOf(plan, component) }
  const spread = {
    maxSkew: 1,
    topologyKey: 'kubernetes.io/hostname',
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector: selector,
  }
  const isSingle = component === 'sources'
  const replicas = isSingle ? 1 : (component === 'bridge' ? plan.bridge : plan.functions).replicas
  const spec = { ...pod, ...(isSingle ? {} : { topologySpreadConstraints: [spread] }) }
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: metadataOf(plan, component),
    spec: { replicas, selector, template: { metadata: { labels: labelsOf(plan, component), annotations }, spec } },
  }
}

export function disruptionBudget(plan: Plan, component: Component): Manifest {
  const spec = {
    maxUnavailable: 1,
    unhealthyPodEvictionPolicy: 'AlwaysAllow',
    selector: { matchLabels: selectorOf(plan, component) },
  }
  return { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: metadataOf(plan, component), spec }
}

export function service(plan: Plan, component: Component, ports: readonly object[]): Manifest {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: metadataOf(plan, component),
    spec: { selector: selectorOf(plan, component), ports },
  }
}

export function probes(port: number): Partial<Container> {
  return {
    // A busy node can take minutes to start a Pod, and the bridge listens only once it has its certificates.
    startupProbe: { httpGet: { path: '/healthz', port }, periodSeconds: 1, timeoutSeconds: 3, failureThreshold: 300 },
    readinessProbe: { httpGet: { path: '/readyz', port }, periodSeconds: 5, timeoutSeconds: 3 },
    livenessProbe: { httpGet: { path: '/healthz', port }, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6 },
  }
}

/** Lets a Service drop the Pod before the Pod stops listening. */
export const LINGER: Partial<Container> = {
  lifecycle: { preStop: { exec: { command: ['node', '-e', 'setTimeout(() => {}, 5000)'] } } },
}
