import { groupBy } from 'ebbtide'
import { lineageOf } from '../../api/tenant-tree.ts'

/** A namespace's request for one of a Gateway's few listeners. */
export interface Want {
  readonly namespace: string
  /** It has the listener now. */
  readonly isServed: boolean
}

export function isPlatform(namespace: string): boolean {
  return namespace.startsWith('cozy-')
}

/**
 * Chooses at most `room` of the wants: the platform's, and then a fair share for each tenant.
 *
 * @param wants Oldest first.
 */
export function share<W extends Want>(wants: readonly W[], room: number): Set<W> {
  const servedFirst = wants.toSorted((a, b) => Number(b.isServed) - Number(a.isServed))
  const platform = servedFirst.filter(({ namespace }) => isPlatform(namespace)).slice(0, Math.max(0, room))
  const tenants = servedFirst.filter(({ namespace }) => !isPlatform(namespace))
  return new Set([...platform, ...shareAmong(tenants, Math.max(0, room - platform.length), 0)])
}

/** A namespace's ancestors from the top, without the root tenant, which they all share. */
function pathTo(namespace: string): string[] {
  const path = lineageOf(namespace).reverse()
  return path.length > 1 ? path.slice(1) : path
}

/** A tenant and its descendants get one share between them, so that it gains nothing by creating more tenants. */
function shareAmong<W extends Want>(wants: readonly W[], room: number, depth: number): W[] {
  if (wants.length <= room) return [...wants]
  const byBranch = groupBy(wants, ({ namespace }) => pathTo(namespace)[depth] ?? '')
  const counts = countsFor([...byBranch.values()], room)
  return [...byBranch].flatMap(([branch, own], index) => {
    const count = counts[index] ?? 0
    return branch === '' ? own.slice(0, count) : shareAmong(own, count, depth + 1)
  })
}

/** @param groups Together they want more than `room`. */
function countsFor(groups: readonly (readonly Want[])[], room: number): number[] {
  const rows = groups.map((group) => ({
    asked: group.length,
    served: group.filter(({ isServed }) => isServed).length,
    given: 0,
  }))
  let equalShare = 1
  while (rows.reduce((sum, { asked }) => sum + Math.min(asked, equalShare + 1), 0) <= room) equalShare++
  let left = room
  const giveUpTo = (limitOf: (row: (typeof rows)[number]) => number): void => {
    for (let level = 0; left > 0 && rows.some((row) => row.given < limitOf(row)); level++) {
      const next = rows.filter((row) => row.given === level && level < limitOf(row))
      // Where only some tenants can have one more listener, those that have it now keep it.
      next.sort((a, b) => Number(b.served > level) - Number(a.served > level))
      for (const row of next.slice(0, left)) row.given++
      left -= Math.min(left, next.length)
    }
  }
  // A modest request is met at the cost of the largest holder. A larger one takes nothing from a tenant that would fit.
  giveUpTo(({ asked, served }) => (asked <= equalShare ? asked : Math.min(served, equalShare)))
  giveUpTo(({ asked, served }) => (asked <= room ? served : 0))
  giveUpTo(({ asked }) => asked)
  return rows.map(({ given }) => given)
}
