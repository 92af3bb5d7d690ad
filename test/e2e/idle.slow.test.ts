import { request } from 'node:http'
import { HorizontalPodAutoscaler, Pod } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { expect, onTestFinished, test } from 'vitest'
import { VariantAutoscaling } from '../../functions/autoscaler/api/variant-autoscaling.ts'
import autoscaler from '../../functions/autoscaler/index.ts'
import { WorkloadMonitor } from '../../functions/cozystack/api/workloads.ts'
import cozystack from '../../functions/cozystack/index.ts'
import modelmesh from '../../functions/modelmesh/index.ts'
import nutanix from '../../functions/nutanix/index.ts'
import tortoise from '../../functions/tortoise/index.ts'
import { placementOf, selectedBy } from '../../runtime/testing/installation.ts'
import { registerWebhooks } from '../../runtime/testing/webhooks.ts'
import { ready } from '../runtime/processes.ts'
import { definitions } from '../sets/cozystack/objects.ts'
import { capiCrds } from '../sets/nutanix/crds.ts'
import { scrape, serve } from '../support/http.ts'
import { useSandbox } from '../support/sandbox.ts'

const sandbox = useSandbox({ controllers: false })

/** Runs a set's bridge as a process, with its webhooks registered and its functions behind the fake Knative. */
async function deploy(whole, settings, crds) {
  const set = selectedBy(whole, settings)
  const env = await sandbox.install(set, { settings, crds })
  const service = await sandbox.knative(set.name, env.functions, '1s')
  onTestFinished(() => service.stop())
  const calls = []
  const ingress = await serve((incoming, response) => {
    calls.push(incoming.url)
    const { method, headers } = incoming
    const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))
    incoming.pipe(request(service.url + incoming.url, { method, headers }, relay).on('error', () => response.destroy()))
  })
  const bridge = await sandbox.start(['bridge', set.name], { ...env.bridge, K_SINK: ingress })
  await ready(bridge)
  const placement = placementOf(set, settings)
  if (bridge.urls.webhook) onTestFinished(await registerWebhooks(sandbox.plane, set, placement, bridge.urls.webhook))

  const explain = async (name, key = '') => (await fetch(`${bridge.urls.events}/${name}?key=${key}`)).json()
  const namesOf = (...forms) => [...set.functions].flatMap(([name, { form }]) => (forms.includes(form) ? name : []))
  const isDrained = async () => (await scrape(bridge, 'ebbtide_queue_depth')).every(({ value }) => value === 0)
  /** Resolves once the process has stopped, and fails if a key has asked to run again. */
  async function asleep(namespaces) {
    const standing = () => Promise.all(namesOf('single', 'schedule').map((name) => explain(name)))
    await waitFor('the runs at start-up', async () => (await standing()).every(({ lastRun }) => lastRun))
    await waitFor('the functions to stop', async () => (await isDrained()) && !service.program)
    const perNamespace = namesOf('namespace').flatMap((name) => namespaces.map((each) => explain(name, each)))
    const keys = [...(await standing()), ...(await Promise.all(perNamespace))]
    expect(keys.filter(({ nextRun, lastError }) => nextRun || lastError)).toEqual([])
  }
  return { bridge, service, calls, asleep, isDrained, home: placement.namespace }
}

const podIn = (metadata) => ({ metadata, spec: { containers: [{ name: 'shop', image: 'shop' }] } })
const hpaIn = (metadata) => ({
  metadata,
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'shop' }, maxReplicas: 3 },
})

async function liveAndDie(kind, object, changes, status) {
  const { metadata } = await sandbox.kube.create(kind, object)
  await sandbox.kube.patch(kind, metadata, { metadata: { labels: { changed: 'yes' } }, ...changes })
  await sandbox.kube.patch(kind, metadata, { status }, 'status')
  await sandbox.kube.delete(kind, metadata)
}

async function churn(namespace, metadata = {}) {
  for (const name of ['a', 'b', 'c']) {
    const common = { namespace, name, labels: { app: 'shop' }, ...metadata }
    await liveAndDie(Pod, podIn(common), {}, { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] })
    await liveAndDie(HorizontalPodAutoscaler, hpaIn(common), { spec: { maxReplicas: 4 } }, { desiredReplicas: 2 })
  }
}

/** A watch keeps its order, and the churn holds one object at a time: one that has two more has seen all of it. */
async function seenBy(bridge, namespace) {
  for (const [kind, objectIn] of [
    [Pod, podIn],
    [HorizontalPodAutoscaler, hpaIn],
  ]) {
    for (const name of ['marker-1', 'marker-2']) await sandbox.kube.create(kind, objectIn({ namespace, name }))
    const { length } = await sandbox.kube.list(kind)
    await waitFor(`the watch of ${kind.plural}`, async () =>
      (await scrape(bridge, 'ebbtide_watch_objects')).every((each) => each.kind !== kind.id || each.value === length),
    )
  }
}

const MANAGED = { 'llm-d.ai/managed': 'true', 'llm-d.ai/model-id': 'm' }
const ofInstance = (name) => ({ 'wva.llmd.ai/controller-instance': name })
const PROMETHEUS = { PROMETHEUS_BASE_URL: 'https://127.0.0.1:1', GLOBAL_OPT_INTERVAL: '100ms' }

const CASES = {
  autoscaler: {
    set: autoscaler,
    settings: PROMETHEUS,
    alsoChurn: (namespace) => churn(namespace, { annotations: { ...MANAGED, 'llm-d.ai/managed': 'false' } }),
  },
  'a named autoscaler beside another': {
    set: autoscaler,
    settings: { ...PROMETHEUS, CONTROLLER_INSTANCE: 'blue' },
    async alsoChurn(namespace) {
      const labels = ofInstance('green')
      const spec = { scaleTargetRef: { kind: 'Deployment', name: 'shop' }, modelID: 'm' }
      const status = { actuation: { applied: true } }
      await liveAndDie(VariantAutoscaling, { metadata: { namespace, name: 'v', labels }, spec }, {}, status)
      await churn(namespace, { labels, annotations: MANAGED })
    },
  },
  tortoise: { set: tortoise },
  modelmesh: { set: modelmesh },
  nutanix: { set: nutanix, prepare: () => sandbox.apply(...capiCrds('v1beta2')) },
  // The GPU binder is off by default.
  cozystack: {
    set: cozystack,
    crds: definitions,
    async prepare(namespace) {
      await sandbox.apply(...definitions())
      const spec = { selector: { app: 'database' }, kind: 'postgres', type: 'postgres' }
      await sandbox.kube.create(WorkloadMonitor, { metadata: { namespace, name: 'database' }, spec })
    },
  },
}

test.each(Object.keys(CASES))('%s gets no call while unrelated Pods and HPAs change', async (name) => {
  const { set, settings = {}, crds, prepare, alsoChurn } = CASES[name]
  const namespace = await sandbox.namespace()
  await prepare?.(namespace)
  const { bridge, service, calls, asleep, isDrained, home } = await deploy(set, settings, crds?.())
  await asleep([namespace, home])
  const { coldStarts } = service
  calls.length = 0

  await alsoChurn?.(namespace)
  for (const each of [namespace, home]) await churn(each)
  await seenBy(bridge, namespace)
  await waitFor('the queues to empty', isDrained)
  // It waits for the runs under way, so none can have been missed.
  await bridge.stop('SIGTERM')
  expect([calls, service.coldStarts, service.program]).toEqual([[], coldStarts, undefined])
})
