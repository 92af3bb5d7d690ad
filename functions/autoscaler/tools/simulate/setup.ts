import { DEFAULT_SERVER, MODEL_SERVERS } from '../../metrics/servers/index.ts'
import { serverNamed } from '../../metrics/servers/recognise.ts'
import { limitsOf } from '../../metrics/servers/setup.ts'
import { traitsOf } from '../../metrics/servers/traits.ts'
import type { ServerSetup } from '../../model/server.ts'
import type { FleetVariant } from './fleet.ts'

export function setupOf({ server, maxSequences, maxBatchedTokens }: FleetVariant): ServerSetup {
  return {
    ...traitsOf(serverNamed(server, MODEL_SERVERS) ?? DEFAULT_SERVER),
    toldBy: 'label',
    limits: limitsOf({ maxSequences, maxBatchedTokens }),
    servedNames: [],
    workersHaveEngines: false,
    assumptions: [],
    problems: [],
  }
}
