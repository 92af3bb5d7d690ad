import { finishedWithin, watchedThrough } from './idle-queries.ts'
import { pickerQueries } from './picker.ts'
import { firstOf, type QueryScope, withLabel } from './promql.ts'
import { type ServerQuery, serverQueries } from './server-queries.ts'
import type { ModelServer } from './servers/server.ts'

export type QueryName = ServerQuery | keyof ReturnType<typeof pickerQueries> | 'recent'

/** Names the server of each series in an answer, except for the first server: most fleets have only that one. */
export const SERVER_LABEL = 'ebbtide_server'

/** Queries are sent in a URL, and proxies commonly refuse one of more than 8 KiB. */
const LONGEST_QUERY = 7500

/**
 * The queries for each value: one, whatever the size of the fleet, or none if no server has the series. Only a query
 * that is too long, as with many servers and retention periods, is sent in several parts.
 */
export function queriesFor(servers: readonly ModelServer[], scope: QueryScope): (name: QueryName) => string[] {
  const ofPicker = new Map(Object.entries(pickerQueries(scope)))
  const ofServers = servers.map((server) => ({
    server,
    queries: new Map(Object.entries(serverQueries(server, scope))),
  }))
  return (name) => {
    const parts = ofServers.flatMap(({ server, queries }, index) => {
      const own =
        name === 'recent'
          ? scope.retentionsMs.flatMap((ms) => {
              const finished = finishedWithin(server, scope.namespace, ms)
              return finished ? [finished, watchedThrough(server, scope, ms)] : []
            })
          : [queries.get(name)]
      return own.flatMap((part) => (part && index > 0 ? withLabel(part, SERVER_LABEL, server.name) : part || []))
    })
    return joinWithinLength([ofPicker.get(name) ?? parts].flat())
  }
}

function joinWithinLength(parts: readonly string[]): string[] {
  const queries: string[] = []
  for (const part of parts) {
    const joined = firstOf(queries.at(-1), part)
    if (encodeURIComponent(joined).length <= LONGEST_QUERY) queries.splice(-1, 1, joined)
    else queries.push(part)
  }
  return queries
}
