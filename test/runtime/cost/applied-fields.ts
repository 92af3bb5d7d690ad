import { Deployment } from 'ebbtide/kinds'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { isApplied } from '../../../runtime/kube/applied-fields.ts'
import { KubeClient } from '../../../runtime/kube/client.ts'
import { sandbox } from './sandbox.ts'

const oneOf = fc.constantFrom
const some = (...items) => fc.shuffledSubarray(items)
const variable = (name, value) => ({ name, value })

/** Each is one way in which two requests can differ. */
const CHOICES = {
  labels: oneOf(undefined, {}, { a: '1' }, { a: '2' }, { a: '1', b: '1' }),
  finalizers: some('example.test/a', 'example.test/b'),
  replicas: oneOf(undefined, null, 0, 1, 2),
  paused: oneOf(undefined, false, true),
  env: oneOf(
    undefined,
    [],
    ...[['a'], ['a', 'b'], ['b', 'a']].map((names) => names.map((name) => variable(name, '1'))),
  ),
  args: oneOf(undefined, [], ['a'], ['a', 'b'], ['b', 'a']),
  ports: oneOf(undefined, ...[undefined, 'TCP', 'UDP'].map((protocol) => [{ containerPort: 80, protocol }])),
  resources: oneOf(undefined, {}, ...['0.5', '500m', 1].map((cpu) => ({ limits: { cpu } }))),
  nodeSelector: oneOf(undefined, { a: '1' }, { a: '1', b: '1' }),
  volumes: oneOf(undefined, ...[{}, null, { medium: 'Memory' }].map((emptyDir) => [{ name: 'v', emptyDir }])),
  securityContext: oneOf(undefined, ...[null, false, true].map((runAsNonRoot) => ({ runAsNonRoot }))),
}
const PLAIN = {
  labels: { a: '1' },
  replicas: 1,
  env: [variable('a', '1'), variable('b', '1')],
  ports: [{ containerPort: 80 }],
}
const change = fc.oneof(...Object.entries(CHOICES).map(([name, values]) => values.map((value) => ({ [name]: value }))))

function deployment(at, { labels, finalizers, replicas, paused, nodeSelector, volumes, ...container }) {
  const pod = { containers: [{ name: 'c', image: 'i', ...container }], nodeSelector, volumes }
  const template = { metadata: { labels: { app: 'a' } }, spec: pod }
  const spec = { replicas, paused, selector: { matchLabels: { app: 'a' } }, template }
  const metadata = { ...at, labels, finalizers: finalizers?.length ? finalizers : undefined }
  return JSON.parse(JSON.stringify({ apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec }))
}

const theirs = (spec) => ({ spec: { template: { spec } } })
const MEDDLING = [
  async () => {},
  (other, at) => other.patch(Deployment, at, { metadata: { labels: { a: null } } }),
  (other, at) => other.patch(Deployment, at, { metadata: { labels: { c: 'theirs' } } }),
  (other, at) => other.patch(Deployment, at, { spec: { replicas: 2 } }, 'scale'),
  (other, at) => other.patch(Deployment, at, theirs({ nodeSelector: { b: '1' } })),
  (other, at) =>
    other.apply(Deployment, { metadata: at, ...theirs({ containers: [{ name: 'c', env: [variable('x', '1')] }] }) }),
  (other, at) => other.apply(Deployment, { metadata: at, spec: { replicas: 1 } }),
  async (other, at) => {
    const [container] = (await other.get(Deployment, at)).spec.template.spec.containers
    await other.patch(Deployment, at, theirs({ containers: [{ ...container, env: container.env?.toReversed() }] }))
  },
]

test('an apply that is judged to change nothing changes nothing on the real API server', {
  timeout: 180_000,
}, async () => {
  const namespace = await sandbox.namespace()
  const [ours, other] = ['ours', 'other'].map((manager) => new KubeClient(sandbox.plane.kube.send, manager))
  const verdicts = []
  const check = async (first, second, meddle) => {
    const at = { namespace, name: `d${verdicts.length}` }
    await ours.apply(Deployment, deployment(at, { ...PLAIN, ...first }))
    await meddle(other, at)
    const [stored, request] = [await ours.get(Deployment, at), deployment(at, { ...PLAIN, ...first, ...second })]
    const isSkipped = isApplied(request, stored, 'ours')
    verdicts.push(isSkipped)
    if (isSkipped) expect(await ours.apply(Deployment, request)).toEqual(stored)
  }
  // The same field twice, as that is where a near miss lies.
  const twice = fc.oneof(
    ...Object.entries(CHOICES).map(([name, values]) =>
      fc.tuple(values, values).map((pair) => pair.map((value) => ({ [name]: value }))),
    ),
  )
  const pairs = fc.oneof(twice, fc.tuple(change, change), fc.tuple(change, fc.constant({})))
  await fc.assert(
    fc.asyncProperty(pairs, oneOf(...MEDDLING), ([first, second], meddle) => check(first, second, meddle)),
    { numRuns: Number(process.env.APPLIES ?? 300) },
  )
  const skipped = verdicts.filter(Boolean).length / verdicts.length
  expect([skipped > 0.1, skipped < 0.9]).toEqual([true, true])
})
