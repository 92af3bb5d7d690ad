import type { Selectors } from '../../api/application-definition.ts'
import { sha256 } from '../../api/names.ts'
import { sortedJson } from '../../util/sorted-json.ts'

type Selector = NonNullable<Selectors['include']>[number]

/** Byte for byte as Go writes the selectors, so that a takeover changes no digest and no tenant's access is judged again. */
export function selectorsDigest({ exclude = [], include = [] }: Selectors = {}): string {
  const json = objectOf({ exclude: listOf(exclude.map(selectorJson)), include: listOf(include.map(selectorJson)) })
  return sha256(json.replace(/[<>&\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`))
}

function selectorJson({ matchLabels = {}, matchExpressions = [], resourceNames = [] }: Selector): string {
  const expressions = matchExpressions.map(({ key, operator, values }) =>
    JSON.stringify({ key, operator, values: values?.length ? values : undefined }),
  )
  return objectOf({
    matchLabels: sortedJson(matchLabels),
    matchExpressions: listOf(expressions),
    resourceNames: JSON.stringify(resourceNames),
  })
}

function listOf(items: readonly string[]): string {
  return `[${items.join(',')}]`
}

function objectOf(fields: Readonly<Record<string, string>>): string {
  const filled = Object.entries(fields).filter(([, json]) => json !== '[]' && json !== '{}')
  return `{${filled.map(([name, json]) => `"${name}":${json}`).join(',')}}`
}
