import { once } from 'node:events'
import { connect } from 'node:tls'
import { fixedClock } from 'ebbtide/testing'
import { expect, onTestFinished, test } from 'vitest'
import { Cluster } from '../../../functions/nutanix/api/capi.ts'
import { NutanixCluster, NutanixMachine } from '../../../functions/nutanix/api/index.ts'
import set from '../../../functions/nutanix/index.ts'
import { crdsOf } from '../../../runtime/manifests/crd.ts'
import { addCluster, addMachine, SPEC } from './objects.ts'
import { FakePrism } from './prism/fake.ts'
import { crds } from './world.ts'

const RANGE_OF_THE_TYPE = [-(2 ** 31), 2 ** 31 - 1, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER]

/** What decides which objects are stored. A field with a default is always there, required or not. */
function rulesOf(schema) {
  const { description: _, properties = {}, items, required = [], pattern, anyOf, format, ...rest } = schema
  const { 'x-kubernetes-validations': rules, additionalProperties: others, default: fallback, ...own } = rest
  // The Go provider leaves these to its decoder, which the API server does not run.
  for (const side of ['minimum', 'maximum']) if (RANGE_OF_THE_TYPE.includes(own[side])) delete own[side]
  return {
    ...own,
    default: typeof fallback === 'object' ? undefined : fallback,
    format: format === 'int64' || 'maximum' in own ? undefined : format,
    hasPattern: pattern !== undefined,
    rules: rules?.map(({ rule }) => rule),
    required: required.filter((name) => properties[name].default === undefined).sort(),
    items: items && rulesOf(items),
    others: others && rulesOf(others),
    fields: Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, rulesOf(each)])),
  }
}

export function operatorTests(sandbox, world) {
  test.runIf(crds)("the CRDs have the fields and rules of the Go provider's", () => {
    const described = (all) =>
      all
        .toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name))
        .map(({ spec: { versions, ...spec } }) => {
          const [{ schema, subresources = {}, additionalPrinterColumns: columns = [] }] = versions
          const paths = columns.map(({ name, jsonPath }) => [name, jsonPath])
          return { ...spec, subresources, paths, schema: rulesOf(schema.openAPIV3Schema) }
        })
    const [ours, theirs] = [described(crdsOf(set)), described(crds)]
    // What later releases store is kept, and they require less of an endpoint.
    const [cluster, template, machine] = ours.map(({ schema }) => schema.fields)
    for (const { fields } of [cluster.spec, template.spec.fields.template.fields.spec]) {
      delete fields.controlPlaneFailureDomains
      fields.controlPlaneEndpoint.required.push('host', 'port')
    }
    for (const { status } of [cluster, machine]) delete status.fields.v1beta2
    delete machine.status.fields.failureDomain
    expect(ours).toEqual(theirs)
  })

  test('all four CRDs have the labels that Cluster API and clusterctl look for', () => {
    const labels = {
      'cluster.x-k8s.io/v1beta1': 'v1beta1',
      'cluster.x-k8s.io/provider': 'infrastructure-nutanix',
      'clusterctl.cluster.x-k8s.io': '',
    }
    expect(crdsOf(set).map(({ metadata }) => metadata.labels)).toEqual([labels, labels, labels, labels])
  })

  test('the API server refuses a machine with no image or two, and an address that is no host', async () => {
    const site = await world.site()
    for (const images of [{ image: undefined }, { imageLookup: { baseOS: 'x' } }]) {
      await expect(site.create(NutanixMachine, 'm', { spec: { ...SPEC, ...images } })).rejects.toThrow('imageLookup')
    }
    const setAddress = (address) => site.patch(NutanixCluster, 'infra', { spec: { prismCentral: { address } } })
    for (const address of ['::1', 'localhost']) await setAddress(address)
    // The Go provider adds this rule when it is packaged, so its own files lack it.
    if (!crds) await expect(setAddress('https://localhost')).rejects.toThrow('spec.prismCentral.address')
  })

  test('behind a bridge and a rate limit, a fleet comes up when its cluster does, and goes without a trace', async () => {
    const prism = await FakePrism.start(Date.now)
    onTestFinished(prism.close)
    const clock = fixedClock(new Date())
    Object.assign(prism, { now: clock.now, rateLimit: 50 })
    const { namespace, at } = await sandbox.operate(set, { crds: [], clock })
    const { kube } = sandbox
    const names = ['a', 'b', 'c', 'd', 'e', 'f']
    await addCluster(kube, namespace, prism, { isReady: false })
    await Promise.all(names.map((name) => addMachine(kube, namespace, name)))
    const machines = () => kube.list(NutanixMachine, { namespace })
    await expect.poll(async () => (await machines()).filter(({ status }) => status)).toHaveLength(names.length)
    await kube.patch(Cluster, at('demo'), { status: { infrastructureReady: true } }, 'status')
    const later = (probe) => () => {
      clock.advance('1s')
      return probe()
    }
    await expect.poll(later(machines)).toMatchObject(names.map(() => ({ status: { ready: true } })))
    expect(prism.made.toSorted()).toEqual(names.map((name) => `${name}-vm`))
    await kube.delete(NutanixCluster, at('infra'))
    await Promise.all(names.map((name) => kube.delete(NutanixMachine, at(name))))
    await expect.poll(later(() => kube.list(NutanixCluster, { namespace }))).toEqual([])
    expect([prism.vms, prism.categories, prism.violations]).toEqual([[], [], []])
  })

  test("the Go provider's flags for metrics and TLS take effect", async () => {
    const metricsWith = async (settings) => {
      const given = { METRICS_BIND_ADDRESS: '0', METRICS_SECURE: 'true', ...settings }
      return (await sandbox.operate(set, { crds: [], settings: given })).urls.metrics
    }
    const address = '127.0.0.1:0'
    const suite = 'TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384'
    const [older, insecure, modern, narrow] = await Promise.all([
      metricsWith({ METRICS_BIND_ADDR: address }),
      metricsWith({ DIAGNOSTICS_ADDRESS: address, INSECURE_DIAGNOSTICS: 'true' }),
      metricsWith({ DIAGNOSTICS_ADDRESS: address, TLS_MIN_VERSION: 'VersionTLS13' }),
      metricsWith({ DIAGNOSTICS_ADDRESS: address, TLS_CIPHER_SUITES: `TLS_AES_128_GCM_SHA256,${suite}` }),
    ])
    for (const url of [older, insecure]) expect((await fetch(`${url}/metrics`)).status).toBe(200)
    const suiteOf = async (url, maxVersion) => {
      const socket = connect({ host: '127.0.0.1', port: new URL(url).port, rejectUnauthorized: false, maxVersion })
      onTestFinished(() => void socket.destroy())
      await once(socket, 'secureConnect')
      return socket.getCipher().standardName
    }
    await expect(suiteOf(modern, 'TLSv1.2')).rejects.toThrow('protocol version')
    expect(await suiteOf(narrow, 'TLSv1.2')).toBe(suite)
    expect(await suiteOf(narrow, 'TLSv1.3')).toMatch(/^TLS_AES/)
  })
}
