import { expect, test } from 'vitest'
import { certificatesOf } from './certificates.ts'
import { isClaimant } from './contests.ts'
import { redirectsOf } from './redirects.ts'

const tenant = (spec = {}) => ({
  metadata: { namespace: 'n', name: 'main', uid: 'u' },
  spec: { apex: 'example.org', certMode: 'dns01', ...spec },
})

test.each([
  [['a.example.org'], ['*.a.example.org']],
  [['a.b.example.org'], ['a.b.example.org', '*.a.b.example.org']],
  [
    ['a.other.org', 'other.org'],
    ['*.a.other.org', 'other.org', '*.other.org'],
  ],
])('a wildcard certificate for the children %j lists no name that one of its wildcards covers', (childApexes, more) => {
  const [{ spec }] = certificatesOf(tenant(), { hostnames: [], childApexes })
  expect(spec.dnsNames).toEqual(['example.org', '*.example.org', ...more])
})

test('hostnames outside the apex are redirected by routes of at most 16', () => {
  const outside = Array.from({ length: 17 }, (_, index) => `h${index}.notexample.org`)
  const listeners = [undefined, 'example.org', '*.a.example.org', ...outside].map((hostname) => ({ hostname }))
  const { others } = redirectsOf(tenant(), listeners)
  expect(others.map(({ name, spec }) => [name, spec.hostnames.length])).toEqual([
    ['main-http-redirect-1', 16],
    ['main-http-redirect-2', 1],
  ])
})

test.each([
  ['Example.org', ['example.org', '*.example.org']],
  ['', undefined],
  ['no_host', undefined],
])('the apex "%s" gives a redirect that Gateway API takes', (apex, hostnames) => {
  expect(redirectsOf(tenant({ apex }), []).main.spec.hostnames).toEqual(hostnames)
})

test("a copied owner reference keeps no route out of a hostname's contest", () => {
  const claims = ([namespace, sectionName]) => {
    const metadata = { namespace, ownerReferences: [{ uid: 'u', controller: true }] }
    const spec = { parentRefs: [{ namespace: 'n', name: 'main', sectionName }] }
    return isClaimant({ kind: 'HTTPRoute', metadata, spec }, tenant())
  }
  expect([['n', 'http'], ['n', 'https'], ['n'], ['other', 'http']].map(claims)).toEqual([false, true, true, true])
})
