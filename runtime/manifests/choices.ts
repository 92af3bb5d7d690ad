import { z } from 'zod'
import { type FunctionSet, isWebhook, type Member } from '../api/function-set.ts'
import { UsageError } from '../util/errors.ts'

/* What an installer chooses besides the image and the settings. Each is both a flag of `manifests` and a chart's value. */

export interface Choice<T = unknown> {
  /** Where it is in a chart's values. Without one it is a flag alone. */
  readonly path?: string
  /** What follows the flag, in the help. A switch has nothing. */
  readonly argument?: string
  readonly help: string
  readonly schema: z.ZodType<T>
  readonly fallback: NoInfer<T>
  /** Turns the flag's text, or a switch's `true`, into what the schema takes. */
  parse?(text: string): unknown
  /** A chart offers it only for such a set. */
  appliesTo?(set: FunctionSet): boolean
}

const choice = <T>(declared: Choice<T>): Choice<T> => declared

const LABEL = '[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?'
const NAME = '[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?'
const matching = (pattern: string, expected: string): z.ZodString =>
  z.string(`expected ${expected}`).regex(new RegExp(`^(${pattern})$`), `expected ${expected}`)
const oneOf = <const T extends string>(...all: T[]): z.ZodType<T> =>
  z.enum(all, `expected one of ${all.filter(Boolean).join(', ')}`)

const replicas = z.int('expected a whole number').min(1, 'expected at least 1').max(1000)
const labels = z.record(
  matching(`(${NAME}/)?[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?`, 'the key of a label'),
  matching('|[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?', 'KEY=VALUE, with commas between several'),
)
const quantities = z.record(
  z.string().regex(/^(cpu|memory|ephemeral-storage)$/, 'expected cpu, memory or ephemeral-storage'),
  z.union([matching('\\d+(\\.\\d+)?([mkMGT]|[KMGT]i)?', 'a quantity such as 100m or 2Gi'), z.number().positive()]),
)
const resources = z.strictObject(
  { requests: quantities.optional(), limits: quantities.optional() },
  'expected requests.NAME=QUANTITY or limits.NAME=QUANTITY',
)
export type Resources = z.output<typeof resources>
const RESOURCES: Resources = { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '1Gi' } }

const destination = matching(
  `|https?://([^\\s$]|\\$[^\\s$(])+|(ksvc|broker|channel|service):${NAME}`,
  'a URL, or one of ksvc:NAME, broker:NAME, channel:NAME, service:NAME',
)

const list = (text: string): string[] => text.split(',').flatMap((item) => item.trim() || [])
const pairs = (text: string): Record<string, string | undefined> =>
  Object.fromEntries(list(text).map((item) => item.split(/=(.*)/s, 2)))

/** As in Helm, what is given goes over the defaults, and an empty quantity takes one away. */
function overDefaultResources(text: string): unknown {
  const merged: Record<string, Record<string, unknown>> = structuredClone(RESOURCES)
  for (const [path, quantity] of Object.entries(pairs(text))) {
    const [part = '', name = ''] = path.split('.')
    const { [name]: _replaced, ...others } = merged[part] ?? {}
    merged[part] = quantity === '' ? others : { ...others, [name]: quantity }
  }
  return merged
}

const having =
  (test: (member: Member) => boolean) =>
  ({ declared }: FunctionSet): boolean =>
    Object.values(declared).some(test)
const hasHandlers = having(({ form }) => form === 'event')

/** By flag, in camel case. */
export const CHOICES = {
  imagePullPolicy: choice({
    path: 'image.pullPolicy',
    argument: 'policy',
    help: "Always, IfNotPresent or Never; by default Kubernetes' choice",
    schema: oneOf('', 'Always', 'IfNotPresent', 'Never'),
    fallback: '',
  }),
  imagePullSecrets: choice({
    path: 'imagePullSecrets',
    argument: 'names',
    help: "Secrets in the set's namespace with which to pull the image",
    schema: z.array(z.strictObject({ name: matching(NAME, 'the name of a Secret') })),
    fallback: [],
    parse: (text) => list(text).map((name) => ({ name })),
  }),
  mode: choice({
    path: 'mode',
    argument: 'mode',
    help: 'knative, deployment, or auto: knative, unless a chart finds that the cluster has none',
    schema: oneOf('auto', 'knative', 'deployment'),
    fallback: 'auto',
  }),
  trigger: choice({
    path: 'trigger',
    argument: 'trigger',
    help: 'what sends schedules their ticks: bridge, pingsource or cronjob',
    schema: oneOf('bridge', 'pingsource', 'cronjob'),
    fallback: 'bridge',
    appliesTo: having(({ form }) => form === 'schedule'),
  }),
  clusterDomain: choice({
    path: 'clusterDomain',
    argument: 'domain',
    help: "the cluster's DNS domain, by which Knative routes",
    schema: matching(NAME, 'a domain such as cluster.local'),
    fallback: 'cluster.local',
  }),
  webhookPort: choice({
    path: 'webhookPort',
    argument: 'port',
    help: 'where the API server reaches the bridge; 10250 for a private GKE cluster',
    schema: z.int('expected a port').min(1024, 'expected a port from 1024').max(65535, 'expected a port up to 65535'),
    fallback: 9443,
    parse: Number,
    appliesTo: having(isWebhook),
  }),
  bridgeReplicas: choice({
    path: 'bridge.replicas',
    argument: 'count',
    help: 'Pods of the bridge, of which one leads',
    schema: replicas,
    fallback: 2,
    parse: Number,
  }),
  bridgeResources: choice({
    path: 'bridge.resources',
    argument: 'pairs',
    help: "the bridge's requests and limits, such as limits.memory=2Gi; the heap follows that limit",
    schema: resources,
    fallback: RESOURCES,
    parse: overDefaultResources,
  }),
  functionsReplicas: choice({
    path: 'functions.replicas',
    argument: 'count',
    help: 'Pods of each function server that Knative does not scale',
    schema: replicas,
    fallback: 2,
    parse: Number,
  }),
  functionsResources: choice({
    path: 'functions.resources',
    argument: 'pairs',
    help: 'the requests and limits of every other Pod',
    schema: resources,
    fallback: RESOURCES,
    parse: overDefaultResources,
  }),
  nodeSelector: choice({
    path: 'nodeSelector',
    argument: 'labels',
    help: 'the labels of the nodes on which the Pods may run',
    schema: labels,
    fallback: {},
    parse: pairs,
  }),
  tolerations: choice({
    path: 'tolerations',
    argument: 'json',
    help: "every Pod's tolerations",
    schema: z.array(z.looseObject({}, 'expected a list of objects'), 'expected a list of objects'),
    fallback: [],
    parse: JSON.parse,
  }),
  affinity: choice({
    path: 'affinity',
    argument: 'json',
    help: "every Pod's affinity",
    schema: z.looseObject({}, 'expected an object'),
    fallback: {},
    parse: JSON.parse,
  }),
  priorityClassName: choice({
    path: 'priorityClassName',
    argument: 'name',
    help: "every Pod's PriorityClass",
    schema: matching(`|${NAME}`, 'the name of a PriorityClass'),
    fallback: '',
  }),
  broker: choice({
    path: 'eventing.broker',
    argument: 'broker',
    help: 'add Triggers on this Broker, NAME or NAMESPACE/NAME, for the onEvent functions',
    schema: matching(`|(${LABEL}/)?${NAME}`, 'NAME or NAMESPACE/NAME'),
    fallback: '',
    appliesTo: hasHandlers,
  }),
  deadLetterSink: choice({
    path: 'eventing.deadLetterSink',
    argument: 'sink',
    help: 'where those Triggers put what fails: a URL, ksvc:NAME, broker:NAME or the like',
    schema: destination,
    fallback: '',
    appliesTo: hasHandlers,
  }),
  eventSink: choice({
    path: 'eventing.sink',
    argument: 'sink',
    help: 'where emitted events go: a URL, or broker:NAME or the like through a SinkBinding',
    schema: destination,
    fallback: '',
    appliesTo: having((member) => 'emits' in member && Boolean(member.emits?.length)),
  }),
  serviceMonitor: choice({
    path: 'monitoring.serviceMonitor',
    help: 'add a ServiceMonitor for the Prometheus Operator',
    schema: z.boolean(),
    fallback: false,
  }),
  metricsReaders: choice({
    path: 'monitoring.readers',
    argument: 'accounts',
    help: "ServiceAccounts that may read /metrics, such as Prometheus's, as NAMESPACE/NAME",
    schema: z.array(matching(`${LABEL}/${NAME}`, 'ServiceAccounts as NAMESPACE/NAME')),
    fallback: [],
    parse: list,
  }),
  alerts: choice({
    path: 'monitoring.alerts',
    help: "add the set's alerts as a PrometheusRule",
    schema: z.boolean(),
    fallback: false,
    appliesTo: ({ monitoring }) => Boolean(monitoring?.alerts),
  }),
  dashboard: choice({
    path: 'monitoring.dashboard',
    help: "add the set's dashboard as a ConfigMap that Grafana's sidecar loads",
    schema: z.boolean(),
    fallback: false,
    appliesTo: ({ monitoring }) => Boolean(monitoring?.dashboard),
  }),
  monitoringLabels: choice({
    path: 'monitoring.labels',
    argument: 'labels',
    help: 'labels by which your Prometheus and Grafana select those objects',
    schema: labels,
    fallback: {},
    parse: pairs,
  }),
  skipCrds: choice({ path: 'skipCrds', help: 'leave out the CRDs', schema: z.boolean(), fallback: false }),
  skipNamespace: choice({ help: 'leave out the Namespace, as a chart does', schema: z.boolean(), fallback: false }),
} as const

export type ChoiceName = keyof typeof CHOICES
export type Choices = { readonly [Name in ChoiceName]: (typeof CHOICES)[Name]['fallback'] }
export type ChoiceFlags = { readonly [Name in ChoiceName]?: string | true }

export function flagOfOption(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`
}

export function parseChoices(flags: ChoiceFlags): Choices {
  const parsed = Object.entries<Choice>(CHOICES).map(([name, declared]) => {
    const given = flags[name as ChoiceName]
    return [name, given === undefined ? declared.fallback : parseChoice(name, declared, given)]
  })
  return Object.fromEntries(parsed)
}

function parseChoice(name: string, { schema, parse }: Choice, given: string | true): unknown {
  const refusal = (expected: string | undefined): Error =>
    new UsageError(`${flagOfOption(name)} is ${JSON.stringify(given)}: ${expected}`)
  let value: unknown
  try {
    value = parse && given !== true ? parse(given) : given
  } catch {
    throw refusal('expected JSON')
  }
  const { data, error } = schema.safeParse(value)
  const [issue] = error?.issues ?? []
  if (issue) throw refusal((issue.code === 'invalid_key' ? issue.issues[0] : issue)?.message)
  return data
}
