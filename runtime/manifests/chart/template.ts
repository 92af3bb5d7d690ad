import { groupBy } from '../../util/collections.ts'
import { isJsonObject } from '../../util/json.ts'
import { toYaml } from '../yaml.ts'
import { align, identified } from './align.ts'
import { type Case, conditionFor } from './cases.ts'
import { hasLate, quoted, readLate } from './late.ts'

/* Folds what a section gives in each case into one Go template: what the cases share is written once. */

type Lines = string[]
/** The key of a map's field, or none for a list's item. */
type Key = string | undefined

export function templateOf(cases: readonly Case<readonly unknown[]>[]): Lines {
  const lists = cases.map(({ answers, value }) => ({ answers, value: identified(value) }))
  // The order of objects means nothing to Helm.
  const sorted = (): typeof lists => lists.map((each) => ({ ...each, value: [...each.value].sort() }))
  const documents = align(lists) ?? align(sorted()) ?? []
  return documents.flatMap((row) => guarded(row, cases, ['---', ...fields(row)]))
}

export function action(text: string): string {
  return `{{- ${text} }}`
}

/** An expression that is all of an action needs no parentheses of its own. */
export function bare(expression: string): string {
  return /^\(.*\)$/s.test(expression) ? expression.slice(1, -1) : expression
}

function guarded(present: readonly Case[], all: readonly Case[], lines: Lines): Lines {
  if (present.length === all.length) return lines
  const has = new Set(present.map(({ answers }) => answers))
  const absent = all.filter(({ answers }) => !has.has(answers))
  return [action(`if ${bare(conditionFor(present, absent))}`), ...lines, action('end')]
}

function fields(cases: readonly Case[]): Lines {
  const defined = cases.flatMap(({ answers, value }) =>
    Object.entries(value as object).flatMap(([key, field]) =>
      field === undefined ? [] : { key, answers, value: field },
    ),
  )
  const rows = [...groupBy(defined, ({ key }) => key)]
  const spread = rows.flatMap(([key]) => readLate(key)?.expression ?? [])
  return rows.flatMap(([key, row]) => {
    const entries = readLate(key)?.expression
    if (entries) {
      const entry = '{{ toJson $key }}: {{ toJson $value }}'
      return guarded(row, cases, [action(`range $key, $value := ${entries}`), entry, action('end')])
    }
    // As in JavaScript, what is spread last replaces a field of the same name.
    const tests = spread.map((map) => action(`if not (hasKey ${map} ${quoted(key)})`))
    return guarded(row, cases, [...tests, ...node(key, row), ...tests.map(() => action('end'))])
  })
}

function node(key: Key, cases: readonly Case[]): Lines {
  const [{ value } = { value: null }] = cases
  const json = JSON.stringify(value)
  const isShared = cases.every((each) => each.value === value || JSON.stringify(each.value) === json)
  if (isShared && !hasLate(json)) return constant(key, value)
  if (isShared && typeof value === 'string') return lateValue(key, value)
  // What all cases share has no conditions in it, so one of them will do.
  const distinct = isShared ? cases.slice(0, 1) : cases
  if (cases.every((each) => isJsonObject(each.value) && !isEmpty(each.value))) return nested(key, fields(distinct))
  const rows = cases.every((each) => Array.isArray(each.value) && !isEmpty(each.value))
    ? align(distinct.map((each) => ({ ...each, value: identified(each.value as unknown[]) })))
    : undefined
  if (!rows) return alternatives(key, cases)
  return nested(
    key,
    rows.flatMap((row) => guarded(row, distinct, node(undefined, row))),
  )
}

function isEmpty(value: object): boolean {
  return Object.values(value).every((each) => each === undefined)
}

function alternatives(key: Key, cases: readonly Case[]): Lines {
  const groups = [...groupBy(cases, ({ value }) => JSON.stringify(value)).values()]
  const branches = groups.flatMap((group, index) => {
    const later = groups.slice(index + 1).flat()
    const test = later.length > 0 ? `if ${bare(conditionFor(group, later))}` : ''
    return [action(index === 0 ? test : `else ${test}`.trim()), ...node(key, group)]
  })
  return [...branches, action('end')]
}

function constant(key: Key, value: unknown): Lines {
  const yaml = toYaml(key === undefined ? [value] : { [key]: value })
  return yaml.replaceAll('{{', '{{"{{"}}').replace(/\n$/, '').split('\n')
}

/** JSON is YAML, and keeps whatever a user gave as one value of its own type. */
function lateValue(key: Key, text: string): Lines {
  const { form, expression = '' } = readLate(text) ?? {}
  const line = (value: string): string => `${lead(key)} {{ toJson ${value} }}`
  if (form === 'value') return [line(expression)]
  return [action(`${form === 'items' ? 'range' : 'with'} ${bare(expression)}`), line('.'), action('end')]
}

function lead(key: Key): string {
  return key === undefined ? '-' : toYaml({ [key]: 0 }).replace(/ 0\n$/, '')
}

function nested(key: Key, lines: Lines): Lines {
  const [first = '', ...rest] = lines.map((line) => line && `  ${line}`)
  const sharesLine = key === undefined && !first.startsWith('  {{-')
  return sharesLine ? [`-${first.slice(1)}`, ...rest] : [lead(key), first, ...rest]
}
