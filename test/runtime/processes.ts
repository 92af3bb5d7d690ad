import { fileURLToPath } from 'node:url'
import { waitFor } from 'ebbtide/testing'
import set from '../fixtures/sets/widgets.ts'
import { objectsOf } from './widget.ts'

export const WIDGETS = fileURLToPath(new URL('../fixtures/sets/widgets.ts', import.meta.url))

export const QUICK_ELECTION = {
  LEADER_ELECT: 'true',
  LEADER_ELECTION_LEASE_DURATION: '5s',
  LEADER_ELECTION_RENEW_DEADLINE: '4s',
  LEADER_ELECTION_RETRY_PERIOD: '200ms',
}

/** Installs the widgets set in a namespace of its own, to be run as processes. */
export async function installWidgets(sandbox, settings = {}) {
  const namespace = await sandbox.namespace()
  const env = await sandbox.install(set, {
    settings: { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace, WEBHOOK_BIND_ADDRESS: '0', ...settings },
  })
  return {
    namespace,
    env,
    ...objectsOf(sandbox, { namespace }),
    serve: (more = {}) => sandbox.start(['serve', WIDGETS], { ...env.functions, ...more }),
    bridge: (sink, more = {}) => sandbox.start(['bridge', WIDGETS], { ...env.bridge, K_SINK: sink, ...more }),
  }
}

export function logsOf(program) {
  return program
    .output()
    .split('\n')
    .slice(0, -1)
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line))
}

export function ready({ urls }) {
  return waitFor('the bridge to be ready', async () => (await fetch(`${urls.health}/readyz`)).ok)
}
