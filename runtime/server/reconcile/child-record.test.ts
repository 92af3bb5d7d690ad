import fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatChildRecord, parseChildRecord } from './child-record.ts'

test('the places of children come back from their record, also when there are none', () => {
  const place = fc.record({ kind: fc.string(), namespace: fc.string() }, { requiredKeys: ['kind'] })
  fc.assert(
    fc.property(fc.array(place), (kinds) => {
      expect(parseChildRecord('a', formatChildRecord(kinds) ?? undefined)).toEqual({ version: 2, kinds })
    }),
  )
})

test('any other text is an error, and never a record of no children', () => {
  fc.assert(
    fc.property(fc.oneof(fc.json(), fc.string()), (text) => {
      expect(() => parseChildRecord('a', text)).toThrow('the annotation a is unreadable')
    }),
    { examples: [['{"version":3,"kinds":[]}']] },
  )
})
