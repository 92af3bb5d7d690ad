import fc from 'fast-check'
import { expect, test } from 'vitest'
import { mayBeRounded, parseExactly, stringifyExactly } from './exact-integers.ts'

const integer = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })

test('a 64-bit integer is written back digit for digit, beside any other JSON', () => {
  fc.assert(
    fc.property(integer, fc.json(), fc.string({ unit: fc.constantFrom('"', '\\', ' ') }), (digits, other, escapes) => {
      const text = `[${JSON.stringify(`${escapes}${digits}${escapes}`)},${digits},${other},{"${digits}":${digits}}]`
      expect(stringifyExactly(parseExactly(text))).toBe(text)
    }),
  )
})

test('whatever JSON.parse would round is noticed', () => {
  fc.assert(
    fc.property(integer, (digits) => {
      const value = JSON.parse(`{"a":[${digits}]}`)
      expect(mayBeRounded(value) || BigInt(value.a[0]) === digits).toBe(true)
    }),
  )
})
