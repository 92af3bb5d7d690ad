import { X509Certificate } from 'node:crypto'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { ownersOf } from '../../../functions/cozystack/api/application-definition.ts'
import { sha256 } from '../../../functions/cozystack/api/names.ts'
import { configHash } from '../../../functions/cozystack/api-rollout.ts'
import { align } from '../../../functions/cozystack/application-releases.ts'
import { judge } from '../../../functions/cozystack/ca-cert/plan/check.ts'
import { holdsPrivateKey, reencodeChain } from '../../../functions/cozystack/ca-cert/plan/pem.ts'
import { selectorsDigest } from '../../../functions/cozystack/ca-cert/plan/selectors-digest.ts'
import { metricsUrlOf, sizesIn } from '../../../functions/cozystack/clients/bucket-metrics.ts'
import { issuerOf } from '../../../functions/cozystack/gateway/plan/certificates.ts'
import { settleClaims } from '../../../functions/cozystack/gateway/plan/claims.ts'
import { hostnameId, listenersOf } from '../../../functions/cozystack/gateway/plan/listeners.ts'
import { parentsOf } from '../../../functions/cozystack/gateway/plan/parents.ts'
import { readinessOf } from '../../../functions/cozystack/gateway/plan/status.ts'
import { allocate, poolsOf } from '../../../functions/cozystack/quota/plan/pools.ts'
import { parseAmounts, spell } from '../../../functions/cozystack/util/amounts.ts'
import { wildcardSourceIn } from '../../../functions/cozystack/wildcard-secret/plan/source.ts'
import { sourceOf } from '../../../functions/cozystack/workload-monitor/plan/sources.ts'
import { workloadOf } from '../../../functions/cozystack/workload-monitor/plan/workload.ts'
import { selfSigned } from '../../../runtime/http/certificates.ts'
import { chartRef, definition, encoded, GATEWAY, MONITOR, monitor, release, route } from './objects.ts'

describe('workloads', () => {
  const requesting = (requests) => ({ resources: { requests } })
  const podWith = (annotations, labels) =>
    sourceOf({
      kind: 'Pod',
      metadata: { name: 'a', uid: 'b', annotations, labels },
      spec: {
        initContainers: [requesting({ cpu: '8' })],
        containers: [requesting({ cpu: '0.1', memory: '1Gi' }), requesting({ cpu: '200m', memory: '512Mi' }), {}],
      },
    })

  test.each([
    [undefined, {}],
    ['{"cpu":"2","gpu":"1","memory":"lots"}', { cpu: '2', gpu: '1' }],
    ['{"cpu":2}', {}],
    ['{"cpu":', {}],
    ['["2"]', {}],
  ])("a Pod's requests are summed exactly, under the override %s", (override, changes) => {
    const { resources } = podWith({ 'workload.cozystack.io/resources': override })
    expect(spell(resources)).toEqual({ cpu: '300m', memory: '1536Mi', ...changes })
  })

  test('an empty storage class or address pool gives no key that starts with a dot', () => {
    const metadata = { name: 'a', annotations: { 'metallb.universe.tf/ip-allocated-from-pool': '' } }
    const claim = (storageClassName) => ({
      kind: 'PersistentVolumeClaim',
      metadata,
      spec: { storageClassName },
      status: { capacity: { storage: '1Gi' } },
    })
    const sources = [claim(''), claim('fast'), { kind: 'Service', metadata, spec: { type: 'LoadBalancer' } }].map(
      sourceOf,
    )
    expect(sources.map(({ resources, isOperational }) => [spell(resources), isOperational])).toEqual([
      [{ 'default.storageclass.storage.k8s.io/requests.storage': '1Gi' }, false],
      [{ 'fast.storageclass.storage.k8s.io/requests.storage': '1Gi' }, false],
      [{ 'default.ipaddresspool.metallb.io/requests.ipaddresses': '0' }, false],
    ])
  })

  test('a Pod cannot name another monitor, and an equal amount keeps its spelling', () => {
    const W = 'workloads.cozystack.io'
    const writer = {
      ...monitor('n', 'db'),
      metadata: { name: 'db', labels: { [`${W}/a`]: 'm', [`${W}/b`]: 'm', own: 'm' } },
    }
    const source = podWith(
      { 'kubevirt.io/cluster-instanceprofile-name': 'ubuntu' },
      { [`${W}/b`]: 'p', [MONITOR]: 'free' },
    )
    const { labels, status } = workloadOf(writer, source, { status: { resources: { cpu: '0.3' } } })
    expect(labels).toEqual({
      [`${W}/a`]: 'm',
      [`${W}/b`]: 'p',
      [MONITOR]: 'db',
      [`${W}/kubevirt-vmi-instance-profile`]: 'ubuntu',
    })
    expect(status.resources.cpu).toBe('0.3')
  })

  test("the metrics URL follows the namespace's monitoring label", () => {
    const urls = ['tenant-a', '', undefined].map((stack) =>
      metricsUrlOf({ labels: { 'namespace.cozystack.io/monitoring': stack } }),
    )
    expect(urls).toEqual(['http://vmselect-shortterm.tenant-a.svc:8481/select/0/prometheus', undefined, undefined])
  })

  test('of several samples for a bucket the largest finite one counts', () => {
    const labels = { __name__: 'SeaweedFS_s3_bucket_size_bytes', bucket: 'a' }
    const sizes = sizesIn([1, 1e21, Number.POSITIVE_INFINITY, 2].map((value) => ({ labels, value })))
    expect(sizes.get('a').get('s3-storage-bytes').value).toBe(10n ** 21n)
  })
})

describe('applications', () => {
  const born = (name, kind, year) => definition(name, kind, {}, { creationTimestamp: `${year}-01-01T00:00:00Z` })

  test('the oldest definition owns a kind, then the first by name, and nobody owns the empty kind', () => {
    const owners = ownersOf([born('a', 'X', 2031), born('c', 'X', 2030), born('b', 'X', 2030), born('d', '', 2030)])
    expect([...owners].map(([kind, { metadata }]) => [kind, metadata.name])).toEqual([['X', 'b']])
  })

  test('the config hash covers names, owners and specs, with keys in byte order', () => {
    const spec = { application: { kind: 'X' }, later: { 9: 1, 10: 2 } }
    const json = '{"application":{"kind":"X"},"later":{"10":2,"9":1}}'
    expect(configHash(['b', 'a'].map((name) => ({ metadata: { name }, spec })))).toBe(
      sha256(`[{"name":"a","owner":true,"spec":${json}},{"name":"b","owner":false,"spec":${json}}]`),
    )
  })

  test.each([
    ['TRUE', { disableWait: true, timeout: '1m' }, { disableWait: true }],
    ['false', { timeout: '1m' }, undefined],
    [' ', { timeout: '1m' }, undefined],
    ['perhaps', { disableWait: true, timeout: '1m' }, undefined],
  ])('the disable-wait annotation "%s"', (value, install, upgrade) => {
    const same = { ...chartRef('a'), apiVersion: 'source.toolkit.fluxcd.io/v1' }
    const changed = release('n', 'r', 'X', { chartRef: same, install: { disableWait: true, timeout: '1m' } })
    align(
      changed,
      definition('a', 'X', {}, { annotations: { 'release.cozystack.io/helm-install-disable-wait': value } }),
    )
    expect([changed.spec.install, changed.spec.upgrade, changed.spec.chartRef]).toEqual([install, upgrade, same])
  })
})

describe('gateways', () => {
  const tenant = (spec) => ({
    metadata: { namespace: 'n', name: 'main' },
    spec: { apex: 'example.org', certMode: 'http01', ...spec },
  })

  test('listeners admit only the namespaces of their gateway', () => {
    const [http, https, tls] = listenersOf(tenant({ tlsPassthroughServices: ['api', 'api'] }), {
      hostnames: ['a.example.org'],
    })
    const matchExpressions = [
      { key: 'kubernetes.io/metadata.name', operator: 'In', values: ['n', 'cozy-cert-manager'] },
    ]
    expect(http).toEqual({
      name: 'http',
      port: 80,
      protocol: 'HTTP',
      allowedRoutes: { namespaces: { from: 'Selector', selector: { matchExpressions } } },
    })
    const allowedRoutes = {
      namespaces: { from: 'Selector', selector: { matchLabels: { [GATEWAY]: 'n' } } },
      kinds: ['HTTPRoute', 'TLSRoute'].map((kind) => ({ group: 'gateway.networking.k8s.io', kind })),
    }
    expect(https).toMatchObject({ port: 443, protocol: 'HTTPS', tls: { mode: 'Terminate' }, allowedRoutes })
    expect(tls).toEqual({
      name: 'tls-api',
      port: 443,
      protocol: 'TLS',
      hostname: 'api.example.org',
      tls: { mode: 'Passthrough' },
      allowedRoutes,
    })
    expect(hostnameId('Harbor.Example.org')).toBe('harbor-91fb3185')
  })

  test('too many listeners, or missing DNS settings, are errors that say so', () => {
    const hostnames = Array.from({ length: 64 }, (_, index) => `h${index}.example.org`)
    expect(listenersOf(tenant(), { hostnames: hostnames.slice(1) })).toHaveLength(64)
    expect(() => listenersOf(tenant(), { hostnames })).toThrow('65 listeners')
    expect(() => issuerOf(tenant({ certMode: 'dns01' }))).toThrow('spec.dns01')
    expect(() => issuerOf(tenant({ certMode: 'dns01', dns01: { provider: 'route53' } }))).toThrow('spec.dns01.route53')
    expect(issuerOf(tenant({ issuerName: 'letsencrypt-stage' })).spec.acme.server).toContain('acme-staging-v02')
  })

  test('only a reference to this very Gateway claims, and a solver route never does', () => {
    const claims = (ref, labels) => {
      const metadata = { namespace: 'n', name: 'r', labels }
      const spec = { hostnames: ['a.example.org'], parentRefs: [{ name: 'main', ...ref }] }
      return settleClaims(tenant(), [{ kind: 'HTTPRoute', metadata, spec }]).hostnames.length
    }
    expect([{}, { group: '' }, { kind: 'Gateway', namespace: 'n' }].map((ref) => claims(ref))).toEqual([1, 1, 1])
    expect([{ group: 'x' }, { kind: 'Service' }, { namespace: 'm' }, { name: 'x' }].map((ref) => claims(ref))).toEqual([
      0, 0, 0, 0,
    ])
    expect(claims({}, { 'acme.cert-manager.io/http01-solver': 'true' })).toBe(0)
  })

  test('whatever the order of routes, each hostname is accepted for one namespace, the platform first', () => {
    const claim = fc.tuple(fc.constantFrom('a', 'b', 'cozy-y', 'cozy-z'), fc.constantFrom('x.org', 'X.org'))
    fc.assert(
      fc.property(fc.array(claim, { minLength: 1 }), (all) => {
        const routes = all.map(([namespace, hostname], index) => route(namespace, `r${index}`, [hostname], 'n'))
        const winner = ['cozy-y', 'cozy-z', 'a', 'b'].find((name) => all.some(([namespace]) => namespace === name))
        const { hostnames, routeConditions } = settleClaims(tenant(), routes)
        expect(hostnames).toEqual(['x.org'])
        for (const each of routes) expect(routeConditions.get(each).status).toBe(each.metadata.namespace === winner)
      }),
    )
  })

  test("a claim that has ended loses its status entry, and another gateway's stays", () => {
    const controllerName = 'gateway.cozystack.io/tenantgateway-controller'
    const parents = ['main', 'other'].map((name) => ({ parentRef: { name }, controllerName }))
    expect(parentsOf({ metadata: { namespace: 'n' }, status: { parents } }, tenant(), undefined, new Date())).toEqual([
      parents[1],
    ])
  })

  test.each([
    [['Accepted'], ['Accepted', 'Programmed'], 'GatewayNotProgrammed', undefined],
    [['Accepted', 'Programmed'], ['Programmed'], 'ListenersNotReady', 'NotAccepted'],
    [['Accepted', 'Programmed'], ['Accepted'], 'ListenersNotReady', 'NotProgrammed'],
  ])('a Gateway that is %j, with a listener that is %j', (ofGateway, ofListener, reason, listenerReason) => {
    const holding = (types) => types.map((type) => ({ type, status: 'True' }))
    const status = { conditions: holding(ofGateway), listeners: [{ name: 'http', conditions: holding(ofListener) }] }
    const readiness = readinessOf({ metadata: { name: 'main' }, spec: { listeners: [{ name: 'http' }] }, status })
    expect(readiness).toMatchObject({ reason, listeners: [{ ready: !listenerReason, reason: listenerReason }] })
  })
})

describe('quotas', () => {
  const byTenant = (all) => new Map(Object.entries(all).map(([name, texts]) => [`tenant-${name}`, parseAmounts(texts)]))
  const limitsOf = (budgets) => poolsOf(byTenant(budgets), 130).flatMap(({ limits }) => limits)

  test('the buffer scales the pool before usage is taken off', () => {
    const [pool, ...others] = limitsOf({ a: { cpu: 10 }, 'a-b': { cpu: 4 }, 'a-c': {} })
    const shares = allocate(pool.available, byTenant({ a: { cpu: 2 }, 'a-c': { cpu: 1 } }))
    expect([pool.members, others]).toEqual([['tenant-a', 'tenant-a-c'], []])
    expect([...shares.values()].map((share) => spell(share))).toEqual([{ cpu: '6800m' }, { cpu: '5800m' }])
  })

  test('scaling is exact beyond 64 bits, and rounds down', () => {
    const [{ available }] = limitsOf({ a: { memory: '4Ei', cpu: '9m' }, 'a-b': {} })
    expect([available.get('memory').milliValue, `${available.get('cpu')}`]).toEqual([2n ** 62n * 1300n, '11m'])
  })

  test("a child's budget for what its parent does not bound neither clamps the parent nor overcommits it", () => {
    const [pool] = poolsOf(byTenant({ root: { cpu: 2 }, a: {}, 'a-b-c': { memory: '1Gi', cpu: 1 } }), 100)
    expect([pool.root, pool.limits.map(({ available }) => spell(available)), spell(pool.excess)]).toEqual([
      'tenant-root',
      [{ cpu: '1' }],
      {},
    ])
  })

  test('a member that fills its share fills the pool, and no more', () => {
    fc.assert(
      fc.property(fc.nat(100), fc.array(fc.nat(40), { minLength: 1 }), (budget, used) => {
        const shares = allocate(parseAmounts({ cpu: budget }), byTenant({ ...used.map((cpu) => ({ cpu })) }))
        for (const index of used.keys()) {
          const others = used.reduce((sum, cpu, at) => (at === index ? sum : sum + cpu), 0)
          expect(Number(shares.get(`tenant-${index}`).get('cpu').value)).toBe(Math.max(0, budget - others))
        }
      }),
    )
  })
})

describe('secrets', async () => {
  const { cert, key } = await selfSigned({ hosts: ['ca'], notBefore: 0, notAfter: 1000 })
  const block = (bytes, type = 'CERTIFICATE') =>
    `-----BEGIN ${type}-----\n${bytes.toString('base64')}\n-----END ${type}-----\n`
  const { raw } = new X509Certificate(cert)
  const keyBytes = Buffer.from(key.replace(/-----.*/g, ''), 'base64')

  test('a private key is recognised in any case and without its closing dashes', () => {
    const keys = [
      key,
      '-----begin rsa private key',
      'x-----BEGIN OPENSSH PRIVATE KEY-----',
      '-----BEGIN ED25519 PRIVATE KEY',
    ]
    expect([...keys, cert, 'PRIVATE KEY'].map(holdsPrivateKey)).toEqual([true, true, true, true, false, false])
  })

  test('whatever stands before or between certificates is dropped', () => {
    const spelling = fc.constantFrom(cert, cert.replaceAll('\n', '\r\n'), cert.trim(), block(raw))
    fc.assert(
      fc.property(
        fc.array(fc.tuple(fc.string({ unit: 'binary' }), spelling), { minLength: 1, maxLength: 3 }),
        (parts) => {
          expect(reencodeChain(parts.flat().join(''))).toBe(cert.repeat(parts.length))
        },
      ),
    )
  })

  test.each([
    ['nothing', ''],
    ['text after the last block', `${cert}more`],
    ['a key that is called a certificate', cert + block(keyBytes)],
    ['a key after the certificate, in one block', block(Buffer.concat([raw, keyBytes]))],
    ['a block of another type', block(raw, 'X509 CRL') + cert],
    ['a block with no end', `-----BEGIN CERTIFICATE-----\nAAAA\n${cert}`],
  ])('%s is no chain', (_, text) => expect(reencodeChain(text)).toBeUndefined())

  test('a source that is its own target is never written, and is told if it breaks the contract', () => {
    const acceptedConditionOf = (labels) => {
      const source = { type: 'Opaque', metadata: { name: 'a.tenant-ca', labels }, data: encoded({ 'ca.crt': cert }) }
      const { reason, bundle, warning } = judge(
        {},
        { source, key: 'ca.crt', targetName: 'a.tenant-ca', target: source },
      )
      return [reason, bundle, warning?.reason]
    }
    expect(acceptedConditionOf({ 'internal.cozystack.io/tenant-ca': 'true' })).toEqual([
      'Projected',
      undefined,
      undefined,
    ])
    expect(acceptedConditionOf({})).toEqual(['Projected', undefined, 'CACertCanonicalNameContract'])
  })

  test("the selectors' digest is that of Go's JSON", () => {
    const matchExpressions = [{ values: [], operator: 'Exists', key: 'k' }]
    const include = [{ resourceNames: ['<a>&'], matchExpressions, matchLabels: { 9: 'x', 10: 'y' } }]
    const json = String.raw`{"exclude":[{}],"include":[{"matchLabels":{"10":"y","9":"x"},"matchExpressions":[{"key":"k","operator":"Exists"}],"resourceNames":["\u003ca\u003e\u0026"]}]}`
    expect(selectorsDigest({ include, exclude: [{ matchLabels: {}, resourceNames: [] }] })).toBe(sha256(json))
    expect([selectorsDigest(undefined), selectorsDigest({ include: [] })]).toEqual([sha256('{}'), sha256('{}')])
  })

  test('the wildcard source is read from the values', () => {
    const named = (rest) => wildcardSourceIn(`\uFEFF_cluster:\r\n  wildcard-secret-name: star\r\n  ${rest}`)
    expect(named('expose-ingress: edge')).toEqual({ namespace: 'edge', name: 'star' })
    expect(named('expose-ingress: ""')).toEqual({ namespace: 'tenant-root', name: 'star' })
    expect(() => named('expose-ingress: true')).toThrow('_cluster.expose-ingress has the wrong type')
    expect([undefined, '', '_cluster:', 'other: 1'].map(wildcardSourceIn)).toEqual(Array(4).fill(undefined))
  })
})
