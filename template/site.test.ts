import { Deployment, Service } from 'ebbtide/kinds'
import { given, runOnce } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import set, { Site } from './operator.ts'

// These need no cluster: each runs the function once against the given objects, and looks at what it wrote.
const blog = given(Site, { metadata: { name: 'blog' }, spec: { image: 'nginx', replicas: 2 } })

test('a new Site gets a Deployment and a Service, and waits for them', async () => {
  const run = await runOnce(set, 'site', { objects: [blog] })

  expect(run.writesTo(Deployment)[0]?.body.spec?.replicas).toBe(2)
  expect(run.writesTo(Service)).toMatchObject([{ verb: 'apply', name: 'blog' }])
  expect(run.statusOf(Site)?.conditions).toMatchObject([{ type: 'Ready', status: 'False', reason: 'RollingOut' }])
})

test('a Site whose Pods are up has a URL', async () => {
  const app = given(Deployment, { metadata: { name: 'blog' }, status: { availableReplicas: 2 } }, { controller: blog })
  const run = await runOnce(set, 'site', { objects: [blog, app] })

  expect(run.statusOf(Site)?.url).toBe('http://blog.default')
})
