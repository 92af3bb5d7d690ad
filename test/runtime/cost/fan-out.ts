import { functionSet, mapConcurrently, reconciler, resource } from 'ebbtide'
import { Namespace, Secret } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { operate, sandbox } from './sandbox.ts'

const Mirror = resource('example.test/v1', 'Mirror', { spec: z.object({ group: z.string() }) })
const mirror = reconciler(Mirror, {
  owns: [Secret],
  reads: [Namespace],
  async reconcile({ metadata: { name }, spec: { group } }, c) {
    const { data } = await c.get(Secret, name)
    for (const { metadata } of await c.list(Namespace))
      if (metadata.labels.group === group) await c.apply(Secret, { metadata: { namespace: metadata.name, name }, data })
    return c.ready()
  },
})
const set = functionSet('mirrors', { mirror })
const [RECORD, LABEL] = ['children.ebbtide.dev/mirrors.mirror', 'ebbtide.dev/parent-uid']
const start = (namespace = undefined) => operate(set, { namespace, settings: { WATCH_NAMESPACE: '' } })

/** A Secret with the group's name, and namespaces to copy it to. */
async function mirrored(name, count) {
  const operator = await start()
  const metadata = operator.at(name)
  const targets = await mapConcurrently([...Array(count).keys()], 8, () =>
    sandbox.namespace({ labels: { group: name } }),
  )
  await sandbox.kube.create(Secret, { metadata, data: { token: btoa('first') } })
  const requests = await operator.during(() => sandbox.kube.create(Mirror, { metadata, spec: { group: name } }))
  const holders = async () =>
    (await sandbox.kube.list(Secret, { fieldSelector: `metadata.name=${name}` }))
      .map((each) => each.metadata.namespace)
      .filter((namespace) => namespace !== operator.namespace)
  return { ...operator, metadata, targets, requests, holders }
}

describe('a Secret that is copied to other namespaces', () => {
  test('patches its parent twice, and an unrelated namespace or Secret then costs next to nothing', async () => {
    // More than the reads of one kind that a key keeps by name.
    const { requests, during, holders, metadata } = await mirrored('wide', 220)
    expect(requests.filter((each) => each.startsWith('PATCH mirrors'))).toHaveLength(2)
    expect(await holders()).toHaveLength(220)
    let unrelated = ''
    const afterNamespace = await during(async () => (unrelated = await sandbox.namespace()))
    expect(afterNamespace.map((each) => each.replace(/\/.*/, ''))).toEqual(
      ['mirrors', 'secrets', 'namespaces', 'podtemplates'].map((kind) => `GET ${kind}`),
    )
    expect(await during(() => sandbox.kube.create(Secret, { metadata: { namespace: unrelated, name: 'x' } }))).toEqual(
      [],
    )
    await during(() => sandbox.kube.delete(Mirror, metadata))
    expect([await holders(), await sandbox.kube.get(Mirror, metadata)]).toEqual([[], undefined])
  })

  test("is removed with its parent even without its label, and a stranger's copy or label removes nothing", async () => {
    const { targets, holders, metadata, stop, namespace } = await mirrored('copied', 2)
    await stop()
    const [copy, labelled] = [await sandbox.namespace(), await sandbox.namespace()]
    const child = await sandbox.kube.get(Secret, { namespace: targets[0], name: 'copied' })
    const { labels, annotations } = child.metadata
    await sandbox.kube.create(Secret, { metadata: { namespace: copy, name: 'copied', labels, annotations } })
    await sandbox.kube.create(Secret, { metadata: { namespace: labelled, name: 'copied', labels } })
    await sandbox.kube.patch(Secret, child.metadata, { metadata: { labels: { [LABEL]: null } } })
    await sandbox.kube.delete(Mirror, metadata)
    await start(namespace)
    expect((await holders()).sort()).toEqual([copy, labelled].sort())
  })

  test('by 0.1.0, which recorded each child, is labelled and then found as any other', async () => {
    const { targets, holders, metadata, stop, namespace } = await mirrored('earlier', 3)
    await stop()
    const children = targets.map((target) => ({ kind: 'v1/Secret', namespace: target, name: 'earlier' }))
    for (const child of children) await sandbox.kube.patch(Secret, child, { metadata: { labels: null } })
    const annotations = { [RECORD]: JSON.stringify({ version: 1, children }) }
    await sandbox.kube.patch(Mirror, metadata, { metadata: { annotations } })
    await sandbox.kube.patch(Namespace, { name: targets[0] }, { metadata: { labels: { group: null } } })

    const { during } = await start(namespace)
    const parent = (await sandbox.kube.get(Mirror, metadata)).metadata
    expect(JSON.parse(parent.annotations[RECORD])).toEqual({ version: 2, kinds: [{ kind: 'v1/Secret' }] })
    const labelled = await sandbox.kube.list(Secret, { labelSelector: `${LABEL}=${parent.uid}` })
    expect(labelled.map((each) => each.metadata.namespace).sort()).toEqual(targets.slice(1).sort())
    await during(() => sandbox.kube.delete(Mirror, metadata))
    expect(await holders()).toEqual([])
  })
})
