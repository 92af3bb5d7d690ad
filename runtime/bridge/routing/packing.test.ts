import fc from 'fast-check'
import { expect, test } from 'vitest'
import { pack, unpack } from './packing.ts'

const name = fc.constantFrom('a', '0', 'null', 'é"\\')
const place = { kind: fc.constantFrom('v1/Pod', 'v1/Node'), namespace: name, name, version: fc.constantFrom('0', '12') }
const selector = fc.constant([{ key: 'a', operator: 'In', values: ['b'] }])
const reads = fc.array(fc.record({ ...place, selector }, { requiredKeys: ['kind'] }), { maxLength: 20, size: 'max' })
const writes = fc.array(fc.record({ ...place, removed: fc.uuid() }, { requiredKeys: ['kind', 'name'] }))

test('a subscription comes back as it was packed', () => {
  fc.assert(
    fc.property(fc.record({ reads, writes, earlierWrites: writes }), (subscription) => {
      expect(unpack(pack(subscription))).toEqual(subscription)
    }),
  )
})
