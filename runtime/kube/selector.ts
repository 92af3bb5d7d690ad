import { truncate } from '../util/errors.ts'

export type Labels = Readonly<Record<string, string>>

/** The selector that Kubernetes objects carry, as in a Deployment's `spec.selector`. */
export interface LabelSelector {
  readonly matchLabels?: Labels | undefined
  readonly matchExpressions?:
    | readonly { readonly key: string; readonly operator: string; readonly values?: readonly string[] | undefined }[]
    | undefined
}

/** Plain labels that must all match, a structured selector, or `kubectl`'s text form (`tier in (a,b),!legacy`). */
export type Selector = Labels | LabelSelector | string

export const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'] as const

export interface Requirement {
  readonly key: string
  readonly operator: (typeof OPERATORS)[number]
  readonly values: readonly string[]
}

const NAME = '[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?'
const PART = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?'
const KEY = new RegExp(`^(?:(?=[^/]{1,253}/)${PART}(?:\\.${PART})*/)?${NAME}$`)
const VALUE = new RegExp(`^(?:${NAME})?$`)

export class SelectorError extends Error {
  override readonly name = 'SelectorError'
}

/** Checks every key and value, so that text from a user's object cannot add a clause of its own. */
export function toRequirements(selector: Selector): Requirement[] {
  if (typeof selector === 'string') return parseText(selector)
  const { matchLabels, matchExpressions } = isPlainLabels(selector)
    ? { matchLabels: selector, matchExpressions: [] }
    : selector
  return [
    ...Object.entries(matchLabels ?? {}).map(([key, value]) => requirement(key, 'In', [value])),
    ...(matchExpressions ?? []).map(({ key, operator, values }) => requirement(key, operator, values ?? [])),
  ]
}

function isPlainLabels(selector: Labels | LabelSelector): selector is Labels {
  return Object.entries(selector).every(
    ([key, value]) => typeof value === 'string' || (key !== 'matchLabels' && key !== 'matchExpressions'),
  )
}

const shown = (text: unknown): string => truncate(String(text), 320)

function requirement(key: string, operatorName: string, values: readonly string[]): Requirement {
  const operator = OPERATORS.find((known) => known === operatorName)
  if (!operator)
    throw new SelectorError(`"${shown(operatorName)}" is not a selector operator: use ${OPERATORS.join(', ')}`)
  if (!KEY.test(key)) throw new SelectorError(`"${shown(key)}" is not a valid label key`)
  for (const value of values) {
    if (typeof value !== 'string' || !VALUE.test(value)) {
      throw new SelectorError(`"${shown(value)}" is not a valid value for the label ${key}`)
    }
  }
  const takesValues = operator === 'In' || operator === 'NotIn'
  if (takesValues !== values.length > 0) {
    throw new SelectorError(`${operator} on the label ${key} takes ${takesValues ? 'at least one value' : 'no values'}`)
  }
  return { key, operator, values }
}

/** Splits at the commas that are outside parentheses. */
function clausesOf(text: string): string[] {
  const clauses: string[] = []
  let start = 0
  let isInList = false
  for (const { 0: mark, index } of text.matchAll(/[(),]/g)) {
    if (mark !== ',') isInList = mark === '('
    else if (!isInList) {
      clauses.push(text.slice(start, index))
      start = index + 1
    }
  }
  return [...clauses, text.slice(start)]
}

function parseText(text: string): Requirement[] {
  if (text.trim() === '') return []
  return clausesOf(text).map((clause) => {
    const trimmed = clause.trim()
    const [, setKey, word, list] = /^(\S+)\s+(in|notin)\s*\((.*)\)$/.exec(trimmed) ?? []
    if (setKey !== undefined && list !== undefined) {
      const values = list.split(',').map((value) => value.trim())
      return requirement(setKey, word === 'in' ? 'In' : 'NotIn', values)
    }
    const [, key, sign, value] = /^([^!=]+)(!=|==?)(.*)$/.exec(trimmed) ?? []
    if (key !== undefined && value !== undefined) {
      return requirement(key.trim(), sign === '!=' ? 'NotIn' : 'In', [value.trim()])
    }
    return trimmed.startsWith('!')
      ? requirement(trimmed.slice(1).trim(), 'DoesNotExist', [])
      : requirement(trimmed, 'Exists', [])
  })
}

export function formatRequirements(requirements: readonly Requirement[]): string {
  const clause = ({ key, operator, values }: Requirement): string => {
    if (operator === 'Exists') return key
    if (operator === 'DoesNotExist') return `!${key}`
    if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`
    return `${key} ${operator === 'In' ? 'in' : 'notin'} (${values.join(',')})`
  }
  return requirements.map(clause).join(',')
}

export function meetsRequirements(requirements: readonly Requirement[], labels: Labels | undefined): boolean {
  return requirements.every(({ key, operator, values }) => {
    const value = labels && Object.hasOwn(labels, key) ? labels[key] : undefined
    const found = value !== undefined && (values.length === 0 || values.includes(value))
    return found === (operator === 'In' || operator === 'Exists')
  })
}

/** Whether `labels` satisfy `selector`. An empty selector matches everything; an invalid one throws. */
export function matchesSelector(selector: Selector, labels: Labels | undefined): boolean {
  return meetsRequirements(toRequirements(selector), labels)
}
