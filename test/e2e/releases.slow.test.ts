import { createHmac } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import { fixedClock, waitFor } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import set, { Release } from '../../examples/releases/operator.ts'
import { tokenFor } from '../../runtime/sandbox/install.ts'
import { launch } from '../../runtime/testing/launch.ts'
import { ready } from '../runtime/processes.ts'
import { ebbtide, ROOT, startProgram, temporaryDirectory } from '../support/cli.ts'
import { eventSink } from '../support/event-sink.ts'
import { serve } from '../support/http.ts'
import { useSandbox } from '../support/sandbox.ts'

const sandbox = useSandbox({ controllers: false })
const EXAMPLE = `${ROOT}examples/releases/operator.ts`
const PUSH_SECRET = 'a-secret-of-some-length'

function push(secret = PUSH_SECRET) {
  const body = JSON.stringify({ repository: { full_name: 'team/shop' } })
  const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`
  return { method: 'POST', body, headers: { 'x-hub-signature-256': signature } }
}

async function surroundings() {
  const forge = { head: 'first' }
  const sink = await eventSink()
  const FORGE_URL = await serve((_, response) => response.end(forge.head))
  const commits = () => sink.events.map(({ data }) => data.commit)
  return { forge, sink, commits, settings: { FORGE_URL, PUSH_SECRET, K_SINK: sink.url } }
}

const create = (namespace) =>
  sandbox.kube.create(Release, { metadata: { namespace, name: 'shop' }, spec: { repository: 'team/shop' } })

test('the example compiles', async () => {
  const flags = '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node'.split(' ')
  expect(await startProgram(`${ROOT}node_modules/.bin/tsc`, [...flags, EXAMPLE]).done).toMatchObject({
    code: 0,
    stdout: '',
  })
})

test('a signed push leads to a reconcile and an event, and the nightly run catches one that was lost', async () => {
  const { forge, commits, settings } = await surroundings()
  const clock = fixedClock('2030-01-01T12:00:00Z')
  const { app, namespace, settled } = await sandbox.operate(set, { settings, clock })
  await create(namespace)
  await settled()

  forge.head = 'second'
  expect((await app.request('/hooks/push', push('the-wrong-secret'))).status).toBe(401)
  await settled()
  expect(commits()).toEqual(['first'])
  expect((await app.request('/hooks/push', push())).status).toBe(202)
  await settled()
  expect(commits()).toEqual(['first', 'second'])

  forge.head = 'third'
  clock.advance('14h')
  await settled()
  expect(commits()).toEqual(['first', 'second', 'third'])
})

test('its bundle does the same as a bridge, functions and a public server that reaches nothing else', async () => {
  const { forge, commits, settings } = await surroundings()
  const directory = await temporaryDirectory()
  expect(await ebbtide(['build', EXAMPLE, '--out', directory])).toMatchObject({ code: 0 })
  const start = (command, env) => launch(sandbox.plane.workspace, [command, 'releases'], env, `${directory}/main.cjs`)
  const namespace = await sandbox.namespace()
  const placement = { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace }
  const env = await sandbox.install(set, { settings: { ...settings, ...placement } })
  const functions = await start('serve', env.functions)
  const ALLOW_SENDERS = `${namespace}/releases-public`
  const bridge = await start('bridge', { ...env.bridge, K_SINK: functions.urls.functions, ALLOW_SENDERS })
  await ready(bridge)

  const account = { namespace, name: 'releases-public' }
  const TOKEN_FILE = `${directory}/token`
  await writeFile(TOKEN_FILE, await tokenFor(sandbox.kube, account, 'ebbtide.dev/releases'))
  const KUBECONFIG = await sandbox.plane.writeKubeconfig(
    'public',
    { token: await tokenFor(sandbox.kube, account) },
    namespace,
  )
  const { BRIDGE_ACCOUNT: _, ...common } = env.functions
  const { urls } = await start('serve', {
    ...common,
    KUBECONFIG,
    TOKEN_FILE,
    PUBLIC_ROUTES: 'true',
    BRIDGE_URL: bridge.urls.events,
  })
  await create(namespace)
  await waitFor('the first event', () => commits().length === 1)
  forge.head = 'second'
  expect((await fetch(`${urls.functions}/hooks/push`, push())).status).toBe(202)
  await expect.poll(commits).toEqual(['first', 'second'])
  expect((await fetch(`${urls.functions}/nightly`, { method: 'POST' })).status).toBe(404)
})
