import { audienceOf } from '../protocol/names.ts'
import { digest } from '../util/digest.ts'
import type { Manifest } from './manifest.ts'
import { addressOf, labelsOf, metadataOf, namesIn, type Plan } from './plan.ts'

/** By the prefixes that Knative's `kn` takes. */
export const ADDRESSABLE: Readonly<Record<string, { readonly apiVersion: string; readonly kind: string }>> = {
  ksvc: { apiVersion: 'serving.knative.dev/v1', kind: 'Service' },
  broker: { apiVersion: 'eventing.knative.dev/v1', kind: 'Broker' },
  channel: { apiVersion: 'messaging.knative.dev/v1', kind: 'Channel' },
  service: { apiVersion: 'v1', kind: 'Service' },
}

/** Doubling from half a second, these last over a quarter of an hour, which outlasts a failover or a rollout. */
const RETRIES = { retry: 10, backoffPolicy: 'exponential', backoffDelay: 'PT0.5S' }

/** A Trigger for each type of each `onEvent` function. It lives beside its Broker, and delivers to the bridge. */
export function brokerTriggers(plan: Plan): Manifest[] {
  const { broker, description, installation, namespace } = plan
  if (!broker) return []
  const isHome = broker.namespace === namespace
  return description.handlers.flatMap(({ name, types }) =>
    types.map((type) => {
      const stem = `${isHome ? '' : `${namespace}-`}${installation}-${name}${types.length > 1 ? `-${digest(type, 6)}` : ''}`
      // A reference cannot leave its namespace.
      const address = isHome
        ? { ref: { ...ADDRESSABLE.service, name: namesIn(plan).bridge }, uri: `/${name}` }
        : { uri: `${addressOf(plan, 'bridge')}/${name}` }
      const spec = {
        broker: broker.name,
        filter: { attributes: { type } },
        subscriber: { ...address, ...(plan.allowsAnyone ? {} : { audience: audienceOf(plan.set.name) }) },
        delivery: { ...RETRIES, deadLetterSink: plan.deadLetterSink },
      }
      const metadata = { name: plan.shorten(stem), namespace: broker.namespace, labels: labelsOf(plan) }
      return { apiVersion: 'eventing.knative.dev/v1', kind: 'Trigger', metadata, spec }
    }),
  )
}

/** Knative sets `K_SINK` in the functions' Pods. A plain URL needs no binding, and is written there directly. */
export function sinkBinding(plan: Plan): Manifest[] {
  const { eventSink: sink, mode } = plan
  if (!sink?.ref) return []
  const metadata = metadataOf(plan, 'functions')
  const type = mode === 'knative' ? ADDRESSABLE.ksvc : { apiVersion: 'apps/v1', kind: 'Deployment' }
  const spec = { subject: { ...type, name: metadata.name }, sink }
  return [{ apiVersion: 'sources.knative.dev/v1', kind: 'SinkBinding', metadata, spec }]
}
