import { settings, text } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { condition } from '../../support/sandbox.ts'
import { widgets } from '../widget.ts'
import { operate, sandbox } from './sandbox.ts'

const metadata = { name: 'made' }
const stored = (c) => c.get(Secret, 'stored')
const password = async (c) => atob((await stored(c)).data.password)

test('no secret value reaches a status, an Event, a log line or explain, and each failure names its cause', async () => {
  const faults = {
    'not-base64': [(c) => c.apply(Secret, { metadata, data: { password: 'CANARY-1!' } }), 'password of a Secret'],
    number: [(c) => c.apply(Secret, { metadata, stringData: { pin: 918273645 } }), 'pin of a Secret'],
    nested: [(c) => c.create(Secret, { metadata, stringData: { nested: { k: 'CANARY-2' } } }), 'nested of a Secret'],
    'bad-key': [(c) => c.apply(Secret, { metadata, stringData: { 'a b': 'CANARY-3' } }), 'data[a b]'],
    'bad-field': [(c) => c.apply(Secret, { metadata, immutable: { k: 'CANARY-4' } }), 'refused it'],
    'bad-patch': [async (c) => c.patch(await stored(c), { immutable: 'yes' }), 'refused it'],
    copied: [
      async (c) => c.create(ConfigMap, { metadata: { ...metadata, labels: { a: await password(c) } } }),
      'metadata.labels',
    ],
    thrown: [async (c) => Promise.reject(new Error(`bad login ${await password(c)}`)), 'bad login (hidden)'],
    logged: [
      async (c) => {
        c.log.info({ secret: await stored(c), token: c.settings.token }, 'read it')
        return c.wait('Refused', { message: `https://me:CANARY-5@db.test refused ${c.settings.token}` })
      },
      'db.test refused',
    ],
  }
  const { put, get, at, namespace, logs, explain } = await operate(
    widgets({
      owns: [Secret],
      writes: { create: [Secret, ConfigMap], patch: [Secret] },
      settings: settings({ token: { name: 'TOKEN', secret: true, schema: text.optional } }),
      reconcile: (widget, c) => faults[widget.metadata.name][0](c),
    }),
    { settings: { TOKEN: 'CANARY-token' } },
  )
  await sandbox.kube.create(Secret, { metadata: at('stored'), stringData: { password: 'CANARY stored!' } })
  const outputs = []
  for (const [name, [, cause]] of Object.entries(faults)) {
    await put(name)
    await expect.poll(async () => condition(await get(name))?.message, { timeout: 10_000 }).toContain(cause)
    await expect.poll(() => explain('widget', `${namespace}/${name}`).lastRun).toBeDefined()
    outputs.push(await get(name), await sandbox.events(namespace, name), explain('widget', `${namespace}/${name}`))
  }
  expect(JSON.stringify([outputs, logs])).not.toMatch(new RegExp(`CANARY|918273645|${btoa('CANARY')}`))
})
