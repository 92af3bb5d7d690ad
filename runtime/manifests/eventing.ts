import { isNamespaceName, isObjectName } from '../kube/names.ts'
import { audienceOf } from '../protocol/names.ts'
import { digest } from '../util/digest.ts'
import { UsageError } from '../util/errors.ts'
import { text } from '../util/text-schemas.ts'
import { hasUrlCredentials } from '../util/url-credentials.ts'
import type { Manifest } from './manifest.ts'
import { addressOf, type Destination, labelsOf, metadataOf, namesIn, type Plan, shortName } from './plan.ts'

/** By the prefixes that Knative's `kn` takes. */
const ADDRESSABLE: Readonly<Record<string, { readonly apiVersion: string; readonly kind: string }>> = {
  ksvc: { apiVersion: 'serving.knative.dev/v1', kind: 'Service' },
  broker: { apiVersion: 'eventing.knative.dev/v1', kind: 'Broker' },
  channel: { apiVersion: 'messaging.knative.dev/v1', kind: 'Channel' },
  service: { apiVersion: 'v1', kind: 'Service' },
}

/** Doubling from half a second, these last over a quarter of an hour, which outlasts a failover or a rollout. */
const RETRIES = { retry: 10, backoffPolicy: 'exponential', backoffDelay: 'PT0.5S' }

export function parseDestination(flag: string, given: string): Destination {
  if (hasUrlCredentials(given)) throw new UsageError(`${flag} has credentials in its URL, which are never printed`)
  const url = text.httpUrl.safeParse(given).data
  if (url) return { uri: url.href }
  const [, prefix = '', name = ''] = /^(\w+):([-a-z0-9.]+)$/.exec(given) ?? []
  const type = Object.hasOwn(ADDRESSABLE, prefix) ? ADDRESSABLE[prefix] : undefined
  if (type) return { ref: { ...type, name } }
  const forms = Object.keys(ADDRESSABLE).map((each) => `${each}:NAME`)
  throw new UsageError(`${flag} is ${JSON.stringify(given)}: expected a URL, or one of ${forms.join(', ')}`)
}

export function parseBroker(given: string, ownNamespace: string): { namespace: string; name: string } {
  const [name = '', namespace = ownNamespace, ...rest] = given.split('/').reverse()
  if (rest.length === 0 && isObjectName(name) && isNamespaceName(namespace)) return { namespace, name }
  throw new UsageError(`--broker is ${JSON.stringify(given)}: expected NAME or NAMESPACE/NAME`)
}

/** A Trigger for each type of each `onEvent` function. It lives beside its Broker, and delivers to the bridge. */
export function brokerTriggers(plan: Plan): Manifest[] {
  const { broker, description, installation, namespace, senders } = plan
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
        subscriber: { ...address, ...(senders ? { audience: audienceOf(plan.set.name) } : {}) },
        delivery: { ...RETRIES, deadLetterSink: broker.deadLetterSink },
      }
      const metadata = { name: shortName(stem), namespace: broker.namespace, labels: labelsOf(plan) }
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
