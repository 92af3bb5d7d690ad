import { Namespace } from 'ebbtide/kinds'
import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { z } from 'zod'
import { EVENT } from '../../runtime/kube/events.ts'
import { createHandler } from '../../runtime/server/http/handler.ts'
import { loadDocument } from '../../runtime/state/document.ts'
import { startOperator } from '../../runtime/testing/operator.ts'
import { startSandboxWithPlane } from '../../runtime/testing/sandbox.ts'

/** Two function servers that take turns, as behind a Service, so that each remembers other versions of the children. */
function twoServers(host) {
  const servers = [createHandler(host), createHandler(host)]
  return (...call) => servers.reverse()[0](...call)
}

/** One sandbox for a test file. Its fields are there once the first test starts. */
export function useSandbox(options = {}) {
  let namespaces = 0
  const sandbox = {
    async namespace(metadata = {}) {
      const name = `test-${++namespaces}`
      await sandbox.kube.create(Namespace, { metadata: { name, ...metadata } })
      return name
    },

    /** Runs a set until the end of the test, in a new namespace that it alone watches, through a proxy if one is given. */
    async operate(set, { settings, proxy, namespace: given, servers = twoServers, ...rest } = {}) {
      const namespace = given ?? (await sandbox.namespace())
      const logs = []
      const operator = await startOperator(
        proxy?.plane ?? sandbox.plane,
        set,
        {
          onLog: (line) => logs.push(JSON.parse(line)),
          settings: { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace, LOG_LEVEL: 'debug', ...settings },
          ...rest,
        },
        servers,
      )
      onTestFinished(() => operator.stop())
      return { ...operator, namespace, logs, at: (name) => ({ namespace, name }) }
    },

    /** As `launch`, until the end of the test. */
    async start(args, env) {
      const program = await sandbox.launch(args, env)
      onTestFinished(() => program.stop())
      return program
    },

    savedGauges: (namespace, installation) =>
      loadDocument(
        sandbox.kube,
        { namespace, name: `${installation}.bridge.gauges` },
        { version: 1, entry: z.unknown() },
      ),

    async events(namespace, name) {
      const events = await sandbox.kube.list(EVENT, { namespace, fieldSelector: `involvedObject.name=${name}` })
      return events.filter(({ reportingComponent }) => reportingComponent?.includes('/'))
    },
  }
  beforeAll(async () => void Object.assign(sandbox, await startSandboxWithPlane(options)))
  afterAll(() => sandbox.stop?.())
  return sandbox
}

export function condition(object, type = 'Ready') {
  return object?.status?.conditions?.find((each) => each.type === type)
}

/** A promise that the test resolves by hand, to hold a run at a chosen point. */
export function gate() {
  let open: (value?: unknown) => void
  const opened = new Promise((resolve) => {
    open = resolve
  })
  return { open, opened }
}
