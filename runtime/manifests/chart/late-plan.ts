import { describeSet } from '../../api/describe.ts'
import type { FunctionSet } from '../../api/function-set.ts'
import type { SetDescription } from '../../protocol/description.ts'
import { namesOf } from '../../protocol/names.ts'
import { CHOICES, type ChoiceName } from '../choices.ts'
import type { Destination, Plan, Sizing } from '../plan.ts'
import { askSetting, valuesFrom } from './asked-settings.ts'
import { type Ask, holds, refusing } from './cases.ts'
import { type Chart, include, settingText } from './chart.ts'
import { expressionOf, late, lateEntries, lateItems, lateOptional, listOf, quoted } from './late.ts'
import { lateTicks } from './schedules.ts'

/* In a template, `$f` holds what `facts.ts` works out from the values. */

interface Selected {
  readonly set: FunctionSet
  readonly description: SetDescription
}

const value = (name: ChoiceName): string => `$.Values.${CHOICES[name].path}`

/** Makes the plan of each case of a chart. A field asks its question only when it is read. */
export function planner(chart: Chart): (ask: Ask) => Plan {
  const selected = selector(chart)
  return (ask) => {
    let chosen: Selected | undefined
    return latePlan(chart, ask, () => (chosen ??= selected(ask)))
  }
}

/** Selecting and describing a set takes far longer than printing it, and most cases share the result. */
function selector(chart: Chart): (ask: Ask) => Selected {
  const known: { readonly read: Map<string, string | undefined>; lease: string; selected: Selected }[] = []
  const { selection, defaults } = chart.set
  // Only a `choose` that takes a second argument is told of the Lease. The one name that it can know is the set's own.
  const fixedLease = selection && selection.choose.length > 1 ? defaults?.LEADER_ELECTION_ID : undefined
  return (ask) => {
    const lease = fixedLease && holds(ask, `(eq ${leaseOf(chart)} ${quoted(fixedLease)})`) ? fixedLease : ''
    const earlier = known.find(
      (each) => each.lease === lease && [...each.read].every(([name, text]) => askSetting(chart, ask, name) === text),
    )
    if (earlier) return earlier.selected
    const read = new Map<string, string | undefined>()
    const asked = valuesFrom(chart, (name) => read.set(name, askSetting(chart, ask, name)).get(name))
    const written = valuesFrom(chart, (name) => chart.given[name])
    const set = refusing(() => chart.select(asked, lease))
    const selected = { set, description: describeSet(set, written) }
    known.push({ read, lease, selected })
    return selected
  }
}

function leaseOf({ set }: Chart): string {
  const own = expressionOf(namesOf(late('$f.installation'), '').leaderLease)
  const fixed = set.defaults?.LEADER_ELECTION_ID
  const fallback = fixed ? `(ternary ${quoted(fixed)} ${own} (empty $f.instance))` : own
  return `(default ${fallback} ${settingText('LEADER_ELECTION_ID')})`
}

function latePlan(chart: Chart, ask: Ask, selected: () => Selected): Plan {
  const [namespace, installation] = [late('$.Release.Namespace'), late('$f.installation')]
  const offers = (name: ChoiceName): boolean => CHOICES[name].appliesTo?.(chart.set) ?? true
  const isOn = (name: ChoiceName): boolean => offers(name) && holds(ask, value(name))
  const oneOf = <const T extends string>(expression: string, ...all: T[]): T =>
    ask(all.map((each) => [`(eq ${expression} ${quoted(each)})`, each]))
  /** The manifests compare namespaces, so one that is ours must be the same text. */
  const namespaceIn = (expression: string): string =>
    holds(ask, `(eq ${expression} $.Release.Namespace)`) ? namespace : late(expression)
  const destination = (name: ChoiceName): Destination | undefined => {
    if (!isOn(name)) return undefined
    const isUrl = holds(ask, `(contains "://" ${value(name)})`)
    return isUrl ? { uri: late(value(name)) } : { ref: late(`(fromJson ${include(chart, 'reference', value(name))})`) }
  }
  const sizing = (part: 'bridge' | 'functions'): Sizing => ({
    replicas: late(value(`${part}Replicas`)),
    resources: late(`$f.${part}.resources`),
    get heap() {
      return holds(ask, `$f.${part}.heap`) ? late<number>(`$f.${part}.heap`) : undefined
    },
    settings: lateItems(`$f.${part}.settings`),
  })
  const joined = (list: string): string[] => (holds(ask, list) ? [late(`(join "," ${list})`)] : [])
  return {
    namespace,
    installation,
    get watchNamespace() {
      return holds(ask, '$f.watchNamespace') ? namespaceIn('$f.watchNamespace') : undefined
    },
    get set() {
      return selected().set
    },
    get description() {
      return selected().description
    },
    image: late('$f.image'),
    imagePullPolicy: lateOptional(value('imagePullPolicy')),
    get mode() {
      return oneOf('$f.mode', 'knative', 'deployment')
    },
    get trigger() {
      return offers('trigger') ? oneOf(value('trigger'), 'bridge', 'pingsource', 'cronjob') : 'bridge'
    },
    get ticks() {
      const { trigger } = this
      return trigger === 'bridge' ? [] : lateTicks(chart, ask, this.set, trigger)
    },
    clusterDomain: late(value('clusterDomain')),
    webhookPort: offers('webhookPort') ? late(value('webhookPort')) : chart.choices.webhookPort,
    leaderLease: late(leaseOf(chart)),
    bridge: sizing('bridge'),
    functions: sizing('functions'),
    scheduling: {
      imagePullSecrets: lateOptional(value('imagePullSecrets')),
      nodeSelector: lateOptional(value('nodeSelector')),
      tolerations: lateOptional(value('tolerations')),
      affinity: lateOptional(value('affinity')),
      priorityClassName: lateOptional(value('priorityClassName')),
    },
    get broker() {
      if (!isOn('broker')) return undefined
      const parts = `(splitList "/" ${value('broker')})`
      return {
        name: late(`(last ${parts})`),
        namespace: namespaceIn(`(last (initial (prepend ${parts} $.Release.Namespace)))`),
      }
    },
    get deadLetterSink() {
      return destination('deadLetterSink')
    },
    get eventSink() {
      return destination('eventSink')
    },
    get serviceMonitor() {
      return isOn('serviceMonitor')
    },
    get secureMetrics() {
      return holds(ask, '$f.secureMetrics')
    },
    get metricsReaders() {
      return isOn('metricsReaders') ? lateItems<object>('$f.metricsReaders') : []
    },
    get monitoring() {
      const { alerts, dashboard } = chart.monitoring
      return { alerts: isOn('alerts') ? alerts : undefined, dashboard: isOn('dashboard') ? dashboard : undefined }
    },
    monitoringLabels: lateEntries(`(default dict ${value('monitoringLabels')})`),
    get hasCrds() {
      return !isOn('skipCrds')
    },
    get allowsAnyone() {
      return holds(ask, '$f.allowsAnyone')
    },
    senders: {
      get all() {
        return joined('$f.senders')
      },
      namespaces: lateItems('$f.senderNamespaces'),
      ofRoutes: (names) =>
        joined(`(fromJsonArray ${include(chart, 'routeSenders', `(list $f.senders ${listOf(names)})`)})`),
    },
    shorten: (name) => late(include(chart, 'shortName', expressionOf(name))),
  }
}
