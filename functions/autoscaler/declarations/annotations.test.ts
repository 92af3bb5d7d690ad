import { expect, test } from 'vitest'
import { declaredOn, isAnnotated } from './annotations.ts'
import { declaredBy } from './variant-autoscaling.ts'

const annotated = (kind, name, spec = {}, annotations = {}) => ({
  kind,
  metadata: {
    namespace: 'ns',
    name,
    annotations: { 'llm-d.ai/managed': 'true', 'llm-d.ai/model-id': 'm', ...annotations },
  },
  spec: { scaleTargetRef: { name }, ...spec },
})
const hpa = (name, annotations) => annotated('HorizontalPodAutoscaler', name, { maxReplicas: 4 }, annotations)
const va = (name, target) =>
  declaredBy({
    kind: 'VariantAutoscaling',
    metadata: { namespace: 'ns', name },
    spec: { scaleTargetRef: { kind: 'Deployment', name: target } },
  })

test('an HPA and a ScaledObject each have their own default bounds', () => {
  expect(
    declaredOn([hpa('a', { 'llm-d.ai/variant-cost': '2.5' }), annotated('ScaledObject', 'b')], []).declarations,
  ).toMatchObject([
    { id: 'ns/b', modelID: 'm', cost: 10, min: 0, max: 100 },
    { id: 'ns/a', cost: 2.5, min: 1, max: 4 },
  ])
})

test("the HPA that KEDA makes is no variant, though it has the ScaledObject's annotations", () => {
  const made = hpa('keda-hpa-b')
  expect(isAnnotated(made)).toBe(true)
  made.metadata.ownerReferences = [{ kind: 'ScaledObject', name: 'b', controller: true }]
  expect(isAnnotated(made)).toBe(false)
})

test('a VariantAutoscaling wins its target quietly, and its name with a reason', () => {
  const { declarations, refusals } = declaredOn([hpa('a'), hpa('b')], [va('other', 'a'), va('b', 'elsewhere')])
  expect(declarations).toEqual([])
  expect(refusals).toMatchObject([
    { object: { metadata: { name: 'b' } }, why: expect.stringContaining('of this name') },
  ])
})

test.each([
  ['llm-d.ai/model-id', ' '],
  ['llm-d.ai/variant-cost', '-1'],
  ['llm-d.ai/variant-cost', '1,5'],
  ['llm-d.ai/managed', 'yes'],
])('%s: "%s" is refused by name, and the other variant stands', (key, value) => {
  expect(declaredOn([hpa('bad', { [key]: value }), hpa('good')], [])).toMatchObject({
    declarations: [{ name: 'good' }],
    refusals: [{ why: expect.stringContaining(key) }],
  })
})
