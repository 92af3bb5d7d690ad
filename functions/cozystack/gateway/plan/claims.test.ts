import fc from 'fast-check'
import { expect, test } from 'vitest'
import { settleClaims } from './claims.ts'
import { Holders } from './holders.ts'
import { hostnameId, listenersOf } from './listeners.ts'
import { share } from './shares.ts'

const tenant = (spec = {}) => ({
  metadata: { namespace: 'n', name: 'main' },
  spec: { apex: 'example.org', certMode: 'http01', ...spec },
})
const WILDCARD = { certMode: 'existingSecret', wildcardSecretRef: { name: 'star' } }
const route = (namespace, year, hostnames, ref = {}) => ({
  kind: 'HTTPRoute',
  metadata: { namespace, name: 'web', creationTimestamp: `${year}-01-01T00:00:00Z` },
  spec: { hostnames, parentRefs: [{ namespace: 'n', name: 'main', ...ref }] },
})

/** Each tenant as `[asked, served]`. */
const wantsOf = (all) =>
  Object.entries(all).flatMap(([name, [asked, served]]) =>
    Array.from({ length: asked }, (_, index) => ({
      namespace: name.startsWith('cozy') ? name : `tenant-${name}`,
      isServed: index < served,
    })),
  )

test.each([
  ['a modest request is met', { a: [64, 63], b: [1, 0] }, [62, 1]],
  ['a tenant that fits loses nothing to one that does not', { a: [40, 40], b: [64, 0] }, [40, 23]],
  ['two that do not fit get equal shares', { a: [100, 63], b: [100, 0] }, [32, 31]],
  ['the platform comes first', { a: [63, 63], 'cozy-x': [40, 0] }, [23, 40]],
  [
    "a tenant's children add nothing to its share",
    { a: [30, 30], 'b-x': [20, 0], 'b-y': [20, 0], 'b-z': [20, 0] },
    [30, 11, 11, 11],
  ],
])('%s', (_, all, counts) => {
  const given = [...share(wantsOf(all), 63)]
  expect(Object.keys(all).map((name) => given.filter(({ namespace }) => namespace.endsWith(name)).length)).toEqual(
    counts,
  )
})

test('sharing fills the room, and sharing again moves nothing', () => {
  const names = fc.constantFrom('a', 'b', 'c', 'a-x', 'a-y', 'a-x-z', 'root', 'cozy-x')
  fc.assert(
    fc.property(fc.dictionary(names, fc.tuple(fc.nat(12), fc.nat(12))), fc.nat(20), (all, room) => {
      const wants = wantsOf(all)
      const given = share(wants, room)
      expect(given.size).toBe(Math.min(room, wants.length))
      const next = wants.map((want) => ({ ...want, isServed: given.has(want) }))
      expect([...share(next, room)].filter(({ isServed }) => !isServed)).toEqual([])
    }),
    { numRuns: 2000 },
  )
})

test('under a listener that admits everyone, the oldest route has the hostname', () => {
  const allowedRoutes = { namespaces: { selector: { matchLabels: { 'namespace.cozystack.io/gateway': 'n' } } } }
  const stored = { metadata: {}, spec: { listeners: [{ hostname: 'x.org', allowedRoutes }] } }
  const { winners } = settleClaims(
    tenant(),
    [route('a', 2031, ['x.org']), route('z', 2030, ['x.org'])],
    new Holders(stored),
  )
  expect([...winners]).toEqual([['x.org', 'z']])
})

test('a winner that names the wildcard listener is not cut off by a listener of its own', () => {
  const hostnamesWith = (ref) =>
    settleClaims(tenant(WILDCARD), [route('a', 2030, ['x.example.org'], ref), route('b', 2031, ['x.example.org'])])
      .hostnames
  expect([{}, { sectionName: 'https' }].map(hostnamesWith)).toEqual([['x.example.org'], []])
})

test('a rival that no listener of the hostname can shut out is kept off the wildcard, and keeps its own hostnames', () => {
  const children = Array.from({ length: 61 }, (_, index) => ({ namespace: 'c', hostname: `c${index}.org` }))
  const settle = (ref, rivalRef, hosts) => {
    const rival = route('b', 2031, ['x.example.org', 'y.example.org'], rivalRef)
    const claims = settleClaims(tenant(WILDCARD), [route('a', 2030, ['x.example.org'], ref), rival], undefined, hosts)
    return [Object.fromEntries(claims.barred), claims.hostnames]
  }
  expect(settle({}, {})).toEqual([{}, ['x.example.org']])
  expect(settle({ sectionName: 'https' }, {})).toEqual([{ '*.example.org': ['b'] }, ['y.example.org']])
  expect(settle({ sectionName: 'https' }, { sectionName: 'http' })).toEqual([{}, []])
  expect(settle({}, {}, children)).toEqual([{ '*.example.org': ['b'] }, []])
})

test("cert-manager's label lets no tenant's route onto another's hostname", () => {
  const hostnamesWith = ([namespace, ref]) => {
    const solver = route(namespace, 2031, ['x.example.org'], ref)
    solver.metadata.labels = { 'acme.cert-manager.io/http01-solver': 'true' }
    return settleClaims(tenant(WILDCARD), [route('a', 2030, ['x.example.org']), solver]).hostnames
  }
  const solvers = [['b'], ['b', { sectionName: 'http' }], ['cozy-cert-manager']]
  expect(solvers.map(hostnamesWith)).toEqual([['x.example.org'], [], []])
})

test("one tenant's many children leave another's host its listener", () => {
  const children = Array.from({ length: 70 }, (_, index) => ({
    namespace: `tenant-a-c${index}`,
    hostname: `c${index}.org`,
  }))
  const claims = settleClaims(tenant(WILDCARD), [], undefined, [
    ...children,
    { namespace: 'tenant-b', hostname: 'b.org' },
  ])
  expect([listenersOf(tenant(WILDCARD), claims).length, claims.unservedApexes.length]).toEqual([64, 10])
  expect(claims.childApexes).toContain('b.org')
})

test("a hostname that was chosen to have another's listener name gets none", () => {
  const seen = new Map()
  let hostname = ''
  for (let index = 0; !seen.has(hostnameId(hostname)); index++) {
    seen.set(hostnameId(hostname), hostname)
    hostname = `a.${index}.org`
  }
  const first = seen.get(hostnameId(hostname))
  expect(settleClaims(tenant(), [route('a', 2030, [first]), route('b', 2031, [hostname])]).hostnames).toEqual([first])
})

test('the apex stays with a route that names only its listener, and never gets a second one', () => {
  const routes = [route('z', 2030, undefined, { sectionName: 'https-apex' }), route('a', 2031, ['example.org'])]
  const claims = settleClaims(tenant(WILDCARD), routes, undefined, [{ namespace: 'a', hostname: 'org' }])
  expect([claims.winners.get('example.org'), claims.hostnames]).toEqual(['z', []])
})
