import { text } from 'node:stream/consumers'
import { Secret } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { expect, onTestFinished, test } from 'vitest'
import { ApplicationDefinition } from '../../../functions/cozystack/api/application-definition.ts'
import { Certificate } from '../../../functions/cozystack/api/cert-manager.ts'
import { HelmRelease } from '../../../functions/cozystack/api/flux.ts'
import { sha256 } from '../../../functions/cozystack/api/names.ts'
import { TenantProjection } from '../../../functions/cozystack/api/tenant-projection.ts'
import cozystack from '../../../functions/cozystack/index.ts'
import { selfSigned } from '../../../runtime/http/certificates.ts'
import { openServer } from '../../support/http.ts'
import { faultProxy } from '../../support/proxy.ts'
import { condition } from '../../support/sandbox.ts'
import { definition, definitions, encoded, GATEWAY, release } from './objects.ts'

const TLS = 'kubernetes.io/tls'
const INGRESS = 'namespace.cozystack.io/ingress'
const REPLICA = { 'cozystack.io/wildcard-secret-copy': 'true' }
const PLATFORM = 'internal.cozystack.io/managed-by-cozystack'
const DIGEST = 'internal.cozystack.io/ca-cert-selectors'
const TARGET = 'db.tenant-ca'
const [first, second] = await Promise.all([1, 2].map(() => selfSigned({ hosts: ['ca'], notBefore: 0, notAfter: 1000 })))

export function secretTests({ add, get, label, names, namespace, operate, patch, sandbox, warnings, ...cluster }) {
  const secret = (ns, name, values, { type, immutable, ...metadata } = {}) =>
    add(Secret, { metadata: { namespace: ns, name, ...metadata }, type, immutable, data: encoded(values) })
  const pair = (key) => ({ 'tls.crt': 'certificate', 'tls.key': key })
  const naming = (name) => ({ 'values.yaml': `_cluster:\n  wildcard-secret-name: ${name}\n` })
  const setValues = (values) => patch(Secret, 'cozy-system', 'cozystack-values', { data: encoded(values) })
  const project = (ns, name, sourceSecretName = 'ca', labels = { 'helm.toolkit.fluxcd.io/name': 'db' }) =>
    add(TenantProjection, {
      metadata: { namespace: ns, name, labels },
      spec: { projections: [{ type: 'CACert', sourceSecretName }] },
    })

  /** No Secret triggers a run, so here `settled` also lets the time to the next check pass. */
  async function operateByClock(functions) {
    const clock = fixedClock()
    const operator = await operate(functions, {}, { clock })
    const after = async (time) => {
      await operator.settled()
      clock.advance(time)
      await operator.settled()
    }
    return { ...operator, clock, after, settled: () => after('5m') }
  }

  test('a renewal by cert-manager is copied at once, and other changes to Secrets at the next check', async () => {
    const ns = await namespace('renewed', { [INGRESS]: 'renewed' })
    const annotations = { 'cert-manager.io/certificate-name': 'issued' }
    for (const each of [ns, 'tenant-root']) {
      const spec = { secretName: 'any', issuerRef: { name: 'any' } }
      await add(Certificate, { metadata: { namespace: each, name: 'issued' }, spec })
    }
    await secret('tenant-root', 'sun', pair('one'), { type: TLS, annotations })
    await secret('cozy-system', 'cozystack-values', naming('sun'))
    await project(ns, 'db')
    const { after, proxy } = await operateByClock('wildcard-secret,ca-cert')
    const copies = async (time) => {
      await after(time)
      const [replica, bundle] = [await get(Secret, ns, 'sun'), await get(Secret, ns, TARGET)]
      return [atob(replica?.data['tls.key'] ?? ''), atob(bundle?.data['ca.crt'] ?? '')]
    }
    expect(await copies('0s')).toEqual(['one', ''])
    await secret(ns, 'ca', { 'ca.crt': first.cert }, { annotations })
    expect(await copies('2s')).toEqual(['one', first.cert])

    await patch(Secret, 'tenant-root', 'sun', { data: encoded(pair('two')) })
    await patch(Secret, ns, 'ca', { data: encoded({ 'ca.crt': second.cert }) })
    for (const each of [ns, 'tenant-root']) await cluster.setStatus(Certificate, each, 'issued', { revision: 2 })
    expect(await copies('0s')).toEqual(['two', second.cert])

    for (const name of ['sun', TARGET]) await cluster.delete(Secret, ns, name)
    expect(await copies('1m')).toEqual(['two', ''])
    expect(await copies('4m')).toEqual(['two', second.cert])
    expect(proxy.calls.filter(({ isWatch, path }) => isWatch && path.endsWith('/secrets'))).toEqual([])
    await label(ns, { [INGRESS]: null })
    await after('0s')
  })

  test('the wildcard key goes only where TLS ends, follows its source, and is not won by a forged label', async () => {
    await namespace('ingress', { [INGRESS]: 'ingress' })
    await namespace('gateway', { [GATEWAY]: 'gateway' })
    await namespace('occupied', { [INGRESS]: 'occupied' })
    await namespace('heir', { [INGRESS]: 'ingress', [GATEWAY]: 'gateway' })
    const own = await secret('occupied', 'star', { mine: 'yes' })
    await secret('gateway', 'star', { wrong: 'type' }, { labels: REPLICA })
    await secret('heir', 'star', pair('bait'), { type: TLS, labels: REPLICA })
    await secret('tenant-root', 'star', pair('one'), { type: TLS, labels: { ...REPLICA, private: 'x' } })
    await secret('cozy-system', 'cozystack-values', naming('star'))
    const { settled, expectRest, refuse, clock } = await operateByClock('wildcard-secret')
    await expectRest('wildcard-secret')
    const keys = (...all) =>
      Promise.all(all.map(async (ns) => atob((await get(Secret, ns, 'star'))?.data['tls.key'] ?? '')))
    expect(await keys('ingress', 'gateway', 'heir', 'tenant-root')).toEqual(['one', 'one', '', 'one'])
    const { type, metadata } = await get(Secret, 'ingress', 'star')
    expect([type, metadata.labels, metadata.annotations, metadata.ownerReferences]).toEqual([
      TLS,
      REPLICA,
      { 'cozystack.io/wildcard-secret-source': 'tenant-root/star' },
      undefined,
    ])
    expect(await get(Secret, 'occupied', 'star')).toEqual(own)
    expect(await warnings('occupied', 'star')).toMatchObject([
      { reason: 'WildcardReplicaSkipped', from: 'wildcardsecret' },
    ])

    const allow = refuse(/namespaces\/gateway\/secrets/)
    await patch(Secret, 'tenant-root', 'star', { data: encoded(pair('two')) })
    clock.advance('1m')
    await expect.poll(() => keys('ingress', 'gateway')).toEqual(['two', 'one'])
    allow()
    await patch(Secret, 'ingress', 'star', { immutable: true, data: encoded({ 'tls.key': 'drift', extra: 'x' }) })
    await cluster.delete(Secret, 'occupied', 'star')
    await settled()
    expect(await keys('ingress', 'gateway', 'occupied')).toEqual(['two', 'two', 'two'])
    expect((await get(Secret, 'ingress', 'star')).data).toEqual(encoded(pair('two')))
    for (const ns of ['gateway', 'occupied']) await label(ns, { [GATEWAY]: null, [INGRESS]: null })
    await settled()
    expect(await keys('ingress', 'gateway', 'occupied')).toEqual(['two', '', ''])
  })

  test('absent or unreadable wildcard settings keep the replicas, and only an empty name removes them', async () => {
    await secret('tenant-root', 'star', pair('one'), { type: TLS })
    await secret('tenant-root', 'moon', pair('two'), { type: TLS })
    await secret('tenant-root', 'opaque', pair('three'))
    await secret('cozy-system', 'cozystack-values', naming('star'))
    const { settled, logs } = await operateByClock('wildcard-secret')
    const replicas = async () => {
      await settled()
      return names(Secret, 'ingress')
    }
    expect(await replicas()).toEqual(['star'])
    for (const name of ['null', '[a]', '*hunter2', 'absent', 'opaque']) {
      await setValues(naming(name))
      expect(await replicas()).toEqual(['star'])
    }
    await cluster.delete(Secret, 'cozy-system', 'cozystack-values')
    expect(await replicas()).toEqual(['star'])
    expect(JSON.stringify(logs)).toMatch(/wildcard-secret-name has the wrong type.*not valid YAML/)
    expect(JSON.stringify(logs)).not.toContain('hunter2')
    await secret('cozy-system', 'cozystack-values', naming('moon'))
    expect(await replicas()).toEqual(['moon'])
    await setValues(naming('""'))
    expect(await replicas()).toEqual([])
  })

  test('a CA is published without its key, follows its source and selectors, and goes with its projection', async () => {
    const ns = await namespace('ca')
    const { settled, expectRest } = await operateByClock('ca-cert')
    const reason = async () => {
      await settled()
      return condition(await get(TenantProjection, ns, 'db')).reason
    }
    const target = async () => {
      await settled()
      return get(Secret, ns, TARGET)
    }
    const offer = (value) => patch(Secret, ns, 'ca', { data: encoded({ 'ca.crt': value }) })
    const { metadata } = await project(ns, 'db')
    expect(await reason()).toBe('SourceNotFound')
    await secret(ns, 'ca', { 'ca.key': first.key })
    expect(await reason()).toBe('SourceNotReady')
    const bareKey = first.key.replace(/-----.*/g, '')
    await offer(`${first.cert}${bareKey}${second.cert}`)
    expect(await reason()).toBe('Projected')
    const data = encoded({ 'ca.crt': first.cert + second.cert })
    expect((await target()).data).toEqual(data)
    const owners = [
      {
        apiVersion: TenantProjection.apiVersion,
        kind: 'TenantProjection',
        name: 'db',
        uid: metadata.uid,
        controller: true,
        blockOwnerDeletion: false,
      },
    ]
    expect((await target()).metadata).toMatchObject({
      labels: { 'internal.cozystack.io/tenant-ca': 'true', 'internal.cozystack.io/ca-cert-copy': 'true' },
      annotations: { 'internal.cozystack.io/ca-cert-source': 'ca/ca', [DIGEST]: '' },
      ownerReferences: owners,
    })
    await expectRest('ca-cert', `${ns}/db`)

    for (const value of [first.cert + first.key, 'not PEM']) {
      await offer(value)
      expect([await reason(), (await target()).data]).toEqual(['SourceRejected', data])
    }
    const events = await warnings(ns, 'ca')
    expect(events.map(({ reason, from }) => `${reason} ${from}`).sort()).toEqual([
      'CACertInvalid cacert-controller',
      'CACertPrivateKeyRefused cacert-controller',
    ])

    await offer(second.cert)
    const drift = { labels: { [PLATFORM]: 'true' }, ownerReferences: [{ ...owners[0], controller: false }] }
    await patch(Secret, ns, TARGET, { metadata: drift, data: encoded({ 'tls.key': first.key }) })
    const fixed = await target()
    expect([fixed.data, fixed.metadata.ownerReferences]).toEqual([encoded({ 'ca.crt': second.cert }), owners])
    expect(fixed.metadata.labels[PLATFORM]).toBe('true')
    await add(HelmRelease, release(ns, 'db', 'Postgres'))
    await add(
      ApplicationDefinition,
      definition('postgres', 'Postgres', { secrets: { include: [{ resourceNames: ['a'] }] } }),
    )
    const judged = (await target()).metadata
    expect([judged.annotations[DIGEST], judged.labels[PLATFORM]]).toEqual([
      sha256('{"include":[{"resourceNames":["a"]}]}'),
      undefined,
    ])

    await project(ns, 'rival')
    expect(await reason()).toBe('ReleaseContested')
    await cluster.delete(TenantProjection, ns, 'rival')
    expect(await reason()).toBe('Projected')
    await patch(Secret, ns, TARGET, { metadata: { finalizers: ['example.com/hold'] } })
    await cluster.delete(Secret, ns, TARGET)
    expect(await reason()).toBe('ProjectionTerminating')
    await patch(Secret, ns, TARGET, { metadata: { finalizers: null } })
    expect(await reason()).toBe('Projected')
    await cluster.delete(TenantProjection, ns, 'db')
    await expect.poll(() => names(Secret, ns)).toEqual(['ca'])
  })

  test('a forged bundle is reported and not taken for ours, and each malformed projection gets its reason', async () => {
    const ns = await namespace('forger')
    const { settled } = await operateByClock('ca-cert')
    const reason = async (name = 'db') => {
      await settled()
      return condition(await get(TenantProjection, ns, name)).reason
    }
    const entries = (...projections) => patch(TenantProjection, ns, 'db', { spec: { projections } })
    const from = (sourceSecretName, type = 'CACert') => ({ type, sourceSecretName })
    await secret(ns, 'ca', { 'ca.crt': first.cert })
    await secret('tenant-root', 'theirs', { 'ca.crt': first.cert })
    const labels = { 'internal.cozystack.io/tenant-ca': 'true', 'internal.cozystack.io/ca-cert-copy': 'true' }
    const forged = await secret(ns, TARGET, { 'ca.crt': second.cert, 'ca.key': second.key }, { labels })
    await project(ns, 'db')
    await project(ns, 'unlabelled', 'ca', {})
    expect([await reason(), await reason('unlabelled')]).toEqual(['ProjectionCollision', 'NoRelease'])
    for (const [projections, expected] of [
      [[from(TARGET)], 'CanonicalNameOccupied'],
      [[from('ca'), from('ca')], 'MultipleCACertProjections'],
      [[from(' ')], 'SourceInvalid'],
      [[from('theirs')], 'SourceNotFound'],
      [[from('../../tenant-root/secrets/theirs')], 'SourceNotFound'],
    ]) {
      await entries(...projections)
      expect(await reason()).toBe(expected)
    }
    expect(await get(Secret, ns, TARGET)).toEqual(forged)
    const reported = (await warnings(ns, TARGET)).map(({ reason }) => reason).sort()
    expect(reported).toEqual(['CACertCanonicalNameOccupied', 'CACertSecretCollision'])

    await cluster.delete(Secret, ns, TARGET)
    await entries(from('ca'))
    expect(await reason()).toBe('Projected')
    const widened = definitions().find(({ spec }) => spec.names.kind === 'TenantProjection')
    widened.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.projections.items.properties.type.enum.push(
      'Other',
    )
    await sandbox.apply(widened)
    await expect.poll(() => entries(from('ca', 'Other'))).toBeDefined()
    await expect.poll(reason).toBe('UnsupportedProjectionType')
    expect(await names(Secret, ns)).toEqual(['ca'])
  })

  test('as separate processes, no Secret data reaches the bridge, a log, an Event or a condition', async () => {
    const ns = await namespace('quiet', { [INGRESS]: 'quiet' })
    const proxy = await faultProxy(sandbox)
    const crossed = []
    proxy.intercept((call) =>
      call.relay(
        (chunk) => {
          crossed.push(String(chunk))
          return chunk
        },
        { 'accept-encoding': 'identity' },
      ),
    )
    const settings = { FUNCTIONS: 'wildcard-secret,ca-cert', LOG_LEVEL: 'debug', NAMESPACE_SCAN_INTERVAL: '0s' }
    const installed = await sandbox.install(cozystack, { settings, crds: [] })
    await secret('tenant-root', 'star', pair(first.key), { type: TLS })
    await secret('cozy-system', 'cozystack-values', naming('star'))
    const functions = await sandbox.start(['serve', 'cozystack'], installed.functions)
    const tap = await openServer(async (request, response) => {
      const body = await text(request)
      const { host, connection, 'content-length': _, ...headers } = request.headers
      const answer = await fetch(functions.urls.functions + request.url, { method: 'POST', headers, body }).catch(() =>
        Response.error(),
      )
      const reply = await answer.text()
      crossed.push(body, reply)
      response.writeHead(answer.status || 503, Object.fromEntries(answer.headers)).end(reply)
    })
    onTestFinished(tap.close)
    const bridge = await sandbox.start(
      ['bridge', 'cozystack', `--sink=${tap.url}`],
      await proxy.through(installed.bridge),
    )
    await secret(ns, 'ca', { 'ca.crt': first.cert + first.key })
    await project(ns, 'db')
    await expect.poll(async () => condition(await get(TenantProjection, ns, 'db'))?.reason).toBe('SourceRejected')
    await expect.poll(() => names(Secret, ns)).toEqual(['ca', 'star'])
    await expect.poll(() => crossed.join()).toMatch(/"writes":\[\{"kind":"v1\/Secret"/)

    const told = JSON.stringify([await warnings(ns, 'ca'), await get(TenantProjection, ns, 'db')])
    const seen = [crossed.join(''), bridge.output(), functions.output(), told].join()
    expect(seen).toContain('"name":"cozystack-values"')
    const traces = [
      first.key.split('\n')[1],
      btoa(first.key),
      btoa(first.cert + first.key),
      btoa(naming('star')['values.yaml']),
    ]
    for (const trace of traces) expect(seen).not.toContain(trace.slice(0, 48))
  })
}
