import { INSTALLATION_LABEL } from '../../protocol/names.ts'
import { groupBy } from '../../util/collections.ts'
import { CHECKS, refuse } from '../check.ts'
import { labelled, SECTIONS } from '../index.ts'
import { undeployHook } from '../undeploy.ts'
import { toYaml } from '../yaml.ts'
import { type Case, conditionFor, type Exploration, explore } from './cases.ts'
import { type Chart, include } from './chart.ts'
import { helpersOf } from './helpers.ts'
import { quoted } from './late.ts'
import { planner } from './late-plan.ts'
import { action, bare, templateOf } from './template.ts'
import { requiredValuesFile, schemaFile, valuesFile } from './values.ts'

/** In the first line of each file that may be replaced when the chart is written again. */
export const GENERATED = 'Written by ebbtide manifests --chart. Do not edit.'

/**
 * Without a cluster, `lookup` finds not even an empty list. So `helm template` leaves the hook out: whatever applied its
 * output would run the hook at once, and take the installation down.
 */
const HAS_CLUSTER = 'lookup "v1" "ServiceAccount" $.Release.Namespace ""'

/**
 * A Helm chart, by file name. It has no description of its own: each section of the plain manifests is run for every case
 * of the values, and the results are folded into a template.
 */
export function chartOf(chart: Chart): Map<string, string> {
  const planOf = planner(chart)
  const sections = Object.entries({ ...SECTIONS, undeploy: labelled(undeployHook) }).map(
    ([name, section]) => [name, explore((ask) => section(planOf(ask)))] as const,
  )
  const checks = CHECKS.map((check) => explore((ask) => refuse(check(planOf(ask)))))
  const header = `{{- /* ${GENERATED} */}}`
  const facts = action(`$f := fromJson ${include(chart, 'facts', '$')}`)
  const file = (lines: readonly string[]): string => `${[header, facts, ...lines].join('\n')}\n`
  const templates = sections.flatMap(([name, { cases }]): [string, string][] => {
    const lines = templateOf(cases)
    const all = name === 'undeploy' ? [action(`if ${HAS_CLUSTER}`), ...lines, action('end')] : lines
    return lines.length > 0 ? [[`templates/${name}.yaml`, file(all)]] : []
  })
  return new Map([
    ['Chart.yaml', `# ${GENERATED}\n${toYaml(metadataOf(chart))}`],
    ['values.yaml', `# ${GENERATED}\n${valuesFile(chart)}`],
    ['values.schema.json', schemaFile(chart)],
    ['ci/required-values.yaml', `# ${GENERATED}\n${requiredValuesFile(chart)}`],
    ['templates/_helpers.tpl', `${header}\n\n${helpersOf(chart)}`],
    ['templates/checks.yaml', file(refusalsIn([...checks, ...sections.map(([, found]) => found)]))],
    ['templates/NOTES.txt', file([NOTES])],
    ...templates,
  ])
}

function metadataOf({ set, version }: Chart): object {
  const description = `The ${set.name} set of Ebbtide functions, with its bridge`
  return { apiVersion: 'v2', name: set.name, description, type: 'application', version, appVersion: version }
}

function refusalsIn(explorations: readonly Exploration<unknown>[]): string[] {
  const all = explorations.flatMap(({ refusals }) => refusals)
  // Many sections meet the same refusal, some only after questions that have no bearing on it.
  const isImplied = ({ answers, value }: Case<string>): boolean =>
    all.some(
      (other) =>
        other.value === value &&
        other.answers.size < answers.size &&
        [...other.answers].every(([question, answer]) => answers.get(question) === answer),
    )
  const tests = explorations.flatMap(({ cases, refusals }) => {
    const needed = refusals.filter((each) => !isImplied(each))
    return [...groupBy(needed, ({ value }) => value)].map(([reason, refused]) => {
      const condition = conditionFor(refused, [...cases, ...refusals.filter(({ value }) => value !== reason)])
      return [action(`if ${bare(condition)}`), `  ${action(`fail ${quoted(reason)}`)}`, action('end')].join('\n')
    })
  })
  return [...new Set(tests)]
}

const NOTES = `{{ $f.installation }} is installed in {{ $.Release.Namespace }}, in the mode {{ $f.mode }}. To wait until it is ready:

  kubectl -n {{ $.Release.Namespace }} rollout status deployment -l '${INSTALLATION_LABEL}={{ $f.installation }},!serving.knative.dev/service' --timeout=5m
{{- if eq $f.mode "knative" }}
  kubectl -n {{ $.Release.Namespace }} wait --for=condition=Ready ksvc -l ${INSTALLATION_LABEL}={{ $f.installation }} --timeout=5m
{{- end }}`
