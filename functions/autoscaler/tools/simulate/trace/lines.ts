import { createReadStream } from 'node:fs'
import { pipeline, Readable } from 'node:stream'
import { createGunzip } from 'node:zlib'
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js'

/** Room for a prompt's text. A file with no line ends must not be held whole. */
export const LONGEST_RECORD = 16_000_000

const CHUNK_BYTES = 64 * 1024

type Chunks = AsyncIterable<Buffer>

/** The first bytes, and then all of them again. It reads only once, so the file may be a pipe. */
async function peek(source: Chunks): Promise<[head: Buffer, all: Chunks]> {
  const chunks = source[Symbol.asyncIterator]()
  let head = Buffer.alloc(0)
  while (head.length < 4) {
    const { done, value } = await chunks.next()
    if (done) break
    head = Buffer.concat([head, value])
  }
  async function* all(): Chunks {
    try {
      yield head
      yield* { [Symbol.asyncIterator]: () => chunks }
    } finally {
      await chunks.return?.()
    }
  }
  return [head, all()]
}

async function* gunzip(packed: Chunks): Chunks {
  try {
    // A failure reaches the loop that reads the stream.
    yield* pipeline(Readable.from(packed), createGunzip({ chunkSize: CHUNK_BYTES }), () => {})
  } catch (cause) {
    throw new Error('its gzip data is damaged or cut short', { cause })
  }
}

/** A file's lines, some hundreds at a time, as awaiting each would take longer than reading it. */
export async function* linesOf(file: string): AsyncGenerator<string[]> {
  const stored = await peek(createReadStream(file, { highWaterMark: CHUNK_BYTES }))
  const [head, chunks] = stored[0][0] === 0x1f && stored[0][1] === 0x8b ? await peek(gunzip(stored[1])) : stored
  const decoder = new TextDecoder(getBOMEncoding(head) ?? 'utf-8')
  let [unfinished, returns, count] = ['', '', 0]
  for await (const chunk of chunks) {
    // DOS tools end a file with Ctrl-Z.
    const text = returns + decoder.decode(chunk, { stream: true }).replaceAll('\x1a', '')
    if (count === 0 && text.slice(0, 2).includes('\0'))
      throw new Error('line 1: it holds NUL bytes, as UTF-16 with no byte-order mark does: save it as UTF-8')
    // The line feed of a carriage return may be in the next chunk.
    let end = text.length
    while (text[end - 1] === '\r') end--
    returns = end < text.length ? '\r' : ''
    const lines = text.slice(0, end).split(text.includes('\r') ? /\r+\n?|\n/ : '\n')
    lines[0] = unfinished + lines[0]
    unfinished = lines.pop() ?? ''
    count += lines.length
    if (unfinished.length > LONGEST_RECORD)
      throw new Error(`line ${count + 1}: it has more than ${LONGEST_RECORD} characters: give one request a line`)
    yield lines
  }
  yield [unfinished + decoder.decode()]
}
