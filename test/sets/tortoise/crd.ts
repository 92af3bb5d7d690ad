import { expect, test } from 'vitest'
import { Tortoise } from '../../../functions/tortoise/api/tortoise.ts'
import set from '../../../functions/tortoise/index.ts'
import { crdsOf } from '../../../runtime/manifests/crd.ts'
import { fresh } from './fixtures.ts'

/** Each field with what decides whether a value is accepted. Patterns are tried on the API server instead. */
function fieldsOf(schema, path = '') {
  const { type, enum: choices, required = [], properties = {}, items, additionalProperties, format, pattern } = schema
  const own = {
    path,
    type,
    choices,
    required: path === '.status' ? [] : required.toSorted(),
    format: format === 'int64' ? undefined : format,
    hasPattern: pattern !== undefined,
    default: schema.default,
    keys: schema['x-kubernetes-list-map-keys'],
  }
  const inner = Object.entries({ ...properties, '[]': items, '*': additionalProperties }).filter(([, each]) => each)
  return [own, ...inner.sort().flatMap(([name, each]) => fieldsOf(each, `${path}.${name}`))]
}

export function crdTests(sandbox, world) {
  test.runIf(world.crds)("has the fields and rules of Mercari's, and an HPA's tolerance", () => {
    const describe = ([{ spec }]) =>
      spec.versions.map(({ schema, ...version }) => ({
        ...spec,
        versions: version,
        fields: fieldsOf(schema.openAPIV3Schema),
      }))
    const sorted = (crds) =>
      describe(crds).map((each) => ({ ...each, fields: each.fields.sort((a, b) => (a.path < b.path ? -1 : 1)) }))
    const [ours] = sorted(crdsOf(set))
    const added = ours.fields.filter(({ path }) => /Behavior\.scale(Up|Down)\.tolerance$/.test(path))
    expect(added).toHaveLength(2)
    expect([{ ...ours, fields: ours.fields.filter((field) => !added.includes(field)) }]).toEqual(sorted(world.crds))
  })

  test('takes quantities in every form, and nothing else in their place', async () => {
    const limited = (memory) =>
      fresh(({ tortoise }) => {
        tortoise.spec.resourcePolicy = [{ containerName: 'web', maxAllocatedResources: { memory } }]
      })
    for (const memory of [1024, 2 ** 60, '1.5Gi', '.5', '+12e6']) {
      expect((await (await world.load(limited(memory))).pass()).outcome).toBe('done')
    }
    for (const memory of ['1 Gi', '1GB', 1.5]) await expect(world.load(limited(memory))).rejects.toThrow('memory')
  })

  test('stores a Tortoise without a spec, which is then reported as invalid', async () => {
    const oven = await world.load({ tortoise: { metadata: { name: 'oven' } } })
    expect(await oven.pass()).toMatchObject({ outcome: 'permanent', error: expect.stringContaining('spec.targetRefs') })
    expect(await sandbox.kube.delete(Tortoise, { namespace: oven.namespace, name: 'oven' })).toBe('removed')
  })
}
