import { expect, test } from 'vitest'
import { encodeGguf } from './gguf.ts'
import { tinyModel } from './model.ts'

const hex = (text) => text.replace(/#.*|\s/g, '')

test('a file is laid out as the specification says', () => {
  const metadata = {
    a: { type: 'uint32', value: 7 },
    b: { type: 'string', value: 'é' },
    c: { type: 'int32', value: [-1, 2] },
    d: { type: 'string', value: ['x'] },
    e: { type: 'float32', value: 0.5 },
  }
  const tensors = [
    { name: 't', shape: [2, 1], data: Float32Array.of(1, -2) },
    { name: 'u', shape: [1], data: Float32Array.of(0.5) },
  ]
  expect(encodeGguf(metadata, tensors).toString('hex')).toBe(
    hex(`
      47475546 03000000 0200000000000000 0500000000000000                            # GGUF, version, tensors, keys
      0100000000000000 61 04000000 07000000                                          # key, type, value
      0100000000000000 62 08000000 0200000000000000 c3a9                             # a length is in bytes
      0100000000000000 63 09000000 05000000 0200000000000000 ffffffff 02000000       # an array's type and count
      0100000000000000 64 09000000 08000000 0100000000000000 0100000000000000 78
      0100000000000000 65 06000000 0000003f
      0100000000000000 74 02000000 0200000000000000 0100000000000000 00000000 0000000000000000 # shape, type, offset
      0100000000000000 75 01000000 0100000000000000 00000000 2000000000000000
      0000                                                                           # up to a multiple of 32
      0000803f 000000c0 ${'00'.repeat(24)}
      0000003f ${'00'.repeat(28)}`),
  )
})

test('a tensor must fill its shape', () => {
  expect(() => encodeGguf({}, [{ name: 't', shape: [2, 2], data: new Float32Array(3) }])).toThrow('t has 3 values')
})

test('the model is small, and its seed decides its weights', () => {
  const [model, again, other] = [1, 1, 2].map((seed) => tinyModel(seed))
  expect([model.equals(again), model.equals(other)]).toEqual([true, false])
  expect(model.length).toBeLessThan(30e6)
})
