import { Deployment, Service } from 'ebbtide/kinds'
import { startSandbox, waitFor } from 'ebbtide/testing'
import { expect, onTestFinished, test } from 'vitest'
import set, { Site } from './operator.ts'

// The first run also installs etcd and Kubernetes into your cache.
test('a Site is served, repaired, pruned and removed', { timeout: 600_000 }, async () => {
  const sandbox = await startSandbox()
  onTestFinished(() => sandbox.stop())
  const operator = await sandbox.run(set)
  const { kube } = sandbox
  const blog = { namespace: 'default', name: 'blog' }

  await kube.create(Site, { metadata: blog, spec: { image: 'nginx' } })
  const url = await waitFor('the Site to be ready', async () => (await kube.get(Site, blog))?.status?.url)
  expect(url).toBe('http://blog.default')

  await kube.patch(Deployment, blog, { spec: { replicas: 5 } })
  await operator.settled()
  expect((await kube.get(Deployment, blog))?.spec?.replicas).toBe(1)

  await kube.patch(Site, blog, { spec: { expose: false } })
  await waitFor('the Service to be pruned', async () => !(await kube.get(Service, blog)))

  expect(await kube.delete(Site, blog)).toBe('lingers')
  await waitFor('the Site and its Deployment to go', async () => !(await kube.get(Deployment, blog)))
  expect(await kube.get(Site, blog)).toBeUndefined()
})
