import { expect, test } from 'vitest'
import cozystack from '../../../functions/cozystack/index.ts'
import { settingsOf } from '../../../runtime/api/function-set.ts'
import { SettingValues } from '../../../runtime/api/setting-values.ts'
import { crdsOf } from '../../../runtime/manifests/crd.ts'
import { selectedBy } from '../../../runtime/testing/installation.ts'
import { referenceCrds } from '../../support/cases.ts'
import { ebbtide } from '../../support/cli.ts'
import { OWN_CRDS } from './objects.ts'

const TELEMETRY_ENDPOINT = 'http://127.0.0.1:1'

test('telemetry exists only with an endpoint, and while it is not disabled', () => {
  const has = (settings) => selectedBy(cozystack, settings).functions.has('telemetry')
  expect(has({ TELEMETRY_ENDPOINT })).toBe(true)
  expect(has({})).toBe(false)
  expect(has({ TELEMETRY_ENDPOINT, DISABLE_TELEMETRY: 'true' })).toBe(false)
  expect(has({ TELEMETRY_ENDPOINT, ENABLE_GPU: 'true', GPU_ONLY: 'true' })).toBe(false)
})

test('the functions that read every Namespace are paced', () => {
  const { functions } = selectedBy(cozystack, {})
  const scans = ['tenant-quota', 'tenant-log-routing', 'wildcard-secret']
  expect(scans.map((name) => functions.get(name).minInterval)).toEqual([2000, 2000, 2000])
})

test.each([
  ['SEAWEEDFS_METRICS_ENDPOINT', 'ftp://me:hunter2@metrics'],
  ['SEAWEEDFS_METRICS_ENDPOINT', 'http://me:hunter2@metrics/?'],
  ['SEAWEEDFS_METRICS_ENDPOINT', 'http://metrics/#top'],
  ['SEAWEEDFS_METRICS_ENDPOINT', 'http://'],
  ['TENANT_QUOTA_BUFFER_PERCENT', '1.5'],
  ['TELEMETRY_INTERVAL', '0s'],
  ['TELEMETRY_ENDPOINT', 'telemetry'],
])('%s=%s stops start-up, and shows no password', (name, value) => {
  const start = () => settingsOf(cozystack).map((group) => new SettingValues({ env: { [name]: value } }).of(group))
  expect(start).toThrow(`the setting ${name} has the bad value`)
  expect(start).not.toThrow('hunter2')
})

test("upstream's flags are taken, and a function that is left out has no permissions", async () => {
  const flags = ['--disable-telemetry', '--telemetry-interval=1h', '--tenant-quota-buffer-percent=-1']
  const resourcesOf = async (...more) => {
    const { code, stdout, stderr } = await ebbtide(['manifests', 'cozystack', '--image=x', '--json', ...more])
    expect({ code, stderr }).toMatchObject({ code: 0 })
    const roles = JSON.parse(stdout).items.filter(({ kind }) => kind === 'ClusterRole')
    return roles.flatMap(({ rules }) => rules.flatMap(({ resources }) => resources))
  }
  const [all, some] = await Promise.all([
    resourcesOf(...flags, '--seaweedfs-metrics-endpoint='),
    resourcesOf('--functions=-ca-cert,-wildcard-secret'),
  ])
  expect(all).toEqual(expect.arrayContaining(['secrets', 'pods/finalizers']))
  expect(some).toContain('pods')
  expect(some).not.toContain('secrets')
})

test("the bridge may list or watch no Secret, and read none but its webhook's", async () => {
  const { stdout } = await ebbtide(['manifests', 'cozystack', '--image=x', '--json', '--enable-gpu'])
  const granted = JSON.parse(stdout)
    .items.filter(({ kind, metadata }) => kind.endsWith('Role') && metadata.name.endsWith('cozystack-bridge'))
    .flatMap(({ kind, rules }) => rules.map((rule) => ({ kind, ...rule })))
    .filter(({ resources }) => resources.includes('secrets'))
  expect(granted.map(({ kind, verbs, resourceNames }) => [kind, verbs, resourceNames])).toEqual([
    ['Role', ['create'], undefined],
    ['Role', ['get', 'patch'], [expect.stringMatching(/^cozystack-webhook/)]],
  ])
})

test('every field of every CRD has a description', () => {
  const undescribed = ({ properties = {}, items }, path) => [
    ...(items ? undescribed(items, path) : []),
    ...Object.entries(properties).flatMap(([name, field]) => [
      ...(field.description ? [] : [`${path}.${name}`]),
      ...undescribed(field, `${path}.${name}`),
    ]),
  ]
  const crds = crdsOf(selectedBy(cozystack, { ENABLE_GPU: 'true' }))
  expect(crds).toHaveLength(8)
  const missing = crds.flatMap(({ spec }) => undescribed(spec.versions[0].schema.openAPIV3Schema, spec.names.kind))
  expect(missing.filter((path) => !/^\w+\.(apiVersion|kind|metadata)\b/.test(path))).toEqual([])
})

/** Each field's path, with what decides how it is stored. */
function fieldsOf({ type, properties = {}, items, additionalProperties, ...rest }, path = '') {
  const inner = { ...properties, '[]': items, '*': additionalProperties }
  return [
    JSON.stringify([path, type, rest.default, rest.enum?.toSorted()]),
    ...Object.entries(inner).flatMap(([name, field]) => (field ? fieldsOf(field, `${path}.${name}`) : [])),
  ].sort()
}

test.skipIf(!process.env.EBBTIDE_REFERENCE_DIR)("the definitions have upstream's names, fields and defaults", () => {
  const outline = ({ spec: { names, scope, versions } }) => {
    const [{ name, subresources = {}, additionalPrinterColumns, schema }] = versions
    return { names, scope, name, subresources, additionalPrinterColumns, fields: fieldsOf(schema.openAPIV3Schema) }
  }
  for (const theirs of referenceCrds(...OWN_CRDS)) {
    expect(outline(crdsOf(cozystack).find(({ metadata }) => metadata.name === theirs.metadata.name))).toEqual(
      outline(theirs),
    )
  }
})
