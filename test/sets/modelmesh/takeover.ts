import { ownerReferenceTo } from 'ebbtide'
import { Deployment, HorizontalPodAutoscaler } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { ServingRuntime } from '../../../functions/modelmesh/api/index.ts'
import { example } from './cases.ts'
import { operate, prepare } from './harness.ts'

export function takeoverTests(sandbox) {
  const asReleased = (deployment) => deployment
  // No upstream controller can run here. Its Deployment has the same Pod, and none of the set's annotations.
  const asUpstream = ({ metadata: { annotations: _, ...metadata }, spec }) => ({ metadata, spec })

  test.each([
    ['0.1.0', asReleased],
    ["a controller that left none of the set's annotations", asUpstream],
  ])('restarts no Pod that %s deployed', async (_, shaped) => {
    const home = await prepare(sandbox)
    await home.predictor('mug')
    const made = []
    for (const { runtime, deployment, hpa } of example('08-made-by-0.1.0').runtimes) {
      const owner = await sandbox.kube.create(ServingRuntime, {
        ...runtime,
        metadata: { ...runtime.metadata, namespace: home.namespace },
      })
      const ownerReferences = [ownerReferenceTo(owner, { controller: true, blockOwnerDeletion: true })]
      for (const [kind, object] of [
        [Deployment, shaped(deployment)],
        ...(hpa ? [[HorizontalPodAutoscaler, hpa]] : []),
      ]) {
        const metadata = { ...object.metadata, namespace: home.namespace, ownerReferences }
        made.push([kind, await sandbox.kube.create(kind, { ...object, metadata })])
      }
    }
    await (await operate(sandbox, home)).settled()
    expect(made).toHaveLength(3)
    for (const [kind, { metadata, spec }] of made) {
      const { name, uid, ownerReferences } = metadata
      const now = await home.get(kind, name)
      expect(now.spec).toEqual(spec)
      expect(now.metadata).toMatchObject({ uid, ownerReferences })
    }

    // They are the set's now.
    await home.configure({ modelMeshImage: { tag: 'next' } })
    for (const name of ['adapted', 'pulled'])
      await expect.poll(async () => JSON.stringify((await home.deployment(name)).spec)).toContain('modelmesh:next')
  })
}
