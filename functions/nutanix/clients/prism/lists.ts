import { z } from 'zod'
import type { Batch } from './connection.ts'
import { isPrismError } from './errors.ts'
import { parseAnswer, Session } from './session.ts'

export interface Collection<T> {
  readonly action: string
  readonly path: string
  readonly item: z.ZodType<T>
}

export const PAGE_SIZE = 100
/** Keeps the URL well below what gateways take. */
const MAX_FILTERS = 12

// `data` is absent from an empty list, so only `metadata` tells such a list from some other JSON.
const Page = z
  .object({
    data: z.array(z.looseObject({ extId: z.string().nullish() })).nullish(),
    metadata: z.object({ totalAvailableResults: z.number().nullish() }).nullish(),
  })
  .refine(({ data, metadata }) => data || metadata)

/** A string in a filter. */
export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`
}

async function pages(
  session: Session,
  { action, path }: Collection<unknown>,
  filter: string | undefined,
  hasTurn = false,
): Promise<unknown[]> {
  const items = new Map<unknown, unknown>()
  const narrowed = filter ? `&$filter=${encodeURIComponent(filter)}` : ''
  for (let page = 0, received = 0; ; page++) {
    const call = { action, path: `${path}?$page=${page}&$limit=${PAGE_SIZE}${narrowed}`, hasTurn: hasTurn && !page }
    const { data, metadata } = (await session.call(call, Page)).value
    const known = items.size
    for (const item of data ?? []) items.set(item.extId ?? JSON.stringify(item), item)
    received += data?.length ?? 0
    const total = metadata?.totalAvailableResults
    // Without a total, a server that ignores `$page` would be asked for ever.
    const isLast = typeof total === 'number' ? received >= total : items.size === known
    if (!data?.length || isLast) return [...items.values()]
  }
}

export async function list<T>(session: Session, collection: Collection<T>, filter?: string): Promise<T[]> {
  return parseAnswer(collection.action, z.array(collection.item), await pages(session, collection, filter))
}

/**
 * As `list`. Runs that wait for the same turn at the rate limit send one request, with their filters joined, and each
 * picks out its own by `matches`. The request leaves after the last of them asked, so no answer is older than its question.
 */
export async function sharedList<T>(
  session: Session,
  collection: Collection<T>,
  filter: string,
  matches: (item: T) => boolean,
): Promise<T[]> {
  const { batches, limiter } = session.connection
  if (session.options.isUncached || !limiter.isLimited(collection.action)) return list(session, collection, filter)
  const open = batches.get(collection.path)
  const batch = open && open.filters.size < MAX_FILTERS ? open : openBatch(session, collection)
  batch.filters.add(filter)
  try {
    const items = parseAnswer(collection.action, z.array(collection.item), await batch.items)
    return batch.filters.size > 1 ? items.filter(matches) : items
  } catch (error) {
    // The filter that was refused may be another run's.
    if (batch.filters.size > 1 && isPrismError(error, 'rejected')) return list(session, collection, filter)
    throw error
  }
}

function openBatch({ connection, options }: Session, collection: Collection<unknown>): Batch {
  const shared = new Session(connection, { ...options, signal: undefined })
  const filters = new Set<string>()
  const close = (): void => {
    if (connection.batches.get(collection.path)?.filters === filters) connection.batches.delete(collection.path)
  }
  const joined = (): string => [...filters].map((each) => (filters.size > 1 ? `(${each})` : each)).join(' or ')
  const items = shared
    .turn(collection.action)
    .finally(close)
    .then(() => pages(shared, collection, joined(), true))
  connection.batches.set(collection.path, { filters, items })
  return { filters, items }
}
