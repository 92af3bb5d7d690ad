import { once } from 'node:events'
import { connect } from 'node:tls'
import { fixedClock } from 'ebbtide/testing'
import { expect, onTestFinished, test } from 'vitest'
import { Cluster } from '../../../functions/nutanix/api/capi.ts'
import { NutanixCluster, NutanixMachine } from '../../../functions/nutanix/api/index.ts'
import set from '../../../functions/nutanix/index.ts'
import { crdsOf } from '../../../runtime/manifests/crd.ts'
import { capx16Crds, capxCrds } from './crds.ts'
import { addCluster, addMachine, SPEC } from './objects.ts'
import { FakePrism } from './prism/fake.ts'

const RANGE_OF_THE_TYPE = [-(2 ** 31), 2 ** 31 - 1, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER]

/** Each field of each CRD, by its path. */
function fieldsOf(crds) {
  const walk = (schema, path, isRequired) => [
    [path, { ...schema, isRequired }],
    ...Object.entries(schema.properties ?? {}).flatMap(([name, each]) =>
      walk(each, `${path}.${name}`, Boolean(schema.required?.includes(name)) && each.default === undefined),
    ),
    ...(schema.items ? walk(schema.items, `${path}[]`, false) : []),
  ]
  return new Map(crds.flatMap(({ spec }) => walk(spec.versions[0].schema.openAPIV3Schema, spec.names.kind, false)))
}

/** What decides which values of a field are stored. */
function rulesOf({ description: _, properties: __, items: ___, required: ____, pattern, anyOf, format, ...rest }) {
  const { 'x-kubernetes-validations': rules, additionalProperties: others, default: fallback, ...own } = rest
  // The Go provider leaves these to its decoder, which the API server does not run.
  for (const side of ['minimum', 'maximum']) if (RANGE_OF_THE_TYPE.includes(own[side])) delete own[side]
  return {
    ...own,
    default: typeof fallback === 'object' ? undefined : fallback,
    format: format === 'int64' || 'maximum' in own ? undefined : format,
    hasPattern: pattern !== undefined,
    rules: rules?.map(({ rule }) => rule),
    others: others && rulesOf(others),
  }
}

export function operatorTests(sandbox, world) {
  test.runIf(capxCrds)("the CRDs have the names, columns and fields of the Go provider's today", () => {
    const described = (all) =>
      all
        .toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name))
        .map(({ spec: { versions, ...spec } }) => {
          const [{ subresources = {}, additionalPrinterColumns: columns = [] }] = versions
          return { ...spec, subresources, paths: columns.map(({ name, jsonPath }) => [name, jsonPath]) }
        })
    expect(described(crdsOf(set))).toEqual(described(capxCrds))
    const [ours, theirs] = [fieldsOf(crdsOf(set)), fieldsOf(capxCrds)]
    const differing = [...new Set([...ours.keys(), ...theirs.keys()])].filter(
      (path) => !ours.has(path) || !theirs.has(path) || ours.get(path).type !== theirs.get(path).type,
    )
    expect(differing.sort()).toEqual([
      'NutanixCluster.status.failureDomains',
      'NutanixCluster.status.initialization',
      'NutanixCluster.status.initialization.provisioned',
      'NutanixMachine.status.initialization',
      'NutanixMachine.status.initialization.provisioned',
    ])
  })

  test.runIf(capx16Crds)("the CRDs keep the rules of the Go provider's 1.6, so that its objects stay valid", () => {
    const ours = fieldsOf(crdsOf(set))
    // Later releases require less of an endpoint, and the v1beta2 contract has a list of failure domains.
    const relaxed = /controlPlaneEndpoint\.(host|port)$|status\.failureDomains$/
    for (const [path, theirs] of fieldsOf(capx16Crds)) {
      if (!relaxed.test(path)) expect(rulesOf(ours.get(path)), path).toEqual(rulesOf(theirs))
    }
  })

  test('every field has a description', () => {
    const bare = [...fieldsOf(crdsOf(set))].filter(([, { description }]) => !description).map(([path]) => path)
    expect(bare.filter((path) => /\.(spec|status)\b/.test(path) && !path.endsWith('[]'))).toEqual([])
  })

  test('the CRDs have the labels that Cluster API and clusterctl look for', () => {
    const labels = {
      'cluster.x-k8s.io/v1beta1': 'v1beta1',
      'cluster.x-k8s.io/v1beta2': 'v1beta1',
      'cluster.x-k8s.io/provider': 'infrastructure-nutanix',
      'clusterctl.cluster.x-k8s.io': '',
    }
    expect(Object.fromEntries(crdsOf(set).map(({ metadata, spec }) => [spec.names.kind, metadata.labels]))).toEqual({
      NutanixCluster: labels,
      NutanixClusterTemplate: labels,
      NutanixMachine: labels,
      NutanixMachineTemplate: labels,
      NutanixFailureDomain: { ...labels, 'clusterctl.cluster.x-k8s.io/move': '' },
    })
  })

  test('the API server refuses a machine with no image or two, and an address that is no host', async () => {
    const site = await world.site()
    for (const images of [{ image: undefined }, { imageLookup: { baseOS: 'x' } }]) {
      await expect(site.create(NutanixMachine, 'm', { spec: { ...SPEC, ...images } })).rejects.toThrow('imageLookup')
    }
    const setAddress = (address) => site.patch(NutanixCluster, 'infra', { spec: { prismCentral: { address } } })
    for (const address of ['::1', 'localhost']) await setAddress(address)
    // The Go provider adds this rule when it is packaged, so its own files lack it.
    if (!capx16Crds) await expect(setAddress('https://localhost')).rejects.toThrow('spec.prismCentral.address')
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
