import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { Cluster } from '../../../functions/nutanix/api/capi.ts'
import { NutanixCluster, NutanixMachine } from '../../../functions/nutanix/api/index.ts'
import { temporaryDirectory } from '../../support/cli.ts'
import { condition } from '../../support/sandbox.ts'
import { credentials, named, ownerOf } from './objects.ts'
import { certificate } from './prism/fake.ts'
import { refusal } from './prism/routes.ts'

const CLAIM = 'nutanixcluster/infrastructure.cluster.x-k8s.io'
const IN_CONFIG_MAP = { additionalTrustBundle: { kind: 'ConfigMap', name: 'ca' } }
const CLAIMED = {
  finalizers: [CLAIM],
  labels: { 'clusterctl.cluster.x-k8s.io/move': 'nutanix-cluster' },
  annotations: { 'ebbtide.dev/v1-used-by': 'infra' },
}
const marksOf = ({ metadata: { finalizers, labels, annotations, ownerReferences } }) => ({
  finalizers,
  labels,
  annotations,
  ownerReferences,
})
const statuses = ({ status }) => status.conditions.map(({ type, status }) => `${type}=${status}`)
const domain = (name, controlPlane) => ({ name, controlPlane, cluster: named('pe'), subnets: [named('net')] })

export function clusterTests(sandbox, world) {
  test('claims its Secret and ConfigMap, makes its category, and in the end deletes only the category', async () => {
    const site = await world.site({ prismCentral: IN_CONFIG_MAP })
    await site.create(ConfigMap, 'ca', { binaryData: { 'ca.crt': btoa(site.prism.ca) } })
    const cluster = await site.settle('infra')
    expect(cluster.status.ready).toBe(true)
    expect(statuses(cluster)).toEqual([
      'ClusterCategoryCreated=True',
      'CredentialRefSecretOwnerSet=True',
      'NoFailureDomainsConfigured=True',
      'NoFailureDomainsReconciled=True',
      'PrismClientInit=True',
      'TrustBundleSecretOwnerSet=True',
    ])
    expect(site.prism.categories).toMatchObject([{ key: 'KubernetesClusterName', value: 'demo' }])
    const claimed = () => Promise.all([site.get(Secret, 'login'), site.get(ConfigMap, 'ca')])
    expect((await claimed()).map(marksOf)).toEqual([CLAIMED, CLAIMED])

    const calls = site.prism.calls.length
    site.clock.advance('1h')
    expect((await site.run('infra')).writes).toEqual([])
    expect(site.prism.calls).toHaveLength(calls)

    site.prism.add('categories', { key: 'kubernetes-io-cluster-demo', value: 'owned' })
    const twin = (name) => `infrastructure.cluster.x-k8s.io/${name}`
    await site.patch(Secret, 'login', { metadata: { finalizers: [CLAIM, twin('nutanixclustercredential')] } })
    const finalizers = [...cluster.metadata.finalizers, twin('nutanixcluster')]
    await site.patch(NutanixCluster, 'infra', { metadata: { finalizers } })
    await site.delete(NutanixCluster, 'infra')
    expect(await site.settle('infra')).toBeUndefined()
    // The user made them, and the cluster only named them.
    expect((await claimed()).map(marksOf)).toEqual([{}, {}])
    expect(site.prism.categories).toEqual([])
  })

  test('a failure domain that is removed leaves the status', async () => {
    const site = await world.site({ spec: { failureDomains: [domain('a', true), domain('b')] } })
    const domainsAfter = async (failureDomains) => {
      if (failureDomains !== undefined) await site.patch(NutanixCluster, 'infra', { spec: { failureDomains } })
      const cluster = await site.settle('infra')
      return [cluster.status.failureDomains, statuses(cluster).filter((each) => each.includes('Domains'))]
    }
    const some = ['FailureDomainsReconciled=True', 'FailureDomainsValidated=True']
    expect(await domainsAfter()).toEqual([{ a: { controlPlane: true }, b: { controlPlane: false } }, some])
    expect(await domainsAfter([domain('b')])).toEqual([{ b: { controlPlane: false } }, some])
    expect(await domainsAfter(null)).toEqual([
      undefined,
      ['NoFailureDomainsConfigured=True', 'NoFailureDomainsReconciled=True'],
    ])
  })

  test('wrong credentials are named, are not tried again for a minute, and work at once when fixed', async () => {
    const site = await world.site()
    site.prism.password = 'rotated-password'
    expect(await site.run('infra')).toMatchObject({ outcome: 'done', requeueAfterMs: 60_000 })
    expect(condition(await site.cluster(), 'PrismClientInit')).toMatchObject({
      status: 'False',
      severity: 'Error',
      message: expect.stringContaining('refused the credentials'),
    })
    await site.add()
    site.clock.advance('59s')
    expect((await site.run('infra')).writes).toEqual([])
    await site.run()
    expect(condition(await site.machine(), 'VMProvisioned').message).toContain('refused the credentials')
    expect(site.prism.calls).toHaveLength(1)
    await site.patch(Secret, 'login', { stringData: credentials('rotated-password') })
    await site.run('infra')
    expect((await site.cluster()).status.ready).toBe(true)
    expect((await site.settle()).status.ready).toBe(true)
  })

  test('a certificate from an unknown authority is refused, until it is trusted or the check is off', async () => {
    const { cert } = await certificate()
    const site = await world.site({ prismCentral: { additionalTrustBundle: { kind: 'String', data: cert } } })
    const stateAfter = async (prismCentral) => {
      await site.patch(NutanixCluster, 'infra', { spec: { prismCentral } })
      await site.patch(NutanixCluster, 'infra', { status: { ready: null } }, 'status')
      await site.run('infra')
      const { message, status } = condition(await site.cluster(), 'PrismClientInit')
      return message ?? status
    }
    expect(await stateAfter({})).toContain('failed the TLS check')
    expect(await stateAfter({ additionalTrustBundle: { data: 'not PEM' } })).toContain('no certificate in PEM form')
    expect(site.prism.calls).toEqual([])
    expect(await stateAfter({ additionalTrustBundle: { data: `${cert}${site.prism.ca}` } })).toBe('True')
    expect(await stateAfter({ additionalTrustBundle: null, insecure: true })).toBe('True')
    expect(await stateAfter({ insecure: false })).toContain('failed the TLS check')
  })

  test('a Secret that is replaced by another is let go, and one that another cluster uses stays held for it', async () => {
    const site = await world.site()
    const owner = ownerOf(await site.settle('infra'))
    const use = (name) => site.patch(NutanixCluster, 'infra', { spec: { prismCentral: { credentialRef: { name } } } })
    const stale = { ...owner, uid: crypto.randomUUID() }
    await site.create(Secret, 'next', { metadata: { ownerReferences: [stale] }, stringData: credentials() })
    await use('next')
    await site.settle('infra')
    expect(marksOf(await site.get(Secret, 'next'))).toEqual(CLAIMED)
    const { finalizers, ownerReferences } = (await site.get(Secret, 'login')).metadata
    expect([finalizers, ownerReferences]).toEqual([undefined, undefined])

    const metadata = { ownerReferences: [{ ...stale, name: 'other' }] }
    await site.create(NutanixCluster, 'other', { spec: {} })
    await site.create(Secret, 'theirs', { metadata, stringData: credentials() })
    await use('theirs')
    expect((await site.run('infra')).outcome).toBe('done')
    await site.delete(NutanixCluster, 'infra')
    expect(await site.settle('infra')).toBeUndefined()
    expect(marksOf(await site.get(Secret, 'theirs'))).toEqual({
      ...CLAIMED,
      annotations: { 'ebbtide.dev/v1-used-by': 'other' },
    })
    expect((await site.get(Secret, 'next')).metadata.finalizers).toBeUndefined()
  })

  test('objects in another namespace are read only if allowed, and are never claimed or deleted', async () => {
    const namespace = await sandbox.namespace()
    const prismCentral = {
      credentialRef: { kind: 'Secret', name: 'login', namespace },
      additionalTrustBundle: { kind: 'ConfigMap', name: 'ca', namespace },
    }
    const site = await world.site({ prismCentral })
    const far = [
      await site.create(Secret, 'login', { metadata: { namespace }, stringData: credentials() }),
      await site.create(ConfigMap, 'ca', { metadata: { namespace }, data: { 'ca.crt': site.prism.ca } }),
      await site.get(Secret, 'login'),
    ]
    await site.add()
    for (const key of ['infra', 'm']) expect((await site.run(key)).error).toContain('--allow-cross-namespace-secrets')
    expect(site.prism.calls).toEqual([])
    await site.delete(NutanixMachine, 'm').then(() => site.settle())
    site.settings = { ALLOW_CROSS_NAMESPACE_SECRETS: 'true' }
    expect((await site.settle('infra')).status.ready).toBe(true)
    await site.delete(NutanixCluster, 'infra')
    expect(await site.settle('infra')).toBeUndefined()
    const kinds = [Secret, ConfigMap, Secret]
    expect(await Promise.all(far.map(({ metadata }, at) => sandbox.kube.get(kinds[at], metadata)))).toEqual(far)
  })

  test("without an endpoint of its own it takes the provider's, and claims nothing", async () => {
    const site = await world.site({ spec: { prismCentral: undefined } })
    const file = join(await temporaryDirectory(), 'prismCentral')
    site.settings = { PRISM_CONFIG_FILE: file }
    expect((await site.run('infra')).error).toContain('--prism-config-file cannot be read')
    const credentialRef = { kind: 'secret', name: 'login' }
    await writeFile(
      file,
      JSON.stringify({ address: '127.0.0.1', port: site.prism.port, insecure: true, credentialRef }),
    )
    expect((await site.run('infra')).error).toContain('POD_NAMESPACE is not set')
    site.settings.POD_NAMESPACE = site.namespace
    const secret = await site.get(Secret, 'login')
    expect((await site.settle('infra')).status.ready).toBe(true)
    await site.delete(NutanixCluster, 'infra')
    expect(await site.settle('infra')).toBeUndefined()
    expect(await site.get(Secret, 'login')).toEqual(secret)
  })

  test('a category that a rival makes first is taken as made', async () => {
    const site = await world.site()
    const rival = { key: 'KubernetesClusterName', value: 'demo' }
    site.prism.before = ({ method }) => void (method === 'POST' && site.prism.add('categories', rival))
    expect((await site.run('infra')).outcome).toBe('done')
    expect((await site.cluster()).status.ready).toBe(true)
    expect(site.prism.categories).toHaveLength(1)
  })

  test("deletion waits for the machines with its Cluster's name, and needs no Cluster", async () => {
    const site = await world.site()
    await site.settle('infra')
    await site.running()
    await Promise.all([site.delete(Cluster, 'demo'), site.delete(NutanixCluster, 'infra')])
    expect(await site.run('infra')).toMatchObject({ requeueAfterMs: 5000, writes: [] })
    await site.delete(NutanixMachine, 'm')
    expect(await site.settle()).toBeUndefined()
    expect(await site.settle('infra')).toBeUndefined()
    expect([site.prism.vms, site.prism.categories]).toEqual([[], []])
  })

  test('an outage holds up the deletion of a category, and a category in use does not', async () => {
    const site = await world.site()
    await site.settle('infra')
    await site.delete(NutanixCluster, 'infra')
    site.prism.inject('before', 'delete category', refusal(503, 'under maintenance'))
    expect((await site.run('infra')).outcome).toBe('error')
    expect(condition(await site.cluster(), 'ClusterCategoryCreated')).toMatchObject({
      reason: 'DeletionFailed',
      message: expect.stringContaining('under maintenance'),
    })
    expect(await site.get(Secret, 'login')).toBeDefined()
    site.prism.addVm({ name: 'other', categories: site.prism.categories.map(({ extId }) => ({ extId })) })
    expect(await site.settle('infra')).toBeUndefined()
    expect(site.prism.categories).toHaveLength(1)
  })

  test('deletion needs neither a Secret that has gone, nor a Prism that was never reached', async () => {
    const [lost, unreached] = await Promise.all([world.site(), world.site()])
    await lost.settle('infra')
    await lost.patch(Secret, 'login', { metadata: { finalizers: null } }).then(() => lost.delete(Secret, 'login'))
    unreached.prism.close()
    await unreached.run('infra')
    expect(condition(await unreached.cluster(), 'ClusterCategoryCreated').message).toContain('is unreachable')
    for (const site of [lost, unreached]) {
      await site.delete(NutanixCluster, 'infra')
      await site.run('infra')
      expect(await site.cluster()).toBeUndefined()
    }
  })
}
