import type { Hono } from 'hono'
import { addProbes, createApp, type NodeEnv } from '../http/app.ts'
import type { Authorize } from '../http/callers.ts'
import { type Address, type CertificateSource, type Listener, listen } from '../http/listen.ts'
import type { VerifyToken } from '../http/tokens.ts'
import { type Deliver, inMemory } from '../protocol/message.ts'
import type { Logger } from '../util/logger.ts'
import { cloudEventsApp } from './http/cloud-events-app.ts'
import { metricsApp } from './http/metrics-app.ts'
import { EventReceiver } from './http/receiver.ts'
import type { ReviewCallers } from './http/review-callers.ts'
import { webhookApp } from './http/webhook-app.ts'
import { Leadership, type LeadershipOptions } from './leader/leadership.ts'
import { bridgeMetrics } from './metrics/registry.ts'

/** A listener that is left out stays closed. */
export interface BridgeOptions extends LeadershipOptions {
  /** The IP address at which other replicas reach this one. */
  readonly ownAddress?: string | undefined
  /** Lets the TLS listeners speak HTTP/2. */
  readonly http2?: boolean
  readonly health?: { readonly address: Address } | undefined
  readonly events?: { readonly address: Address; readonly authorize: Authorize } | undefined
  /** The set's own routes, which share the events listener when it runs in one process. */
  readonly routes?: ((authorize: Authorize) => Hono) | undefined
  readonly metrics?:
    | { readonly address: Address; readonly certificates?: CertificateSource; readonly verify?: VerifyToken }
    | undefined
  readonly webhook?:
    | {
        readonly address: Address
        readonly certificates: CertificateSource
        readonly clientCa?: string | undefined
        readonly deliver: Deliver
        readonly callers: ReviewCallers
      }
    | undefined
}

export type ListenerName = 'health' | 'events' | 'metrics' | 'webhook'

export interface Bridge {
  readonly leadership: Leadership
  readonly receiver: EventReceiver
  /** Takes an event from this process, as the events listener does from others. */
  readonly deliver: Deliver
  readonly urls: Readonly<Partial<Record<ListenerName, string>>>
  /** Drains the runs and requests under way, then gives up the Lease. */
  stop(): Promise<void>
}

export async function startBridge(options: BridgeOptions): Promise<Bridge> {
  const { description, clock, log, health, events, webhook } = options
  const leadership = new Leadership(options)
  const metrics = bridgeMetrics(description.metrics, () => leadership.manager)
  const receiver = new EventReceiver(options, leadership, metrics)
  const listeners = new Map<ListenerName, Listener>()
  const closeAll = async (): Promise<void> =>
    void (await Promise.all([...listeners.values()].map(({ close }) => close())))
  try {
    const open = async (
      name: ListenerName,
      app: Hono<NodeEnv>,
      settings: { readonly address: Address },
    ): Promise<void> => void listeners.set(name, await listen(app, { ...settings, name, log, http2: options.http2 }))
    if (events) {
      const app = createApp(log)
      if (options.routes) app.route('/', options.routes(events.authorize))
      const otherLeader = (): string | undefined => leadership.otherLeader
      await open(
        'events',
        app.route('/', cloudEventsApp(description, receiver, otherLeader, events.authorize, log)),
        events,
      )
    }
    if (options.metrics)
      await open('metrics', metricsApp(options, leadership, metrics, options.metrics.verify), options.metrics)
    if (webhook)
      await open(
        'webhook',
        webhookApp({
          description,
          kube: options.kube,
          deliver: webhook.deliver,
          callers: webhook.callers,
          metrics,
          clock,
          log,
        }),
        webhook,
      )
    // Last, so that readiness is never reported with another listener still closed.
    if (health) await open('health', healthApp(leadership, log), health)
  } catch (error) {
    await closeAll()
    throw error
  }
  const eventsUrl = listeners.get('events')?.url
  const host = options.ownAddress?.includes(':') ? `[${options.ownAddress}]` : options.ownAddress
  leadership.start(metrics, eventsUrl && host && `http://${host}:${new URL(eventsUrl).port || 80}`)
  return {
    leadership,
    receiver,
    deliver: inMemory((functionName, event) => receiver.accept(functionName, event)),
    urls: Object.fromEntries([...listeners].map(([name, { url }]) => [name, url])),
    async stop() {
      await leadership.stop()
      if (options.metrics) await leadership.awaitSuccessor()
      await closeAll()
    },
  }
}

function healthApp(leadership: Leadership, log: Logger): Hono<NodeEnv> {
  const app = createApp(log)
  addProbes(app, () => leadership.problems())
  return app
}
