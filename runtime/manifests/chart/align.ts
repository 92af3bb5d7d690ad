import { isJsonObject } from '../../util/json.ts'
import type { Case } from './cases.ts'

/**
 * Lines up the items of a list, or the fields of a map, across cases. Each row has one item, in the cases that have it,
 * and the rows keep every case's order. `undefined` if the cases disagree on that order.
 */
export function align(cases: readonly Case<readonly (readonly [id: string, item: unknown])[]>[]): Case[][] | undefined {
  const rows = new Map<string, { readonly cases: Case[]; readonly follows: Set<string> }>()
  for (const { answers, value: items } of cases) {
    let previous: string | undefined
    for (const [id, value] of items) {
      const row = rows.get(id) ?? { cases: [], follows: new Set() }
      rows.set(id, row)
      row.cases.push({ answers, value })
      if (previous !== undefined) row.follows.add(previous)
      previous = id
    }
  }
  const ordered: Case[][] = []
  while (rows.size > 0) {
    const next = [...rows].find(([, { follows }]) => [...follows].every((id) => !rows.has(id)))
    if (!next) return undefined
    rows.delete(next[0])
    ordered.push(next[1].cases)
  }
  return ordered
}

/** Gives each item of a list what tells it from the others: its name if it has one, or else all of it. */
export function identified(items: readonly unknown[]): [id: string, item: unknown][] {
  const seen = new Map<string, number>()
  return items.map((item) => {
    const id = identityOf(item)
    seen.set(id, (seen.get(id) ?? 0) + 1)
    return [`${seen.get(id)} ${id}`, item]
  })
}

function identityOf(item: unknown): string {
  if (!isJsonObject(item)) return JSON.stringify(item)
  const { apiVersion, kind, metadata, name } = item
  if (isJsonObject(metadata)) return [apiVersion, kind, metadata.namespace, metadata.name].join(' ')
  return typeof name === 'string' ? name : JSON.stringify(item)
}
