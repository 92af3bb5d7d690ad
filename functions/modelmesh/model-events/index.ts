import { groupBy, messageOf, source } from 'ebbtide'
import { ConfigMap, EndpointSlice, Namespace, Secret } from 'ebbtide/kinds'
import type { Config } from '../api/config.ts'
import { loadConfig } from '../config/read.ts'
import type { Features } from '../features.ts'
import { Predictor } from '../api/kinds.ts'
import { targetOf } from '../clients/mesh/mesh.ts'
import { readyAddresses, SLICE_LABEL } from '../clients/mesh/target.ts'
import { queueKeyOf } from '../predictor/plan/keys.ts'
import { type Searchable, searchAll } from '../predictor/read.ts'
import { enabledNamespaces, type Reader } from '../scope.ts'
import { homeOf, meshSettings } from '../settings.ts'
import { isCopy, rootFor } from '../etcd-secret/plan.ts'
import { audit, type Following, follow, pause } from './follow.ts'
import { connectionOf, parseEtcdSecret, readEtcdSecret } from '../clients/etcd/secret.ts'
import { revokeStrayUsers } from './stray-users.ts'

interface Plan extends Pick<Following, 'connection' | 'base'> {
  /** Differs each time that a mesh comes back, however short its absence, which makes the watch replay. */
  readonly meshMark: string | undefined
}

/** Turns what each namespace's mesh writes to etcd into predictor keys. It changes no key there. */
export function modelEvents({ plugIns, inferenceServices }: Features): ReturnType<typeof source> {
  return source({
    reads: [Namespace, ConfigMap, Secret, EndpointSlice, Predictor, ...inferenceServices],
    settings: meshSettings,
    async listen(c) {
      const { eventsRefreshMs: retryMs, auditMs, inferenceServices: isvc } = c.settings
      const sources = ['ksp', ...(isvc === 'off' ? [] : ['isvc']), ...plugIns.map(({ id }) => id)]
      // A store that is down must not keep the other predictors from their events.
      const optionalPlugIns = plugIns.map(
        (plugIn): Searchable => ({
          id: plugIn.id,
          search: (namespace, signal) =>
            plugIn.search(namespace, signal).catch((error: unknown) => {
              c.log.warn({ namespace, error: messageOf(error) }, `could not search ${plugIn.displayName}`)
              return []
            }),
        }),
      )
      const running = new Map<string, { id: string; stop: AbortController }>()
      const start = (namespace: string, plan: Plan): void => {
        const stop = new AbortController()
        running.set(namespace, { id: JSON.stringify(plan), stop })
        const following: Following = {
          ...plan,
          retryMs,
          auditMs,
          log: c.log,
          signal: stop.signal,
          // These only name keys to queue, and each key's run reads its own predictor.
          expected: async () => (await searchAll(c, optionalPlugIns, namespace)).items,
          async emit({ source, name }) {
            const predictor = { source, namespace, name }
            const key = sources.includes(source) && queueKeyOf(predictor)
            if (!key) return
            // One key that the bridge refuses must not keep the watch from ever getting past it.
            await c.send(...key).catch((error: unknown) => {
              c.signal.throwIfAborted()
              c.log.warn({ predictor, error: messageOf(error) }, 'dropped a model event')
            })
          },
        }
        void follow(following)
        void audit(following)
      }

      void revokeStrayUsers(c)
      let reported: string | undefined
      while (!c.signal.aborted) {
        try {
          const plans = await readPlans(c)
          for (const [namespace, { id, stop }] of running) {
            if (id === JSON.stringify(plans.get(namespace))) continue
            stop.abort()
            running.delete(namespace)
          }
          for (const [namespace, plan] of plans) if (!running.has(namespace)) start(namespace, plan)
          reported = undefined
        } catch (error) {
          const problem = messageOf(error)
          if (problem !== reported && !c.signal.aborted)
            c.log.error({ error: problem }, 'the etcd watches stay as they are')
          reported = problem
        }
        await pause(retryMs, c.signal)
      }
      for (const { stop } of running.values()) stop.abort()
    },
  })
}

async function readPlans(
  c: Reader<typeof Namespace | typeof ConfigMap | typeof Secret | typeof EndpointSlice>,
): Promise<Map<string, Plan>> {
  const [namespaces, config] = await Promise.all([enabledNamespaces(c), loadConfig(c)])
  const [secret, markOf, brought] = await Promise.all([
    readEtcdSecret(c, config),
    readMeshMarks(c, config),
    readBrought(c, config),
  ])
  const central = connectionOf(secret)
  const home = homeOf(c.settings)
  return new Map(
    namespaces.map((namespace) => {
      const { connection, root } = brought.get(namespace) ?? {
        connection: central,
        root: namespace === home ? secret.members.root_prefix : rootFor(secret, namespace),
      }
      return [namespace, { connection, base: `${root}/mm/${config.inferenceServiceName}`, meshMark: markOf(namespace) }]
    }),
  )
}

/** The etcd locations of namespaces that bring their own Secret. Each is read with that Secret's login alone. */
async function readBrought(
  c: Reader<typeof Secret>,
  { etcdSecretName }: Config,
): Promise<Map<string, Pick<Plan, 'connection'> & { root: string }>> {
  if (c.watchNamespace !== undefined) return new Map()
  const options = { namespace: '*', fields: { 'metadata.name': etcdSecretName } }
  const entries = await c.collect(Secret, options, (stored) => {
    if (isCopy(stored)) return undefined
    const { namespace } = stored.metadata
    try {
      const secret = parseEtcdSecret(stored.data ?? {})
      return [namespace, { connection: connectionOf(secret), root: secret.members.root_prefix }] as const
    } catch (error) {
      c.log.debug({ namespace, error: messageOf(error) }, "could not use a namespace's own etcd Secret")
      return undefined
    }
  })
  return new Map(entries)
}

async function readMeshMarks(
  c: Reader<typeof EndpointSlice>,
  config: Config,
): Promise<(namespace: string) => string | undefined> {
  const home = homeOf(c.settings)
  const target = targetOf('*', config, home)
  if (typeof target === 'string') return () => undefined
  const slices = await c.list(EndpointSlice, { namespace: target.namespace, labels: { [SLICE_LABEL]: target.service } })
  const byNamespace = groupBy(slices, ({ metadata }) => (target.namespace === '*' ? metadata.namespace : '*'))
  return (namespace) => {
    const own = byNamespace.get(namespace) ?? byNamespace.get('*') ?? []
    return readyAddresses(own, target.port).length > 0
      ? own.map(({ metadata }) => metadata.resourceVersion).join()
      : undefined
  }
}
