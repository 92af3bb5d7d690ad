/* Writes version 3 of GGUF, the model format of llama.cpp, as docs/gguf.md in ggml-org/ggml specifies it. */

type NumberType = 'uint32' | 'int32' | 'float32'

/** An array is a list of values of the given type. */
export type Value =
  | { readonly type: NumberType; readonly value: number | readonly number[] }
  | { readonly type: 'string'; readonly value: string | readonly string[] }

export interface Tensor {
  readonly name: string
  /** The dimension whose elements are adjacent comes first. */
  readonly shape: readonly number[]
  readonly data: Float32Array
}

const VERSION = 3
const ALIGNMENT = 32
const VALUE_TYPES = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 }
const FLOAT32_TENSOR = 0
const WRITERS = { uint32: 'writeUInt32LE', int32: 'writeInt32LE', float32: 'writeFloatLE' } as const

export function encodeGguf(metadata: Readonly<Record<string, Value>>, tensors: readonly Tensor[]): Buffer {
  const entries = Object.entries(metadata)
  const head = [Buffer.from('GGUF'), uint32(VERSION), uint64(tensors.length), uint64(entries.length)]
  for (const [key, value] of entries) head.push(text(key), ...typed(value))
  const blocks: Buffer[] = []
  let offset = 0
  for (const { name, shape, data } of tensors) {
    if (shape.reduce((product, size) => product * size, 1) !== data.length)
      throw new Error(`${name} has ${data.length} values, which do not fill the shape ${shape.join('×')}`)
    head.push(text(name), uint32(shape.length), ...shape.map(uint64), uint32(FLOAT32_TENSOR), uint64(offset))
    const block = aligned(numbers('float32', data))
    blocks.push(block)
    offset += block.length
  }
  return Buffer.concat([aligned(Buffer.concat(head)), ...blocks])
}

function typed(entry: Value): Buffer[] {
  const { type, value } = entry
  const items = entry.type === 'string' ? [entry.value].flat().map(text) : [numbers(entry.type, [entry.value].flat())]
  return typeof value === 'object'
    ? [uint32(VALUE_TYPES.array), uint32(VALUE_TYPES[type]), uint64(value.length), ...items]
    : [uint32(VALUE_TYPES[type]), ...items]
}

function numbers(type: NumberType, values: readonly number[] | Float32Array): Buffer {
  const bytes = Buffer.alloc(values.length * 4)
  let offset = 0
  for (const value of values) offset = bytes[WRITERS[type]](value, offset)
  return bytes
}

function uint32(value: number): Buffer {
  return numbers('uint32', [value])
}

function uint64(value: number): Buffer {
  const bytes = Buffer.alloc(8)
  bytes.writeBigUInt64LE(BigInt(value))
  return bytes
}

function text(value: string): Buffer {
  return Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)])
}

function aligned(bytes: Buffer): Buffer {
  return Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT)
}
