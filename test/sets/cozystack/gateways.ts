import { Namespace, ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { Certificate, Issuer } from '../../../functions/cozystack/api/cert-manager.ts'
import { Gateway, HTTPRoute, TLSRoute } from '../../../functions/cozystack/api/gateway-api.ts'
import { TenantGateway } from '../../../functions/cozystack/api/tenant-gateway.ts'
import { condition } from '../../support/sandbox.ts'
import { GATEWAY, route } from './objects.ts'

const HARBOR = 'harbor.example.org'
const secretKey = { name: 'dns', key: 'token', optional: true }

export function gatewayTests({ add, get, label, names, namespace, operate, patch, setStatus, ...cluster }) {
  const tenant = (ns, spec = {}, name = 'main') =>
    add(TenantGateway, { metadata: { namespace: ns, name }, spec: { apex: 'example.org', ...spec } })
  const listeners = async (ns) => (await get(Gateway, ns, 'main')).spec.listeners.map(({ name }) => name)
  const ready = async (ns) => condition(await get(TenantGateway, ns, 'main'))
  const routeCondition = async (ns, name, kind = HTTPRoute) =>
    (await get(kind, ns, name)).status?.parents.at(-1)?.conditions[0]
  const gatewayOf = async (name) => (await get(Namespace, undefined, name)).metadata.labels[GATEWAY]
  const holds = (...types) =>
    types.map((type) => ({
      type,
      status: 'True',
      reason: type,
      message: '',
      lastTransitionTime: '2030-01-01T00:00:00Z',
    }))

  test('a gateway gets its children, rests despite server defaults, fixes drift, and takes them with it', async () => {
    const ns = await namespace('gw')
    const { settled, expectRest } = await operate('tenant-gateway')
    await tenant(ns, { tlsPassthroughServices: ['api'] })
    await add(HTTPRoute, route(ns, 'harbor', [HARBOR]))
    await expectRest('tenant-gateway', `${ns}/main`)
    const gateway = await get(Gateway, ns, 'main')
    expect(await listeners(ns)).toEqual(['http', 'https-harbor-91fb3185', 'tls-api'])
    expect(gateway.metadata).toMatchObject({
      labels: { 'cozystack.io/gateway': ns, 'cozystack.io/managed-by': 'cozystack-controller' },
      ownerReferences: [{ kind: 'TenantGateway', controller: true, blockOwnerDeletion: true }],
    })
    expect(await get(Certificate, ns, 'main-harbor-91fb3185-tls')).toMatchObject({
      metadata: { labels: { 'cozystack.io/tenantgateway': 'main', 'cozystack.io/per-listener-cert': 'true' } },
      spec: {
        secretName: 'main-harbor-91fb3185-tls',
        dnsNames: [HARBOR],
        issuerRef: { kind: 'Issuer', name: 'main-gateway' },
      },
    })
    expect((await get(Issuer, ns, 'main-gateway')).spec.acme).toMatchObject({
      privateKeySecretRef: { name: 'main-acme-account' },
      solvers: [
        { http01: { gatewayHTTPRoute: { parentRefs: [{ name: 'main', namespace: ns, sectionName: 'http' }] } } },
      ],
    })
    expect(await routeCondition(ns, 'harbor')).toMatchObject({ type: 'Accepted', status: 'True', reason: 'Accepted' })
    expect((await ready(ns)).reason).toBe('GatewayNotAccepted')

    const conditions = holds('Accepted', 'Programmed')
    const entries = (await listeners(ns)).map((name) => ({ name, conditions, attachedRoutes: 0, supportedKinds: [] }))
    await setStatus(Gateway, ns, 'main', { conditions, listeners: entries })
    await settled()
    expect(await ready(ns)).toMatchObject({ status: 'True', reason: 'Reconciled', observedGeneration: 1 })

    const extra = { gatewayClassName: 'other', addresses: [{ type: 'IPAddress', value: '192.0.2.1' }] }
    await patch(Gateway, ns, 'main', { metadata: { labels: { 'cozystack.io/gateway': null, mine: 'x' } }, spec: extra })
    await cluster.delete(HTTPRoute, ns, 'main-http-redirect')
    await cluster.delete(Issuer, ns, 'main-gateway')
    await settled()
    const fixed = await get(Gateway, ns, 'main')
    expect([fixed.spec, fixed.metadata.labels]).toEqual([gateway.spec, { ...gateway.metadata.labels, mine: 'x' }])
    const all = async () =>
      (await Promise.all([Gateway, Issuer, Certificate, HTTPRoute].map((kind) => names(kind, ns)))).flat()
    expect(await all()).toEqual(['main', 'main-gateway', 'main-harbor-91fb3185-tls', 'harbor', 'main-http-redirect'])

    await cluster.delete(TenantGateway, ns, 'main')
    await expect.poll(all).toEqual(['harbor'])
    await expect.poll(() => routeCondition(ns, 'harbor')).toBeUndefined()
  })

  test("the redirect names its hostnames, claims none of them, and passes the platform's admission policy", async () => {
    const ns = await namespace('tenant-late')
    const { settled, expectRest } = await operate('tenant-gateway')
    const redirects = async () => {
      await settled()
      const all = await cluster.sandbox.kube.list(HTTPRoute, { namespace: ns })
      const own = all.filter(({ metadata }) => metadata.name.includes('redirect'))
      return own.map(({ metadata, spec, status }) => [metadata.name, spec.hostnames, status])
    }
    const main = ['main-http-redirect', ['late.org', '*.late.org'], undefined]
    await add(HTTPRoute, route(ns, 'custom', ['shop.example.com']))
    await add(ValidatingAdmissionPolicy, {
      metadata: { name: 'routes-name-hosts' },
      spec: {
        matchConstraints: {
          namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': ns } },
          resourceRules: [
            { apiGroups: ['*'], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['httproutes'] },
          ],
        },
        validations: [
          { expression: "has(object.spec.hostnames) && object.spec.hostnames.all(h, h.endsWith('late.org'))" },
        ],
      },
    })
    await add(ValidatingAdmissionPolicyBinding, {
      metadata: { name: 'routes-name-hosts' },
      spec: { policyName: 'routes-name-hosts', validationActions: ['Deny'] },
    })
    const isEnforced = () =>
      cluster.sandbox.kube.create(HTTPRoute, route(ns, 'bare'), { dryRun: true }).then(
        () => false,
        () => true,
      )
    await expect.poll(isEnforced).toBe(true)
    await tenant(ns, { apex: 'late.org' })
    expect(await redirects()).toEqual([main])
    expect((await ready(ns)).reason).toBe('GatewayNotAccepted')
    expect(await listeners(ns)).toEqual(['http', expect.stringMatching(/^https-shop-/)])
    expect(await names(Certificate, ns)).toEqual([expect.stringMatching(/^main-shop-/)])
    expect(await cluster.warnings(ns, 'main')).toMatchObject([{ reason: 'RedirectRefused' }])

    await cluster.delete(ValidatingAdmissionPolicyBinding, undefined, 'routes-name-hosts')
    await expect.poll(isEnforced).toBe(false)
    await add(HTTPRoute, route(ns, 'deep', ['a.b.late.org']))
    expect(await redirects()).toEqual([main, ['main-http-redirect-1', ['shop.example.com'], undefined]])
    await expectRest('tenant-gateway', `${ns}/main`)
    await cluster.delete(HTTPRoute, ns, 'custom')
    expect(await redirects()).toEqual([main])
  })

  test.each([
    ['existingSecret', { wildcardSecretRef: { name: 'wild' } }, 'GatewayNotAccepted'],
    ['dns01', {}, 'ReconcileError'],
  ])('a route loses its refusal when the mode %s gives it a listener', async (certMode, more, reason) => {
    const ns = await namespace(`tenant-${certMode.toLowerCase()}`)
    const { settled } = await operate('tenant-gateway')
    await add(HTTPRoute, route(ns, 'wild', ['*.example.org']))
    await tenant(ns)
    await settled()
    expect(await routeCondition(ns, 'wild')).toMatchObject({ status: 'False', reason: 'UnsupportedValue' })
    await patch(TenantGateway, ns, 'main', { spec: { certMode, ...more } })
    await settled()
    expect([(await get(HTTPRoute, ns, 'wild')).status.parents, (await ready(ns)).reason]).toEqual([[], reason])
  })

  test.each([
    ['v1', 'v1alpha2'],
    ['v1alpha2', 'v1'],
  ])('a TLSRoute is followed where only %s is served', async (served, absent) => {
    const ns = await namespace(`tls-${served}`)
    const { settled, unserve, writes } = await operate('tenant-gateway')
    unserve(new RegExp(`/${absent}/.*tlsroutes`))
    await add(TLSRoute, route(ns, 'api', ['api.example.org'], ns, 'TLSRoute'))
    await tenant(ns, { tlsPassthroughServices: ['api'] })
    await settled()
    expect((await routeCondition(ns, 'api', TLSRoute)).reason).toBe('Accepted')
    expect(writes().map(({ path }) => path)).toContain(
      `/apis/gateway.networking.k8s.io/${served}/namespaces/${ns}/tlsroutes/api/status`,
    )
  })

  test('each mode leaves only its own Issuer and Certificates, and a new child namespace is noticed', async () => {
    const ns = await namespace('modes')
    const { settled, expectRest } = await operate('tenant-gateway')
    await add(HTTPRoute, route(ns, 'harbor', [HARBOR]))
    const issuerRef = { name: 'mine' }
    const labels = { 'cozystack.io/managed-by': 'cozystack-controller' }
    await add(Certificate, {
      metadata: { namespace: ns, name: 'forged', labels },
      spec: { secretName: 'x', issuerRef },
    })
    await tenant(ns)
    const change = async (spec) => {
      await patch(TenantGateway, ns, 'main', { spec })
      await expectRest('tenant-gateway', `${ns}/main`)
    }
    await settled()
    await change({ certMode: 'dns01', dns01: { cloudflare: { apiTokenSecretRef: secretKey } } })
    await namespace('modes-odd', { [GATEWAY]: ns, 'namespace.cozystack.io/host': 'no_host' })
    await namespace('modes-child', { [GATEWAY]: ns, 'namespace.cozystack.io/host': HARBOR })
    await settled()
    expect(await listeners(ns)).toEqual(['http', 'https', 'https-apex', 'https-child-harbor-91fb3185'])
    expect(await cluster.warnings(ns, 'main')).toMatchObject([
      { reason: 'InvalidHost', message: expect.stringContaining('modes-odd') },
    ])
    expect(await names(Certificate, ns)).toEqual(['forged', 'main-gateway-tls'])
    const { dnsNames } = (await get(Certificate, ns, 'main-gateway-tls')).spec
    expect(dnsNames).toEqual(['example.org', '*.example.org', `*.${HARBOR}`])

    const ref = { name: 'dns', key: 'token' }
    const rfc2136 = { nameserver: '192.0.2.1:53', tsigKeyName: 'key' }
    for (const [provider, given, solver] of [
      ['route53', { region: 'eu' }, { region: 'eu' }],
      ['digitalocean', { tokenSecretRef: secretKey }, { tokenSecretRef: ref }],
      [
        'rfc2136',
        { ...rfc2136, tsigSecretSecretRef: secretKey },
        { ...rfc2136, tsigAlgorithm: 'HMACSHA256', tsigSecretSecretRef: ref },
      ],
      ['cloudflare', {}, { apiTokenSecretRef: ref }],
    ]) {
      await change({ dns01: { provider, [provider]: given } })
      expect((await get(Issuer, ns, 'main-gateway')).spec.acme.solvers).toEqual([{ dns01: { [provider]: solver } }])
    }

    await change({ certMode: 'existingSecret' })
    expect(await ready(ns)).toMatchObject({
      reason: 'ReconcileError',
      message: expect.stringContaining('wildcardSecretRef'),
    })
    expect((await get(TenantGateway, ns, 'main')).status.listeners).toHaveLength(4)
    await change({ wildcardSecretRef: { name: 'star' } })
    expect([await names(Issuer, ns), await names(Certificate, ns)]).toEqual([[], ['forged']])
    expect((await get(TenantGateway, ns, 'main')).status.listeners[1]).toEqual({
      name: 'https',
      hostname: '*.example.org',
      certificateName: 'star',
      ready: false,
      reason: 'Pending',
    })
  })

  test("no route takes another's hostname, and no wildcard or passthrough claim breaks the Gateway", async () => {
    const [ns, platform] = [await namespace('shared'), await namespace('cozy-harbor')]
    const [guest, outsider] = [await namespace('a-guest', { [GATEWAY]: ns }), await namespace('a-outsider')]
    await add(HTTPRoute, route(guest, 'thief', [HARBOR], ns))
    await add(HTTPRoute, route(guest, 'star', ['*.example.org'], ns))
    await add(HTTPRoute, route(guest, 'long', [`${'a'.repeat(245)}.org`], ns))
    await add(HTTPRoute, route(guest, 'api', ['api.example.org'], ns))
    await add(TLSRoute, route(ns, 'api', ['api.example.org'], ns, 'TLSRoute'))
    await add(HTTPRoute, route(outsider, 'uninvited', ['out.example.org'], ns))
    const { spec } = await add(HTTPRoute, route(platform, 'harbor', [HARBOR], ns))
    const theirs = { parentRef: spec.parentRefs[0], controllerName: 'example.com/other', conditions: holds('Accepted') }
    await setStatus(HTTPRoute, platform, 'harbor', { parents: [theirs] })
    const { settled, expectRest, refuse } = await operate('tenant-gateway')
    const allow = refuse(/httproutes\/thief\/status$/)
    await tenant(ns, { attachedNamespaces: [platform, 'absent', 'Not a name'], tlsPassthroughServices: ['api'] })
    await expect.poll(async () => (await ready(ns))?.reason).toBe('GatewayNotAccepted')
    expect(await names(HTTPRoute, ns)).toEqual(['main-http-redirect'])
    allow()
    await expectRest('tenant-gateway', `${ns}/main`)

    expect(await listeners(ns)).toEqual(['http', 'https-harbor-91fb3185', 'tls-api'])
    expect(await names(Certificate, ns)).toEqual(['main-harbor-91fb3185-tls'])
    expect(await routeCondition(guest, 'thief')).toMatchObject({
      status: 'False',
      reason: 'HostnameConflict',
      message: expect.stringContaining(HARBOR),
    })
    for (const name of ['star', 'long']) expect((await routeCondition(guest, name)).reason).toBe('UnsupportedValue')
    expect((await routeCondition(guest, 'api')).reason).toBe('HostnameConflict')
    expect((await routeCondition(ns, 'api', TLSRoute)).reason).toBe('Accepted')
    expect(await routeCondition(outsider, 'uninvited')).toBeUndefined()
    expect((await get(HTTPRoute, platform, 'harbor')).status.parents).toMatchObject([
      theirs,
      { conditions: [{ status: 'True' }] },
    ])

    await patch(TenantGateway, ns, 'main', { spec: { attachedNamespaces: [] } })
    await settled()
    expect([await gatewayOf(platform), await gatewayOf(guest)]).toEqual([undefined, ns])
    expect((await routeCondition(guest, 'thief')).reason).toBe('Accepted')
    expect((await get(HTTPRoute, platform, 'harbor')).status.parents).toEqual([theirs])
    await label(guest, { [GATEWAY]: null })
    await settled()
    expect([await listeners(ns), await names(Certificate, ns)]).toEqual([['http', 'tls-api'], []])
  })

  test('a gateway needs no TLSRoute kind, and with an existing Secret no cert-manager', async () => {
    const [plain, bare] = [await namespace('plain'), await namespace('bare')]
    const { settled, unserve } = await operate('tenant-gateway')
    unserve(/plain\/tlsroutes|bare\/(issuers|certificates)/)
    await tenant(plain)
    await tenant(bare, { certMode: 'existingSecret', wildcardSecretRef: { name: 'star' } })
    await settled()
    for (const ns of [plain, bare]) expect((await ready(ns)).reason).toBe('GatewayNotAccepted')
  })

  test("two gateways do not fight over a namespace, and a stranger's object is never touched", async () => {
    const [first, second, wanted] = [await namespace('first'), await namespace('second'), await namespace('wanted')]
    const { settled, expectRest } = await operate('tenant-gateway')
    await add(HTTPRoute, route(wanted, 'harbor', [HARBOR], second))
    await tenant(first, { attachedNamespaces: [wanted] })
    await tenant(first, {}, 'sibling')
    await settled()
    await tenant(second, { attachedNamespaces: [wanted, first] })
    await expectRest('tenant-gateway', `${second}/main`)
    await expectRest('tenant-gateway', `${first}/sibling`)
    expect([await gatewayOf(wanted), await gatewayOf(first), await listeners(second)]).toEqual([first, first, ['http']])
    await patch(TenantGateway, first, 'main', { spec: { attachedNamespaces: [] } })
    await settled()
    expect([await gatewayOf(wanted), await listeners(second)]).toEqual([second, ['http', 'https-harbor-91fb3185']])

    const stranger = await add(Issuer, {
      metadata: { namespace: wanted, name: 'main-gateway' },
      spec: { selfSigned: {} },
    })
    await tenant(wanted)
    await settled()
    expect(await ready(wanted)).toMatchObject({
      reason: 'ReconcileError',
      message: expect.stringContaining('Issuer wanted/main-gateway'),
    })
    expect(await get(Issuer, wanted, 'main-gateway')).toEqual(stranger)
    expect([await gatewayOf(wanted), (await ready(second)).reason]).toEqual([wanted, 'GatewayNotAccepted'])
    await cluster.delete(Issuer, wanted, 'main-gateway')
    await settled()
    expect((await ready(wanted)).reason).toBe('GatewayNotAccepted')
  })
}
