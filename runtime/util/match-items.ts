import { groupBy } from './collections.ts'
import { isJsonObject } from './json.ts'

/** The fields by which Kubernetes' conventions tell the items of a list apart. */
const KEY_FIELDS = ['name', 'type']

interface Item {
  readonly index: number
  readonly value: unknown
}

/**
 * For each item of `after`, the index of the item of `before` that it was made from, or `undefined` for a new one.
 * An item stems from an equal one; else from one with the same `name` or `type`; else, having neither, from the one
 * with which it shares the most distinctive values; else from the one whose place it took. Takes linear time.
 *
 * @param known The matches that are certain already.
 */
export function matchItems(
  before: readonly unknown[],
  after: readonly unknown[],
  known: readonly (number | undefined)[],
): (number | undefined)[] {
  const matches = after.map((_, index) => known[index])
  const taken = new Set(matches)
  const match = (from: Item | undefined, to: Item): void => {
    if (!from || taken.has(from.index)) return
    matches[to.index] = from.index
    taken.add(from.index)
  }
  const inGroups = (keyOf: (value: unknown) => string, pair: (old: Item[], fresh: Item[]) => void): void => {
    const unmatched = (list: readonly unknown[], isFree: (index: number) => boolean): Map<string, Item[]> =>
      groupBy(
        list.map((value, index) => ({ index, value })).filter(({ index }) => isFree(index)),
        ({ value }) => keyOf(value),
      )
    const old = unmatched(before, (index) => !taken.has(index))
    for (const [key, fresh] of unmatched(after, (index) => matches[index] === undefined))
      pair(old.get(key) ?? [], fresh)
  }

  inGroups(JSON.stringify, (old, fresh) => {
    for (const [position, item] of fresh.entries()) match(old[position], item)
  })
  inGroups(listKeyOf, (old, fresh) => {
    const traits = old.flatMap((item) => traitsOf(item.value).map((trait) => ({ trait, item })))
    const holders = groupBy(traits, ({ trait }) => trait)
    const claims = fresh.flatMap((to) => {
      const shared = traitsOf(to.value).map((trait) => holders.get(trait) ?? [])
      const distinctive = shared.flatMap((holding) => (holding.length === 1 ? holding : []))
      return [...groupBy(distinctive, ({ item }) => item)].map(([from, { length }]) => ({ from, to, votes: length }))
    })
    for (const { from, to } of claims.sort((a, b) => b.votes - a.votes)) {
      if (matches[to.index] === undefined) match(from, to)
    }
  })
  inGroups(listKeyOf, (old, fresh) => {
    if (old.length === fresh.length) for (const [position, item] of fresh.entries()) match(old[position], item)
  })
  return matches
}

function listKeyOf(value: unknown): string {
  if (!isJsonObject(value)) return ''
  const field = KEY_FIELDS.find((name) => typeof value[name] === 'string')
  return field ? `${field}=${value[field]}` : ''
}

function traitsOf(value: unknown): string[] {
  return isJsonObject(value) ? Object.entries(value).map((field) => JSON.stringify(field)) : []
}
