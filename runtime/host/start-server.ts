import { type Listener, listen } from '../http/listen.ts'
import { functionApp } from '../server/http/app.ts'
import { createHandler } from '../server/http/handler.ts'
import { authenticationFor } from './authentication.ts'
import type { Environment } from './environment.ts'
import { serveSettings } from './settings/receiving.ts'

/** Serves the set's functions over HTTP. */
export function serveFunctions(environment: Environment): Promise<Listener> {
  const { set, settings, log } = environment
  const { host, port, bridgeAccount } = settings.of(serveSettings)
  const { address, authorize } = authenticationFor(environment, { host, port }, bridgeAccount)
  const app = functionApp({ set, handle: createHandler(environment), authorize, log })
  return listen(app, { name: 'functions', address, log })
}
