import { pickerQueries } from './picker.ts'
import { anyOf, type QueryScope, type ServerQuery, serverQueries, withLabel } from './server-queries.ts'
import type { ModelServer } from './servers/server.ts'

export type QueryName = ServerQuery | keyof ReturnType<typeof pickerQueries>

/** Names the server of each series in an answer, except for the first server: most fleets have only that one. */
export const SERVER_LABEL = 'ebbtide_server'

/** One query for each value, whatever the size of the fleet and the servers in it. Empty if no server has the series. */
export function queriesFor(servers: readonly ModelServer[], scope: QueryScope): (name: QueryName) => string {
  const ofPicker = new Map(Object.entries(pickerQueries(scope)))
  const ofServers = servers.map((server) => ({ server, parts: new Map(Object.entries(serverQueries(server, scope))) }))
  return (name) =>
    ofPicker.get(name) ??
    anyOf(
      ...ofServers.map(({ server, parts }, index) => {
        const part = parts.get(name)
        return part && (index === 0 ? part : withLabel(part, SERVER_LABEL, server.name))
      }),
    )
}
