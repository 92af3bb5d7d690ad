import { byteOrder, type KeyedFunction, singleton } from 'ebbtide'
import { Deployment } from 'ebbtide/kinds'
import { ApplicationDefinition, type Definition, ownersOf } from './api/application-definition.ts'
import { sha256 } from './api/names.ts'
import { rolloutSettings } from './settings.ts'
import { sortedJson } from './util/sorted-json.ts'

const API_SERVER = { namespace: 'cozy-system', name: 'cozystack-api' }
const HASH = 'cozystack.io/config-hash'
const PENDING_HASH = 'cozystack.io/pending-config-hash'
const PENDING_SINCE = 'cozystack.io/pending-config-since'
const PENDING_VERSION = 'cozystack.io/pending-config-version'
const VERSION = '1'
const NOTHING_PENDING = { annotations: { [PENDING_HASH]: null, [PENDING_SINCE]: null, [PENDING_VERSION]: null } }

export function configHash(definitions: readonly Definition[]): string {
  const owners = new Set(ownersOf(definitions).values())
  const entries = definitions.map((each) => ({ name: each.metadata.name, owner: owners.has(each), spec: each.spec }))
  return sha256(sortedJson(entries.sort((a, b) => byteOrder(a.name, b.name))))
}

/**
 * The platform's API server reads ApplicationDefinitions only as it starts, so it is rolled out once they stop
 * changing.
 */
export const apiRollout: KeyedFunction = singleton({
  reads: [ApplicationDefinition.wakes('spec'), Deployment.wakes('spec')],
  writes: { patch: [Deployment] },
  settings: rolloutSettings,
  async run(c) {
    const deployment = await c.get(Deployment, API_SERVER)
    if (!deployment) return
    const hash = configHash(await c.list(ApplicationDefinition))
    const {
      [PENDING_HASH]: pending,
      [PENDING_SINCE]: since,
      [PENDING_VERSION]: version,
    } = deployment.metadata.annotations ?? {}
    if (deployment.spec?.template.metadata?.annotations?.[HASH] === hash) {
      if (pending !== undefined || since !== undefined) await c.patch(deployment, { metadata: NOTHING_PENDING })
      return
    }
    const { quietMs } = c.settings
    const waitedMs = c.now().getTime() - Date.parse(since ?? '')
    // A time that cannot be read, or lies far ahead, would hold the rollout up for ever.
    if (version !== VERSION || pending !== hash || !(waitedMs > -quietMs)) {
      const annotations = { [PENDING_HASH]: hash, [PENDING_SINCE]: c.now().toISOString(), [PENDING_VERSION]: VERSION }
      await c.patch(deployment, { metadata: { annotations } })
      return c.done({ after: quietMs })
    }
    if (waitedMs < quietMs) return c.done({ after: quietMs - waitedMs })
    const template = { metadata: { annotations: { [HASH]: hash } } }
    await c.patch(deployment, { metadata: NOTHING_PENDING, spec: { template } })
  },
})
