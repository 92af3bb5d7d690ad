import { expect, test } from 'vitest'
import { modelMesh } from '../../../../functions/modelmesh/index.ts'
import tortoise from '../../../../functions/tortoise/index.ts'
import { SettingValues } from '../../../../runtime/api/setting-values.ts'
import { selectFunctions } from '../../../../runtime/host/selection.ts'
import { crdsOf } from '../../../../runtime/manifests/crd.ts'
import { bridgePermissions, functionPermissions } from '../../../../runtime/manifests/permissions.ts'

const selected = (env) => selectFunctions(modelMesh({ env: {} }), new SettingValues({ env }))
const placement = { installation: 'modelmesh', namespace: 'home' }
const onSecrets = (permissions, env) =>
  new Set(
    permissions(selected(env), placement, { issuedCertificate: true })
      .filter(({ resource, where }) => resource === 'secrets' && where !== 'own')
      .flatMap(({ verbs }) => verbs),
  )

test("the bridge may do nothing to others' Secrets, and only etcd-secret may write any", () => {
  for (const env of [{}, { ENABLE_SECRET_WATCH: 'true' }]) expect(onSecrets(bridgePermissions, env)).toEqual(new Set())
  expect(onSecrets(functionPermissions, {})).toEqual(new Set(['get', 'list', 'create', 'patch', 'delete']))
  expect(onSecrets(functionPermissions, { FUNCTIONS: '-etcd-secret' })).toEqual(new Set(['get', 'list']))
})

test('a list of functions that names predictor gets readiness too', () => {
  expect([...selected({ FUNCTIONS: 'predictor' }).functions.keys()]).toEqual(['readiness', 'predictor'])
})

/** Kubernetes' own types are described as a whole. */
function undescribed(schema, path = '') {
  if (/\.(affinity|tolerations)$/.test(path)) return []
  const inner = schema.items ?? schema.additionalProperties
  if (inner) return undescribed(inner, path)
  return Object.entries(schema.properties ?? {})
    .filter(([name]) => path !== '' || name === 'spec' || name === 'status')
    .flatMap(([name, field]) => [
      ...(field.description ? [] : [`${path}.${name}`]),
      ...undescribed(field, `${path}.${name}`),
    ])
}

test.each([modelMesh({ env: {} }), tortoise].flatMap((set) => crdsOf(set)))(
  'every field of $metadata.name has a description',
  ({ spec }) => {
    const { openAPIV3Schema } = spec.versions[0].schema
    expect(openAPIV3Schema.properties).toHaveProperty('spec')
    expect(undescribed(openAPIV3Schema)).toEqual([])
  },
)
