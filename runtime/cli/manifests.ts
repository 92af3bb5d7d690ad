import { readFile } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { describeSet } from '../api/describe.ts'
import { settingsOf } from '../api/function-set.ts'
import { tickTimes } from '../bridge/schedule/ticker.ts'
import { checkSenders } from '../host/authentication.ts'
import { selectFunctions } from '../host/selection.ts'
import { callerSettings } from '../host/settings/receiving.ts'
import type { Chart } from '../manifests/chart/chart.ts'
import { chartOf } from '../manifests/chart/index.ts'
import { CHOICES, type ChoiceFlags, type Choices, flagOfOption, parseChoices } from '../manifests/choices.ts'
import { crdsOf } from '../manifests/crd.ts'
import { keptOnRemoval } from '../manifests/gitops.ts'
import { splitImage } from '../manifests/image.ts'
import { manifestsOf } from '../manifests/index.ts'
import type { Manifest, Placement } from '../manifests/manifest.ts'
import { defaultNamespace, namespaceOf } from '../manifests/namespace.ts'
import { plainPlan, type Request } from '../manifests/plain-plan.ts'
import type { MonitoringFiles } from '../manifests/plan.ts'
import { rbacForAccount } from '../manifests/rbac.ts'
import { toYaml } from '../manifests/yaml.ts'
import { installationName, namesOf } from '../protocol/names.ts'
import { UsageError } from '../util/errors.ts'
import { ownPackage, packageRoot } from '../util/package-root.ts'
import { hasUrlCredentials } from '../util/url-credentials.ts'
import { print, printJson, type SetCall } from './command.ts'
import { isShipped, type Shipped } from './load-set.ts'
import { fieldsOf, notesOn, refuseSecrets, refuseUnstartable } from './manifest-checks.ts'
import { MANIFEST_SETTINGS, placementSettings } from './manifest-settings.ts'
import { writeChart } from './write-chart.ts'

export interface ManifestOptions extends ChoiceFlags {
  readonly image?: string
  readonly chart?: string
  readonly chartVersion?: string
  readonly crds?: boolean
  readonly rightsFor?: string
  readonly json?: boolean
}

const WHOLE_OR_PART = ['image', 'chart', ...Object.keys(CHOICES), 'crds', 'rightsFor'] as (keyof ManifestOptions)[]
/** The manifests follow from these settings, and give the Pods what they need of them. */
const PLANNED = [
  'METRICS_SECURE',
  'LEADER_ELECTION_ID',
  'POD_NAMESPACE',
  ...fieldsOf([callerSettings]).map(({ name }) => name),
]

/** All is worked out before anything is printed, so that an error never leaves half an installation in a pipe. */
export async function manifests(given: SetCall<ManifestOptions>, shipped: Shipped): Promise<void> {
  const { values, options } = given
  checkChartVersion(options)
  const part = options.crds ? 'crds' : options.rightsFor === undefined ? undefined : 'rightsFor'
  // A whole installation uses leader election, which a set's `selection` may depend on.
  const set = selectFunctions(given.set, values, part ? undefined : leaseOf(given))
  const call = { ...given, set }
  if (part) {
    const other = WHOLE_OR_PART.find((name) => name !== part && options[name] !== undefined)
    if (other)
      throw new UsageError(
        `${flagOfOption(part)} prints only that part, so ${flagOfOption(other)} has no meaning with it`,
      )
    if (options.rightsFor !== undefined) return printItems(rbacFor(call, options.rightsFor), options)
    return printItems(crdsOf(set, placementFor(call)).map(keptOnRemoval), options)
  }
  const request = requestFor(call, await monitoringFiles(call, shipped))
  const plan = plainPlan(request)
  if (options.chart !== undefined) {
    const files = chartOf(chartFor(given, request))
    await writeChart(options.chart, files)
    if (options.json) return printJson({ directory: resolve(options.chart), files: [...files.keys()].sort() })
    return print(`Wrote the chart of ${set.name} to ${options.chart}`)
  }
  const items = [...(request.choices.skipNamespace ? [] : [namespaceOf(set, plan)]), ...manifestsOf(plan)]
  for (const note of notesOn(plan, request.shared)) process.stderr.write(`ebbtide: ${note}\n`)
  printItems(items, options)
}

function checkChartVersion({ chart, chartVersion }: ManifestOptions): void {
  if (chartVersion === undefined) return
  if (chart === undefined) throw new UsageError('--chart-version needs --chart')
  if (!/^\d+\.\d+\.\d+(-[-.\w]+)?(\+[-.\w]+)?$/.test(chartVersion))
    throw new UsageError(`--chart-version is "${chartVersion}": expected a version such as 1.2.0`)
}

function printItems(items: readonly Manifest[], { json }: ManifestOptions): void {
  if (json) printJson({ apiVersion: 'v1', kind: 'List', items })
  else print(items.map(toYaml).join('---\n').trimEnd())
}

function requestFor(call: SetCall<ManifestOptions>, monitoring: MonitoringFiles): Request {
  const { set, values, options } = call
  const { image = '' } = options
  if (image) splitImage(image)
  else if (options.chart === undefined)
    throw new UsageError(
      '--image is required: the image that `ebbtide build` and the Dockerfile made, as your cluster can pull it',
    )
  const choices = choicesIn(options)
  const placement = placementFor(call)
  const shared = values.given([...MANIFEST_SETTINGS.shared, ...settingsOf(set)])
  for (const group of settingsOf(set)) values.checkGiven(group)
  refuseSecrets(set, shared, placement.installation)
  refuseUnstartable(set, values.with({ POD_NAMESPACE: placement.namespace }), placement.installation)
  const { allowUnauthenticated: allowsAnyone, senders } = values.of(callerSettings)
  checkSenders(set, senders)
  const description = describeSet(set, values)
  for (const { name, keys } of description.functions) if (keys.form === 'schedule') tickTimes(name, keys.timing)
  const unplanned = (settings: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(settings).filter(([name]) => !PLANNED.includes(name)))
  return {
    ...{ set, description, image, choices, monitoring, allowsAnyone, ...placement },
    leaderLease: leaseOf(call),
    senders:
      values
        .given([callerSettings])
        .ALLOW_SENDERS?.split(/[\s,]+/)
        .filter(Boolean) ?? [],
    shared: unplanned(shared),
    bridgeOnly: unplanned(values.given(MANIFEST_SETTINGS.bridge)),
  }
}

function choicesIn(options: ManifestOptions): Choices {
  // First, as the error for a bad value shows it.
  const exposed = (['eventSink', 'deadLetterSink'] as const).find((name) => hasUrlCredentials(String(options[name])))
  if (exposed) throw new UsageError(`${flagOfOption(exposed)} has credentials in its URL, which are never printed`)
  return parseChoices(options)
}

function chartFor(
  { set, values, options }: SetCall<ManifestOptions>,
  { image, choices, monitoring, namespace }: Request,
): Chart {
  const shared = [...settingsOf(set), ...MANIFEST_SETTINGS.shared]
  const all = [...shared, ...MANIFEST_SETTINGS.bridge, callerSettings]
  const unplanned = (groups: typeof all): Chart['settings']['shared'] =>
    fieldsOf(groups).filter(({ name }) => !PLANNED.includes(name))
  return {
    ...{ set, choices, monitoring, image: image || undefined, version: options.chartVersion ?? ownPackage().version },
    given: { ...values.given(all), POD_NAMESPACE: namespace },
    settings: {
      shared: unplanned(shared),
      bridgeOnly: unplanned([...MANIFEST_SETTINGS.bridge]),
      // A release's namespace is Helm's to say.
      planned: fieldsOf(all).filter(({ name }) => PLANNED.includes(name) && name !== 'POD_NAMESPACE'),
    },
    select: (chosen, leaderLease) => selectFunctions(set, chosen, leaderLease),
  }
}

async function monitoringFiles({ set, reference }: SetCall, shipped: Shipped): Promise<MonitoringFiles> {
  const home = isShipped(reference, shipped) ? packageRoot() : dirname(reference)
  const read = async (path: string | undefined): Promise<string | undefined> =>
    path && readFile(resolve(home, path), 'utf8')
  return { alerts: await read(set.monitoring?.alerts), dashboard: await read(set.monitoring?.dashboard) }
}

function leaseOf(call: SetCall): string {
  const { installation, namespace } = placementFor(call)
  // A set may name a fixed Lease, and two instances that shared it would leave one of them never leading.
  const fixed = installation === call.set.name ? call.set.defaults?.LEADER_ELECTION_ID : undefined
  const given = call.values.given(MANIFEST_SETTINGS.bridge).LEADER_ELECTION_ID
  return given || fixed || namesOf(installation, namespace).leaderLease
}

function placementFor({ set, values }: SetCall): Placement & { secureMetrics: boolean } {
  const { namespace = defaultNamespace(set), watchNamespace, instance, ...metrics } = values.of(placementSettings)
  // A set's own default is for the Deployment of a program that it replaces, where a proxy may guard the port.
  const secureMetrics = !('METRICS_SECURE' in values.given([placementSettings])) || metrics.secureMetrics !== false
  return { installation: installationName(set.name, instance), namespace, watchNamespace, secureMetrics }
}

function rbacFor(call: SetCall, account: string): Manifest[] {
  const { set, values } = call
  if (!/^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/.test(account)) {
    throw new UsageError(`--rights-for is "${account}": expected the name of a ServiceAccount in --namespace`)
  }
  const { secureMetrics, ...placement } = placementFor(call)
  const leaderLease = values.given(MANIFEST_SETTINGS.bridge).LEADER_ELECTION_ID ?? set.defaults?.LEADER_ELECTION_ID
  return rbacForAccount(
    set,
    placement,
    { authentication: true, issuedCertificate: true, secureMetrics, leaderLease },
    account,
  )
}
