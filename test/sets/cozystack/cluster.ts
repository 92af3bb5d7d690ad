import { Namespace, ServiceAccount } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { beforeAll, expect, onTestFinished } from 'vitest'
import cozystack from '../../../functions/cozystack/index.ts'
import { faultProxy } from '../../support/proxy.ts'
import { useSandbox } from '../../support/sandbox.ts'
import { definitions } from './objects.ts'

/** A control plane with the garbage collector and the quota controller. A Pod called `stuck` never turns ready. */
export function useCluster() {
  const sandbox = useSandbox({
    runPod: ({ metadata }) => (metadata.name === 'stuck' ? new Promise(() => {}) : undefined),
  })

  const cluster = {
    sandbox,
    get: (kind, namespace, name) => sandbox.kube.get(kind, { namespace, name }),
    patch: (kind, namespace, name, patch) => sandbox.kube.patch(kind, { namespace, name }, patch),
    setStatus: (kind, namespace, name, status) => sandbox.kube.patch(kind, { namespace, name }, { status }, 'status'),
    delete: (kind, namespace, name) => sandbox.kube.delete(kind, { namespace, name }),
    names: async (kind, namespace) =>
      (await sandbox.kube.list(kind, { namespace })).map(({ metadata }) => metadata.name),
    label: (name, labels) => sandbox.kube.patch(Namespace, { name }, { metadata: { labels } }),

    /** Creates an object until the end of the test. */
    async add(kind, object) {
      const stored = await sandbox.kube.create(kind, object)
      onTestFinished(() => sandbox.kube.delete(kind, stored.metadata))
      return stored
    },

    /** Makes a namespace that can take Pods. */
    async namespace(name, labels) {
      await sandbox.kube.create(Namespace, { metadata: { name, labels } })
      await waitFor(`the ServiceAccount of ${name}`, () => cluster.get(ServiceAccount, name, 'default'))
      return name
    },

    async warnings(namespace, name) {
      const events = await sandbox.events(namespace, name)
      return events.map(({ type, reason, message, source }) => ({ type, reason, message, from: source.component }))
    },

    /** Runs some functions through a proxy, with only the permissions that their declarations give them. */
    async operate(functions, settings = {}, options = {}) {
      const proxy = await faultProxy(sandbox)
      const operator = await sandbox.operate(cozystack, {
        proxy,
        crds: [],
        settings: { WATCH_NAMESPACE: '', FUNCTIONS: functions, NAMESPACE_SCAN_INTERVAL: '0s', ...settings },
        ...options,
      })
      const writes = () => proxy.writes().filter(({ path }) => !/\/(events|leases)\b/.test(path))
      return {
        ...operator,
        proxy,
        writes,
        /** Runs a key again, and expects it to read and not to write. */
        async expectRest(name, key) {
          await operator.settled()
          const [before, calls] = [writes().length, proxy.calls.length]
          operator.trigger(name, key)
          await operator.settled()
          expect(proxy.calls.length).toBeGreaterThan(calls)
          expect(
            writes()
              .slice(before)
              .map(({ method, path, body }) => `${method} ${path} ${body}`),
          ).toEqual([])
        },
        /** Answers the paths that match as the API server does for a kind that is not installed. */
        unserve: (pattern) => proxy.intercept((call) => pattern.test(call.path) && call.answer(404)),
        /** Refuses the writes to paths that match, until the result is called. */
        refuse: (pattern) =>
          proxy.intercept(
            (call) => call.method !== 'GET' && pattern.test(call.path) && call.answer(403, 'refused by the test'),
          ),
      }
    },
  }

  beforeAll(async () => {
    await sandbox.apply(...definitions())
    for (const name of ['cozy-system', 'cozy-monitoring', 'tenant-root']) await cluster.namespace(name)
  })
  return cluster
}
