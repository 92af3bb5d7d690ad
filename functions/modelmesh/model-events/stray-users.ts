import { messageOf } from 'ebbtide'
import type { ConfigMap, Namespace, Secret } from 'ebbtide/kinds'
import { connectionOf, readEtcdSecret } from '../clients/etcd/secret.ts'
import { listUsers, revoke } from '../clients/etcd/users.ts'
import { loadConfig } from '../config/read.ts'
import { hasCredentials, userPrefixOf } from '../etcd-secret/plan.ts'
import { enabledNamespaces, type Reader } from '../scope.ts'
import { pause } from './follow.ts'

/** Now and then deletes the etcd users of namespaces that are no longer served. A deleted one leaves no other trace. */
export async function revokeStrayUsers(c: Reader<typeof Namespace | typeof ConfigMap | typeof Secret>): Promise<void> {
  const { auditMs, sharesEtcdLogin } = c.settings
  if (c.watchNamespace !== undefined || sharesEtcdLogin) return
  for (await pause(auditMs, c.signal); !c.signal.aborted; await pause(auditMs, c.signal)) {
    try {
      const home = await readEtcdSecret(c, await loadConfig(c))
      if (!hasCredentials(home)) continue
      const [admin, prefix] = [connectionOf(home), userPrefixOf(home)]
      const users = (await listUsers(admin, c.signal)).filter((name) => name.startsWith(prefix))
      // Read after the users, so that a namespace which has only now got one is among them.
      const served = new Set(await enabledNamespaces(c))
      for (const name of users) if (!served.has(name.slice(prefix.length))) await revoke(admin, name, c.signal)
    } catch (error) {
      if (!c.signal.aborted)
        c.log.warn({ error: messageOf(error) }, 'could not look for etcd users without a namespace')
    }
  }
}
