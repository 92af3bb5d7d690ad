import { mapConcurrently } from 'ebbtide'
import { Namespace, Pod, ResourceQuota, Secret } from 'ebbtide/kinds'
import { fixedClock, startSandbox } from 'ebbtide/testing'
import { ApplicationDefinition } from '../../functions/cozystack/api/application-definition.ts'
import { Certificate } from '../../functions/cozystack/api/cert-manager.ts'
import { HelmRelease } from '../../functions/cozystack/api/flux.ts'
import { HTTPRoute } from '../../functions/cozystack/api/gateway-api.ts'
import { TenantGateway } from '../../functions/cozystack/api/tenant-gateway.ts'
import { TenantProjection } from '../../functions/cozystack/api/tenant-projection.ts'
import { parentOf } from '../../functions/cozystack/api/tenant-tree.ts'
import { Workload, WorkloadMonitor } from '../../functions/cozystack/api/workloads.ts'
import cozystack from '../../functions/cozystack/index.ts'
import { selfSigned } from '../../runtime/http/certificates.ts'
import { crdsOf } from '../../runtime/manifests/crd.ts'
import { definition, definitions, encoded, GATEWAY, monitor, pod, release, route } from '../sets/cozystack/objects.ts'
import { seriesIn } from '../support/series.ts'
import { meter } from '../support/traffic.ts'

const PODS_EACH = 10

/**
 * The whole set starts, in this process, on a new control plane that is already full. Half the tenants are bounded
 * children of a bounded root, with a gateway; each has one child that shares its pool and its gateway. The first pass
 * lasts from the set's first request to its last. Then one Pod is added, with the change that the quota controller
 * would make to its namespace's quota; that controller is not running, so that its work is not timed.
 */
export default async function tenants() {
  const traffic = meter()
  await measure(50, traffic)
  const [before, large, after] = [await measure(50, traffic), await measure(500, traffic), await measure(50, traffic)]
  // The quicker one, so that a busy moment does not flatter the ratio.
  const small = before.passMs < after.passMs ? before : after
  const ratios = Object.keys(small).map((figure) => [figure, Number((large[figure] / small[figure]).toFixed(2))])
  return { of50: small, of500: large, ratios: Object.fromEntries(ratios) }
}

async function measure(count, traffic) {
  const sandbox = await startSandbox({ controllers: false })
  const { kube } = sandbox
  try {
    // The GPU kinds too, or the bridge would keep asking for them.
    await sandbox.apply(...crdsOf(cozystack).filter(({ spec }) => spec.group.startsWith('gpu.')), ...definitions())
    await populate(kube, count)
    const cpuBefore = await cpuMs(kube)
    traffic.take()
    const operator = await sandbox.run(cozystack, { crds: [], clock: fixedClock() })
    await operator.settled('8m')
    const pass = traffic.take()
    const passCpuMs = Math.round((await cpuMs(kube)) - cpuBefore)
    const made = await Promise.all(
      [Workload, ResourceQuota, Certificate, Secret].map(
        async (kind) => (await kube.list(kind, { metadataOnly: true })).length,
      ),
    )
    // The last three Secrets are the platform's values, the wildcard's source and the webhook's certificate.
    const expected = [count * PODS_EACH, count * 1.5 + 2, count, count * 2.5 + 3]
    if (made.join() !== expected.join()) throw new Error(`the first pass made ${made}, and not ${expected}`)

    const namespace = 'tenant-t000'
    await kube.create(Pod, pod(namespace, 'new'))
    await operator.settled()
    await kube.patch(ResourceQuota, { namespace, name: 'tenant-quota' }, { status: { used: { cpu: '1' } } }, 'status')
    await operator.settled()
    const change = traffic.take()
    const share = await kube.get(ResourceQuota, { namespace: `${namespace}-a`, name: 'tenant-quota-allocated' })
    const record = await kube.get(Workload, { namespace, name: 'pod-new' })
    if (!record || share.spec.hard.cpu !== '3') throw new Error('the new Pod was not accounted for')
    return {
      passMs: pass.ms,
      passCpuMs,
      passRequests: pass.requests,
      podRequests: change.requests,
      podBytes: change.bytes,
    }
  } finally {
    await sandbox.stop()
  }
}

/** Of this process and the API server. Unlike the time, it depends little on what else the machine is doing. */
async function cpuMs(kube) {
  const { body } = await kube.send({ method: 'GET', path: '/metrics', headers: { accept: 'text/plain' } })
  const [{ value }] = seriesIn(await body.text(), 'process_cpu_seconds_total')
  const { user, system } = process.cpuUsage()
  return value * 1000 + (user + system) / 1000
}

async function populate(kube, count) {
  const { cert, key } = await selfSigned({ hosts: ['ca'], notBefore: 0, notAfter: 1000 })
  const secret = (namespace, name, values, type) =>
    kube.create(Secret, { metadata: { namespace, name }, type, data: encoded(values) })
  const budget = (namespace, cpu) =>
    kube.create(ResourceQuota, { metadata: { namespace, name: 'tenant-quota' }, spec: { hard: { cpu } } })
  for (const name of ['cozy-system', 'cozy-monitoring', 'tenant-root'])
    await kube.create(Namespace, { metadata: { name } })
  await secret('cozy-system', 'cozystack-values', { 'values.yaml': '_cluster: { wildcard-secret-name: star }' })
  await secret('tenant-root', 'star', { 'tls.crt': cert, 'tls.key': key }, 'kubernetes.io/tls')
  await kube.create(HelmRelease, release('cozy-monitoring', 'monitoring-agents'))
  await kube.create(HelmRelease, release('tenant-root', 'tenant-root', 'Tenant'))
  await budget('tenant-root', '2000')
  for (const kind of ['Tenant', 'Postgres'])
    await kube.create(ApplicationDefinition, definition(kind.toLowerCase(), kind))

  const parents = Array.from({ length: count / 2 }, (_, index) => `tenant-t${String(index).padStart(3, '0')}`)
  await mapConcurrently(parents, 8, async (parent) => {
    for (const namespace of [parent, `${parent}-a`]) {
      const labels = { [GATEWAY]: parent, 'namespace.cozystack.io/monitoring': 'tenant-root' }
      await kube.create(Namespace, { metadata: { name: namespace, labels } })
      await kube.create(HelmRelease, release(parentOf(namespace), `tenant-${namespace.split('-').at(-1)}`, 'Tenant'))
      await kube.create(HelmRelease, release(namespace, 'db', 'Postgres'))
      await kube.create(WorkloadMonitor, monitor(namespace, 'db'))
      await kube.create(HTTPRoute, route(namespace, 'app', [`${namespace}.example.org`], parent))
      await secret(namespace, 'ca', { 'ca.crt': cert })
      await kube.create(TenantProjection, {
        metadata: { namespace, name: 'db', labels: { 'helm.toolkit.fluxcd.io/name': 'db' } },
        spec: { projections: [{ type: 'CACert', sourceSecretName: 'ca' }] },
      })
      for (let index = 0; index < PODS_EACH; index++) await kube.create(Pod, pod(namespace, `db-${index}`))
    }
    await budget(parent, '4')
    await kube.create(TenantGateway, { metadata: { namespace: parent, name: 'main' }, spec: { apex: 'example.org' } })
  })
}
