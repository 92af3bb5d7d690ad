import { messageOf, source } from 'ebbtide'
import { loadConfig } from '../config/read.ts'
import { type Features, switched } from '../features.ts'
import { readReadyVersions } from '../readiness/read.ts'
import { enabledNamespaces } from '../scope.ts'
import { pause } from './follow.ts'
import { readLocations } from './read.ts'
import { type SecretVersions, sendSecretChanges } from './secret-changes.ts'
import { revokeStrayUsers } from './stray-users.ts'
import { uses } from './uses.ts'
import { Watches } from './watches.ts'

/**
 * Turns what the bridge does not watch into keys: what each namespace's mesh writes to etcd, and changes to the Secrets
 * that the set reads. It changes no key in etcd.
 */
export function modelEvents(features: Features): ReturnType<typeof source> {
  return source({
    ...uses,
    reads: switched(uses.reads, features),
    async listen(c) {
      const watches = new Watches(c, features.plugIns)
      let secrets: SecretVersions = new Map()
      let reported: string | undefined
      void revokeStrayUsers(c)
      while (!c.signal.aborted) {
        try {
          const [namespaces, config] = await Promise.all([enabledNamespaces(c), loadConfig(c)])
          // First, as it must also work while the etcd Secret is unusable.
          if (c.settings.secrets !== 'off') secrets = await sendSecretChanges(c, namespaces, config, secrets)
          watches.update(...(await Promise.all([readLocations(c, namespaces, config), readReadyVersions(c)])))
          reported = undefined
        } catch (error) {
          const problem = messageOf(error)
          if (problem !== reported && !c.signal.aborted)
            c.log.error({ error: problem }, 'the etcd watches stay as they are')
          reported = problem
        }
        await pause(c.settings.eventsRefreshMs, c.signal)
      }
      watches.update(new Map(), new Map())
    },
  })
}
