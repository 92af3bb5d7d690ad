import { mapConcurrently } from 'ebbtide'
import { ConfigMap, Deployment, Secret } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { createHandler } from '../../../runtime/server/http/handler.ts'
import { objectsOf, widgets } from '../widget.ts'
import { operate, sandbox } from './sandbox.ts'

const PARTS = [0, 1, 2, 3, 4]

/** An edit of the size changes the first child alone. */
const fiveOf = (kind, field = 'data') =>
  widgets({
    owns: [kind],
    async reconcile({ metadata, spec }, c) {
      for (const part of PARTS)
        await c.apply(kind, {
          metadata: { name: `${metadata.name}-${part}` },
          [field]: { size: String(part === 0 ? spec.size : 0) },
        })
      return c.ready()
    },
  })
const EDIT = ['GET widgets/w', 'PATCH configmaps/w-0', 'PATCH widgets/w/status']
const isWrite = (request) => !request.startsWith('GET')

describe('an operator with five children', () => {
  test('makes 7 requests for a new object, and 3 for an edit', async () => {
    const { put, during } = await operate(fiveOf(ConfigMap))
    expect(await during(() => put('w'))).toHaveLength(7)
    for (const size of [2, 3, 2]) expect(await during(() => put('w', { size }))).toEqual(EDIT)
  })

  test('on a server that remembers nothing, reads each child and writes only the one that changed', async () => {
    const servers = (host) => (name, message, signal) => createHandler(host)(name, message, signal)
    const { put, during } = await operate(fiveOf(ConfigMap), { servers })
    await put('w')
    const requests = await during(() => put('w', { size: 2 }))
    expect([requests.length, requests.filter(isWrite)]).toEqual([8, EDIT.slice(1)])
  })

  test('after a restart reads each object and one list, and writes only what drifted meanwhile', async () => {
    const first = await operate(fiveOf(ConfigMap))
    const names = Array.from({ length: 40 }, (_, index) => `w${index}`)
    await mapConcurrently(names, 8, (name) => first.put(name))
    await first.settled()
    await first.stop()
    const { namespace, at } = first

    const second = await operate(fiveOf(ConfigMap), { namespace })
    expect(second.requests().sort()).toEqual(['GET configmaps', ...names.map((name) => `GET widgets/${name}`)].sort())
    await second.stop()

    await sandbox.kube.patch(ConfigMap, at('w1-1'), { data: { size: 'edited' } })
    await sandbox.kube.patch(ConfigMap, at('w2-2'), { data: { size: null } })
    await sandbox.kube.patch(ConfigMap, at('w3-3'), { data: { theirs: 'kept' } })
    await sandbox.kube.delete(ConfigMap, at('w4-4'))
    const third = await operate(fiveOf(ConfigMap), { namespace })
    const repaired = ['w1-1', 'w2-2', 'w4-4']
    expect(third.requests().filter(isWrite).sort()).toEqual(repaired.map((name) => `PATCH configmaps/${name}`))
    for (const name of repaired) expect((await third.get(name, ConfigMap)).data).toEqual({ size: '0' })
  })

  test('lists no Secrets after a restart, and writes none', async () => {
    const first = await operate(fiveOf(Secret, 'stringData'))
    await first.during(() => first.put('w'))
    await first.stop()
    const { requests } = await operate(fiveOf(Secret, 'stringData'), { namespace: first.namespace })
    expect(requests().sort()).toEqual([...PARTS.map((part) => `GET secrets/w-${part}`), 'GET widgets/w'])
  })

  test("does not list a namespace that is mostly other people's objects", async () => {
    const first = await operate(fiveOf(ConfigMap))
    await first.during(() => first.put('w'))
    await first.stop()
    await mapConcurrently([...Array(60).keys()], 8, (index) => first.putMap(`other-${index}`))
    const { requests } = await operate(fiveOf(ConfigMap), { namespace: first.namespace })
    expect(requests().sort()).toEqual([...PARTS.map((part) => `GET configmaps/w-${part}`), 'GET widgets/w'])
  })
})

describe('a Deployment', () => {
  const deploying = (container, kind = Deployment) =>
    widgets({
      owns: [kind],
      async reconcile(_, c) {
        const labels = { app: 'd' }
        const containers = [{ name: 'c', image: 'i', ports: [{ containerPort: 80 }], ...container }]
        const template = { metadata: { labels }, spec: { containers } }
        const { status } = await c.apply(Deployment, {
          metadata: { name: 'd' },
          spec: { selector: { matchLabels: labels }, template },
        })
        return c.ready({ note: `${status?.replicas ?? 0} replicas` })
      },
    })
  const report = ({ at }, replicas) => sandbox.kube.patch(Deployment, at('d'), { status: { replicas } }, 'status')

  test('whose status changes is read and not written, and the function sees the change', async () => {
    const operator = await operate(deploying({}))
    await operator.put('w')
    expect(await operator.during(() => report(operator, 2))).toEqual([
      'GET widgets/w',
      'GET deployments/d',
      'PATCH widgets/w/status',
    ])
    expect((await operator.get('w')).status.note).toBe('2 replicas')
  })

  test('whose status triggers nothing is read in every run', async () => {
    const operator = await operate(deploying({}, Deployment.wakes('spec')))
    await operator.put('w')
    expect(await operator.during(() => operator.put('w', { size: 2 }))).toContain('GET deployments/d')
  })

  test('that the API server spells differently is applied once by each server, to be sure', async () => {
    const set = deploying({ resources: { limits: { cpu: '0.5' } } })
    const first = await operate(set)
    await first.during(() => first.put('w'))
    await first.stop()
    const { requests, during, put } = await operate(set, { namespace: first.namespace })
    expect(requests().filter(isWrite)).toEqual(['PATCH deployments/d'])
    expect(await during(() => put('w', { size: 2 }))).toEqual(['GET widgets/w', 'PATCH widgets/w/status'])
  })
})

test('a large list comes compressed, and one that unpacks to more than a page is asked for in smaller pages', async () => {
  const namespace = await sandbox.namespace()
  const { putMap } = objectsOf(sandbox, { namespace })
  await mapConcurrently([...Array(12).keys()], 4, (index) => putMap(`m${index}`, { text: 'x'.repeat(900_000) }))
  const sizes = []
  const reconcile = async (_, c) => void sizes.push(...(await c.list(ConfigMap)).map(({ data }) => data.text.length))
  const { proxy, put, during } = await operate(widgets({ reads: [ConfigMap], reconcile }), { namespace })
  let bytes = 0
  const count = (chunk) => {
    bytes += chunk.length
    return chunk
  }
  proxy.intercept((call) => call.headers.accept === 'application/json' && call.isList && call.relay(count))
  expect((await during(() => put('w'))).filter((each) => each === 'GET configmaps').length).toBeGreaterThan(2)
  expect([sizes, bytes < 900_000]).toEqual([Array(12).fill(900_000), true])
})
