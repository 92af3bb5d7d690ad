import { routesOf } from '../api/function-set.ts'
import { addProbes, createApp } from '../http/app.ts'
import { type Listener, listen } from '../http/listen.ts'
import { functionApp } from '../server/http/app.ts'
import { createHandler } from '../server/http/handler.ts'
import { routesApp } from '../server/http/routes.ts'
import type { Host } from '../server/run/host.ts'
import { UsageError } from '../util/errors.ts'
import { authenticationFor, sendersOnly } from './authentication.ts'
import type { Environment } from './environment.ts'
import { withEventSink } from './event-sink.ts'
import { serveSettings } from './settings/receiving.ts'
import { bridgeAddressSettings, tokenSettings } from './settings/sending.ts'

/** Serves the set's functions and routes over HTTP, or only its public routes. */
export async function serveFunctions(environment: Environment): Promise<Listener> {
  const { set, settings, log } = environment
  const { host: bindHost, port, bridgeAccount, isPublic } = settings.of(serveSettings)
  const host = { ...withEventSink(environment), bridge: await bridgeOf(environment) }
  if (isPublic) {
    if (routesOf(set, 'public').length === 0) throw new UsageError(`${set.name} has no public routes`)
    const app = createApp(log).notFound((c) => c.text('not found\n', 404))
    addProbes(app, () => [])
    app.route(
      '/',
      routesApp(host, sendersOnly(environment), (routes) => routes.public === true),
    )
    return listen(app, { name: 'functions', address: { host: bindHost, port }, log })
  }
  const { address, authorize } = authenticationFor(environment, { host: bindHost, port }, bridgeAccount)
  const routes = set.routes.size > 0 ? routesApp(host, authorize) : undefined
  return listen(functionApp({ set, handle: createHandler(host), routes, authorize, log }), {
    name: 'functions',
    address,
    log,
  })
}

async function bridgeOf({ settings, clock, signal }: Environment): Promise<Host['bridge']> {
  const { url } = settings.of(bridgeAddressSettings)
  if (!url) return undefined
  const { httpSink } = await import('../bridge/queue/sink.ts')
  const { deliver, close } = httpSink({ url, ...settings.of(tokenSettings), clock })
  signal.addEventListener('abort', () => void close())
  return deliver
}
