import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseJson } from './json.ts'

test('only brackets outside strings count towards the limit on nesting', () => {
  const tricky = fc.string({ unit: fc.constantFrom('"', '\\', '[', ']', '{', 'a') })
  const nested = (text, depth) => Array.from({ length: depth }).reduce((inner) => [text, inner], text)
  fc.assert(
    fc.property(tricky, (text) => {
      expect(parseJson(JSON.stringify(nested(text, 200)), 'it')).toEqual(nested(text, 200))
      expect(() => parseJson(JSON.stringify(nested(text, 201)), 'it')).toThrow('nested deeper')
    }),
  )
  expect(() => parseJson('["never closed', 'it')).toThrow('it is not valid JSON')
})
