import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseTarget } from './target.ts'

const label = fc.stringMatching(/^[a-z0-9][-a-z0-9]{0,15}$/)
const port = fc.integer({ min: 1, max: 65_535 }).map(String)

test('a Service comes back from its endpoint', () => {
  fc.assert(
    fc.property(label, fc.option(label, { nil: undefined }), fc.oneof(label, port), (service, namespace, port) => {
      const name = namespace ? `${service}.${namespace}` : service
      expect(parseTarget(`kube:///${name}:${port}`)).toEqual({ service, namespace, port })
    }),
  )
})

test('an address is dialled as it is, and only with a port', () => {
  const host = fc.oneof(
    fc.domain(),
    fc.ipV4(),
    fc.ipV6().map((address) => `[${address}]`),
  )
  fc.assert(
    fc.property(fc.constantFrom('', 'dns:///'), host, port, (scheme, host, port) => {
      expect(parseTarget(`${scheme}${host}:${port}`)).toBe(`${host}:${port}`)
      expect(parseTarget(`${scheme}${host}`)).toBeUndefined()
    }),
  )
})
