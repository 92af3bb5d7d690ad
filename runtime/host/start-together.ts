import type { Bridge } from '../bridge/index.ts'
import type { Deliver } from '../protocol/message.ts'
import { createHandler } from '../server/http/handler.ts'
import { routesApp } from '../server/http/routes.ts'
import type { Host } from '../server/run/host.ts'
import { startSources } from '../server/sources.ts'
import type { Environment } from './environment.ts'
import { withEventSink } from './event-sink.ts'
import { bridgeTo } from './start-bridge.ts'

export interface Together {
  readonly bridge: Bridge
  readonly host: Host
  stop(): Promise<void>
}

/** Runs a set's bridge, functions, routes and sources in this process. Each half may have an identity of its own. */
export async function startTogether(
  forBridge: Environment,
  forFunctions: Environment = forBridge,
  handlerFor: (host: Host) => Deliver = createHandler,
): Promise<Together> {
  const toBridge: Deliver = async (...call) => (await starting).deliver(...call)
  const host = { ...withEventSink(forFunctions), bridge: toBridge }
  const starting = bridgeTo(forBridge, handlerFor(host), {
    routes: host.set.routes.size > 0 ? (authorize) => routesApp(host, authorize) : undefined,
  })
  const bridge = await starting
  const stopSources = startSources(host, bridge.deliver)
  return { bridge, host, stop: () => stopSources().then(bridge.stop) }
}
