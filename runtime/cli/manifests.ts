import { stringify } from 'yaml'
import { describeSet } from '../api/describe.ts'
import { type FunctionSet, membersOf, settingsOf } from '../api/function-set.ts'
import type { Setting } from '../api/settings.ts'
import { tickTimes } from '../bridge/schedule/ticker.ts'
import { checkSenders } from '../host/authentication.ts'
import { selectFunctions } from '../host/selection.ts'
import { callerSettings } from '../host/settings/receiving.ts'
import { crdsOf } from '../manifests/crd.ts'
import { parseBroker, parseDestination } from '../manifests/eventing.ts'
import { manifestsOf } from '../manifests/index.ts'
import type { Manifest, Placement } from '../manifests/manifest.ts'
import { MODES, type Plan, TRIGGERS } from '../manifests/plan.ts'
import { rbacForAccount } from '../manifests/rbac.ts'
import { installationName, namesOf } from '../protocol/names.ts'
import { UsageError } from '../util/errors.ts'
import { hasUrlCredentials } from '../util/url-credentials.ts'
import { print, printJson, type SetCall } from './command.ts'
import { MANIFEST_SETTINGS, placementSettings } from './manifest-settings.ts'

export interface ManifestOptions {
  readonly image?: string
  readonly crds?: boolean
  readonly rightsFor?: string
  readonly mode?: string
  readonly trigger?: string
  readonly broker?: string
  readonly deadLetterSink?: string
  readonly eventSink?: string
  readonly serviceMonitor?: boolean
  readonly json?: boolean
}

const WHOLE_OR_PART = [
  'image',
  'mode',
  'trigger',
  'broker',
  'deadLetterSink',
  'eventSink',
  'serviceMonitor',
  'crds',
  'rightsFor',
] as const

const HOST = '[a-zA-Z0-9](?:[a-zA-Z0-9.-]*[a-zA-Z0-9])?(?::\\d+)?'
const PATH_PART = '[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*'
/** A first part is a registry only if it has a dot or a port, or is localhost. */
const IMAGE = new RegExp(
  `^(?:(?=[^/]*[.:])${HOST}/)?${PATH_PART}(?:/${PATH_PART})*(?::\\w[\\w.-]{0,127})?(?:@sha256:[0-9a-f]{64})?$`,
)

/** All is worked out before anything is printed, so that an error never leaves half an installation in a pipe. */
export async function manifests(given: SetCall<ManifestOptions>): Promise<void> {
  const { values, options } = given
  let items: Manifest[]
  const part = options.crds ? 'crds' : options.rightsFor === undefined ? undefined : 'rightsFor'
  // A whole installation uses leader election, which a set's `selection` may depend on.
  const set = selectFunctions(given.set, values, part ? undefined : (leaseOf(given) ?? ''))
  const call = { ...given, set }
  if (part) {
    const flag = (name: string): string => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`
    const other = WHOLE_OR_PART.find((name) => name !== part && options[name] !== undefined)
    if (other) throw new UsageError(`${flag(part)} prints only that part, so ${flag(other)} has no meaning with it`)
    items = options.rightsFor === undefined ? crdsOf(set) : rbacFor(call, options.rightsFor)
  } else {
    const plan = planFor(call)
    items = manifestsOf(plan)
    for (const note of notesOn(plan)) process.stderr.write(`ebbtide: ${note}\n`)
  }
  if (options.json) printJson({ apiVersion: 'v1', kind: 'List', items })
  else print(toYaml(items))
}

/** Kubernetes reads YAML 1.1, where an unquoted `no` or `010` is not text. */
function toYaml(items: readonly Manifest[]): string {
  return items
    .map((item) => stringify(item, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 }))
    .join('---\n')
    .trimEnd()
}

function planFor({ set, values, options }: SetCall<ManifestOptions>): Plan {
  const { image, serviceMonitor = false } = options
  if (!image)
    throw new UsageError(
      '--image is required: the image that `ebbtide build` and the Dockerfile made, as your cluster can pull it',
    )
  if (image.length > 512 || !IMAGE.test(image)) {
    throw new UsageError(
      `--image is ${JSON.stringify(image)}: expected [REGISTRY/]NAME[:TAG][@sha256:DIGEST], with the name in lower case`,
    )
  }
  const [mode, trigger] = [choice('mode', options.mode, MODES), choice('trigger', options.trigger, TRIGGERS)]
  if (mode === 'deployment' && trigger === 'pingsource') {
    throw new UsageError(
      '--mode deployment needs no Knative, but --trigger pingsource does: use --trigger bridge or cronjob',
    )
  }
  for (const group of settingsOf(set)) values.checkGiven(group)
  const shared = values.given([...MANIFEST_SETTINGS.shared, ...settingsOf(set)])
  const secret = fieldsOf(set).find(({ name, secret }) => secret && name in shared)
  const { instance: _instance, ...placement } = placementFor({ set, values })
  const { installation } = placement
  if (secret)
    throw new UsageError(
      `${secret.name} is secret and is never printed: take it out of the config file, and put it in the Secret ${installation}-secret-settings`,
    )
  const [withPassword] = Object.entries(shared).find(([, text]) => hasUrlCredentials(text)) ?? []
  if (withPassword) {
    throw new UsageError(
      `${withPassword} has credentials in its URL, which are never printed: put it in the Secret ${installation}-secret-settings`,
    )
  }
  const { allowUnauthenticated } = values.of(callerSettings)
  const senders =
    values
      .given([callerSettings])
      .ALLOW_SENDERS?.split(',')
      .map((sender) => sender.trim())
      .filter(Boolean) ?? []
  if (allowUnauthenticated && senders.length > 0)
    throw new UsageError('--allow-unauthenticated contradicts --allow-senders')
  checkSenders(set, values.of(callerSettings).senders)
  const description = describeSet(set, values)
  for (const { name, keys } of description.functions) if (keys.form === 'schedule') tickTimes(name, keys.timing)
  const { METRICS_SECURE: _planned, ...sharedByAll } = shared
  const bridgeOnly = bridgeSettings({ set, values })
  return {
    ...{ set, description, image, mode, trigger, serviceMonitor },
    ...placement,
    ...eventingFor(set, options, placement.namespace),
    senders: allowUnauthenticated ? undefined : senders,
    shared: sharedByAll,
    bridgeOnly,
  }
}

function eventingFor(
  set: FunctionSet,
  options: ManifestOptions,
  namespace: string,
): Pick<Plan, 'broker' | 'eventSink'> {
  const { broker, deadLetterSink, eventSink } = options
  if (broker && set.handlers.size === 0)
    throw new UsageError(`--broker has nothing to deliver to: ${set.name} has no onEvent function`)
  if (Boolean(broker) !== Boolean(deadLetterSink))
    throw new UsageError(
      'give --broker and --dead-letter-sink together: without the second, an event that fails is lost',
    )
  if (eventSink && !membersOf(set).some((declared) => 'emits' in declared && declared.emits?.length))
    throw new UsageError(`--event-sink has nothing to receive: no function of ${set.name} emits events`)
  return {
    broker:
      broker && deadLetterSink
        ? { ...parseBroker(broker, namespace), deadLetterSink: parseDestination('--dead-letter-sink', deadLetterSink) }
        : undefined,
    eventSink: eventSink ? parseDestination('--event-sink', eventSink) : undefined,
  }
}

function bridgeSettings(call: Pick<SetCall, 'set' | 'values'>): Record<string, string> {
  const { instance, installation, namespace } = placementFor(call)
  return {
    // A set may name a fixed Lease, and two instances that shared it would leave one of them never leading.
    ...(instance ? { LEADER_ELECTION_ID: namesOf(installation, namespace).leaderLease } : {}),
    ...call.values.given(MANIFEST_SETTINGS.bridge),
  }
}

function leaseOf(call: SetCall): string | undefined {
  return bridgeSettings(call).LEADER_ELECTION_ID ?? call.set.defaults?.LEADER_ELECTION_ID
}

function placementFor({
  set,
  values,
}: Pick<SetCall, 'set' | 'values'>): Placement & { secureMetrics: boolean; instance: string | undefined } {
  const { namespace = defaultNamespace(set), watchNamespace, instance, ...metrics } = values.of(placementSettings)
  // A set's own default is for the Deployment of a program that it replaces, where a proxy may guard the port.
  const secureMetrics = !('METRICS_SECURE' in values.given([placementSettings])) || metrics.secureMetrics !== false
  return { installation: installationName(set.name, instance), namespace, watchNamespace, secureMetrics, instance }
}

function rbacFor({ set, values }: SetCall, account: string): Manifest[] {
  if (!/^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/.test(account)) {
    throw new UsageError(`--rights-for is "${account}": expected the name of a ServiceAccount in --namespace`)
  }
  const { secureMetrics, ...placement } = placementFor({ set, values })
  const leaderLease = values.given(MANIFEST_SETTINGS.bridge).LEADER_ELECTION_ID ?? set.defaults?.LEADER_ELECTION_ID
  return rbacForAccount(
    set,
    placement,
    { authentication: true, issuedCertificate: true, secureMetrics, leaderLease },
    account,
  )
}

function choice<T extends string>(flag: string, given: string | undefined, choices: readonly [T, ...T[]]): T {
  const found = choices.find((each) => each === (given ?? choices[0]))
  if (!found) throw new UsageError(`--${flag} is "${given}": expected one of ${choices.join(', ')}`)
  return found
}

function fieldsOf(set: FunctionSet): Setting[] {
  return settingsOf(set).flatMap(({ fields }) => Object.values(fields))
}

/** A set that replaces another program lives where that one did. */
function defaultNamespace(set: FunctionSet): string {
  return fieldsOf(set).find(({ name }) => name === 'POD_NAMESPACE')?.default ?? `${set.name}-system`
}

function notesOn({ set, shared, installation, namespace, trigger, broker, senders }: Plan): string[] {
  const missing = fieldsOf(set).filter(
    ({ name, schema, default: fallback }) => !(name in shared) && !schema.safeParse(fallback).success,
  )
  const notes = [...new Set(missing)].map(({ name, secret }) => {
    const place = secret
      ? `the Secret ${installation}-secret-settings`
      : `its flag, or the ConfigMap ${installation}-settings`
    return `the functions will not start without ${name}: set it through ${place} in ${namespace}`
  })
  const sender = trigger === 'pingsource' ? 'PingSource' : broker && 'Trigger'
  if (sender && senders?.length === 0) {
    notes.push(
      `the bridge will refuse the ${sender}'s ${broker ? 'events' : 'ticks'} until it knows the sender. Turn on Knative Eventing's ` +
        `authentication-oidc feature, read the account from the ${sender}'s status.auth, and print the manifests again ` +
        `with --allow-senders ${broker?.namespace ?? namespace}/ACCOUNT. Or give --allow-unauthenticated, which leaves it to the NetworkPolicy.`,
    )
  }
  return notes
}
