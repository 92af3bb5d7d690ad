import { Pod, ResourceQuota, Secret } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { Certificate, Issuer } from '../../../functions/cozystack/api/cert-manager.ts'
import { HelmRelease } from '../../../functions/cozystack/api/flux.ts'
import { Gateway, HTTPRoute } from '../../../functions/cozystack/api/gateway-api.ts'
import { TenantGateway } from '../../../functions/cozystack/api/tenant-gateway.ts'
import { TenantProjection } from '../../../functions/cozystack/api/tenant-projection.ts'
import { Workload, WorkloadMonitor } from '../../../functions/cozystack/api/workloads.ts'
import { selfSigned } from '../../../runtime/http/certificates.ts'
import { encoded, MONITOR, monitor, pod, release } from './objects.ts'

const { cert } = await selfSigned({ hosts: ['ca'], notBefore: 0, notAfter: 1000 })
const FUNCTIONS = 'workload-monitor,workload,tenant-gateway,ca-cert,wildcard-secret,tenant-quota,tenant-quota-pool'
const TLS = 'kubernetes.io/tls'
const GROUP = 'gateway.networking.k8s.io'

export function takeoverTests({ add, get, namespace, operate }) {
  // The objects are written out, in the form that cozystack-controller and release 0.1.0 share.
  test("an earlier controller's objects are kept, and no Pod is touched", async () => {
    const ns = await namespace('tenant-old', { 'namespace.cozystack.io/ingress': 'tenant-old' })
    const child = await namespace('tenant-old-kid')
    const at = (name, more) => ({ namespace: ns, name, ...more })
    const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }, controller, blockOwnerDeletion) => [
      { apiVersion, kind, name, uid, controller, blockOwnerDeletion },
    ]
    const running = await add(Pod, pod(ns, 'stuck'))
    await add(WorkloadMonitor, monitor(ns, 'db'))
    const tenant = await add(TenantGateway, {
      metadata: at('main'),
      spec: {
        apex: 'old.org',
        certMode: 'dns01',
        dns01: { cloudflare: { apiTokenSecretRef: { name: 'dns', key: 'token' } } },
      },
    })
    const projection = await add(TenantProjection, {
      metadata: at('db', { labels: { 'helm.toolkit.fluxcd.io/name': 'db' } }),
      spec: { projections: [{ type: 'CACert', sourceSecretName: 'ca' }] },
    })
    const pair = encoded({ 'tls.crt': 'certificate', 'tls.key': 'key' })
    const values = encoded({ 'values.yaml': '_cluster: { wildcard-secret-name: old-star }' })
    await add(Secret, { metadata: at('ca'), data: encoded({ 'ca.crt': cert }) })
    await add(Secret, { metadata: { namespace: 'tenant-root', name: 'old-star' }, type: TLS, data: pair })
    await add(Secret, { metadata: { namespace: 'cozy-system', name: 'cozystack-values' }, data: values })
    await add(HelmRelease, release('tenant-root', 'tenant-old', 'Tenant'))
    await add(HelmRelease, release(ns, 'tenant-kid', 'Tenant'))
    await add(ResourceQuota, { metadata: at('tenant-quota'), spec: { hard: { 'count/jobs.batch': '4' } } })

    const ofGateway = (name, labels) =>
      at(name, {
        labels: { 'cozystack.io/managed-by': 'cozystack-controller', ...labels },
        ownerReferences: ownedBy(tenant, true, true),
      })
    const made = async (kind, object) => [kind, await add(kind, object)]
    const untouched = [
      [Pod, running],
      await made(Workload, {
        metadata: at('pod-stuck', {
          labels: { app: 'db', [MONITOR]: 'db' },
          ownerReferences: ownedBy(running, false, true),
        }),
        status: { kind: 'postgres', type: 'main', resources: { cpu: '100m' }, operational: false },
      }),
      await made(Issuer, {
        metadata: ofGateway('main-gateway'),
        spec: {
          acme: {
            server: 'https://acme-v02.api.letsencrypt.org/directory',
            privateKeySecretRef: { name: 'main-acme-account' },
            solvers: [{ dns01: { cloudflare: { apiTokenSecretRef: { name: 'dns', key: 'token' } } } }],
          },
        },
      }),
      await made(Certificate, {
        metadata: ofGateway('main-gateway-tls'),
        spec: {
          secretName: 'main-gateway-tls',
          dnsNames: ['old.org', '*.old.org'],
          issuerRef: { kind: 'Issuer', name: 'main-gateway' },
        },
      }),
      await made(Secret, {
        metadata: at('old-star', {
          labels: { 'cozystack.io/wildcard-secret-copy': 'true' },
          annotations: { 'cozystack.io/wildcard-secret-source': 'tenant-root/old-star' },
        }),
        type: TLS,
        data: pair,
      }),
      await made(Secret, {
        metadata: at('db.tenant-ca', {
          labels: { 'internal.cozystack.io/tenant-ca': 'true', 'internal.cozystack.io/ca-cert-copy': 'true' },
          annotations: {
            'internal.cozystack.io/ca-cert-source': `${ns}/ca`,
            'internal.cozystack.io/ca-cert-selectors': '',
          },
          ownerReferences: ownedBy(projection, true, false),
        }),
        data: encoded({ 'ca.crt': cert }),
      }),
    ]
    const filters = [{ type: 'RequestRedirect', requestRedirect: { scheme: 'https', statusCode: 301 } }]
    const patched = [
      await made(Gateway, {
        metadata: ofGateway('main', { 'cozystack.io/gateway': ns }),
        spec: { gatewayClassName: 'cilium', listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] },
      }),
      await made(HTTPRoute, {
        metadata: ofGateway('main-http-redirect', { 'cozystack.io/tenantgateway': 'main' }),
        spec: {
          parentRefs: [{ group: GROUP, kind: 'Gateway', name: 'main', sectionName: 'http' }],
          rules: [{ filters }],
        },
      }),
      await made(ResourceQuota, {
        metadata: {
          namespace: child,
          name: 'tenant-quota-allocated',
          labels: { 'quota.cozystack.io/managed-by': 'tenant-quota-controller' },
        },
        spec: { hard: { 'count/jobs.batch': '3' } },
      }),
    ]

    const { settled, writes } = await operate(FUNCTIONS)
    await settled()
    const now = (all) => Promise.all(all.map(([kind, { metadata }]) => get(kind, metadata.namespace, metadata.name)))
    const [pods, ...others] = await now(untouched)
    expect([pods.metadata.uid, pods.spec.containers]).toEqual([running.metadata.uid, running.spec.containers])
    expect(others).toEqual(untouched.slice(1).map(([, object]) => object))
    const [gateway, redirect, quota] = await now(patched)
    expect([gateway, redirect, quota].map(({ metadata }) => metadata.uid)).toEqual(
      patched.map(([, { metadata }]) => metadata.uid),
    )
    expect([gateway.spec.listeners.length, redirect.spec.hostnames, quota.spec.hard]).toEqual([
      3,
      ['old.org', '*.old.org'],
      { 'count/jobs.batch': '4' },
    ])
    const here = writes().filter(({ path }) => path.includes(`/namespaces/${ns}`))
    expect(here.filter(({ method, path }) => method === 'DELETE' || /\/pods\b/.test(path))).toEqual([])
  })
}
