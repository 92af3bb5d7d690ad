import { Deployment, HorizontalPodAutoscaler, ReplicaSet } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { afterAll, beforeAll } from 'vitest'
import { VerticalPodAutoscaler } from '../../../functions/tortoise/api/kinds.ts'
import { Tortoise } from '../../../functions/tortoise/api/tortoise.ts'
import set from '../../../functions/tortoise/index.ts'
import { SettingValues } from '../../../runtime/api/setting-values.ts'
import { openEnvironment } from '../../../runtime/host/environment.ts'
import { EVENT } from '../../../runtime/kube/events.ts'
import { execute } from '../../../runtime/server/reconcile/execute.ts'
import { startOperator } from '../../../runtime/testing/operator.ts'
import { createLogger } from '../../../runtime/util/logger.ts'
import { referenceCrds } from '../../support/cases.ts'
import { define } from '../autoscaler/fakes.ts'
import { NOW } from './fixtures.ts'

const KINDS = {
  deployment: Deployment,
  replicaSet: ReplicaSet,
  hpa: HorizontalPodAutoscaler,
  vpa: VerticalPodAutoscaler,
  tortoise: Tortoise,
}
const NAMES = { deployment: 'oven', hpa: 'tortoise-hpa-oven', vpa: 'tortoise-monitor-oven', tortoise: 'oven' }

const referenceVpa = () =>
  referenceCrds('tortoise/vpa-v1-crd-gen.yaml')?.find(({ spec }) => spec.names.kind === 'VerticalPodAutoscaler')

/** The set in a sandbox, under its own permissions. No controller runs there, so tests write the HPA's and VPA's status. */
export function worldOf(sandbox) {
  const kube = () => sandbox.kube
  const crds = referenceCrds('tortoise/autoscaling.mercari.com_tortoises.yaml')
  const configFile = (config) => sandbox.plane.workspace.write(`${crypto.randomUUID()}.yaml`, JSON.stringify(config))
  let environment: Awaited<ReturnType<typeof openEnvironment>>

  async function put(kind, namespace, { status, ...object }) {
    const stored = await kube().create(kind, { ...object, metadata: { ...object.metadata, namespace } })
    return status ? kube().patch(kind, stored.metadata, { status }, 'status') : stored
  }

  /** Exactly one run. `meddle` sees each write before it is sent, and may throw. */
  async function run(key, { now = NOW, config = {}, meddle = async (_write) => {} } = {}) {
    const sent = []
    const send = async (request) => {
      if (request.method !== 'GET' && !/\/events|dryRun/.test(request.path)) {
        const [, plural, status = ''] = /namespaces\/[^/]+\/(\w+)(?:\/[^/?]+)?(\/status)?/.exec(request.path)
        sent.push(`${request.method} ${plural}${status}`)
        await meddle(sent.at(-1))
      }
      return environment.send(request)
    }
    const settings = new SettingValues({ env: { TORTOISE_CONFIG: await configFile(config) } })
    const host = { ...environment, settings, send, now: () => Date.parse(now) }
    const invocation = { host, name: 'tortoise', declaration: set.functions.get('tortoise'), key, log: host.log }
    return {
      ...(await execute(invocation, { keys: { form: 'object', kind: Tortoise } }, new AbortController().signal)),
      sent,
    }
  }

  const world = {
    crds,
    configFile,
    put,
    installed: undefined,

    async install() {
      world.installed = await sandbox.install(set, { crds })
      const values = new SettingValues({ env: world.installed.functions })
      environment = await openEnvironment(set, values, { env: {}, log: createLogger('silent') })
    },
    close: () => environment?.close(),
    defineVpa: () => define(sandbox, VerticalPodAutoscaler, referenceVpa()),

    /** Makes the objects, in a new namespace unless one is named. */
    async load(given, place = undefined) {
      const namespace = place ?? (await sandbox.namespace())
      await Promise.all(Object.entries(given).map(([what, object]) => put(KINDS[what], namespace, object)))
      const at = (what) => ({ namespace, name: given[what]?.metadata.name ?? NAMES[what] })
      return {
        namespace,
        get: (what) => kube().get(KINDS[what], at(what)),
        patch: (what, patch) => kube().patch(KINDS[what], at(what), patch),
        report: (what, status) => kube().patch(KINDS[what], at(what), { status }, 'status'),
        delete: (what) => kube().delete(KINDS[what], at(what)),
        pass: (options) => run(at('tortoise'), options),
        events: () => kube().list(EVENT, { namespace }),
        reasons: async () => (await kube().list(EVENT, { namespace })).map(({ reason }) => reason).sort(),
      }
    },

    /** Has the API server call the admission functions through a bridge. The reconciler runs only when asked to. */
    async admit({ config = {}, clock = fixedClock(NOW) } = {}) {
      const settings = { FUNCTIONS: '-tortoise,-announce', TORTOISE_CONFIG: await configFile(config) }
      const operator = await startOperator(sandbox.plane, set, { crds, clock, settings })
      // That took away the reconciler's permissions.
      await sandbox.install(set, { crds })
      return operator
    },

    /** As `admit`, for the tests of a `describe`, once `prepare` has loaded what admission would stand in the way of. */
    admitting(prepare, options = {}) {
      const running = {}
      beforeAll(async () => {
        await prepare()
        Object.assign(running, await world.admit(options))
      })
      afterAll(() => running.stop?.())
      return running
    },
  }
  return world
}
