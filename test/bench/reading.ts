import { execFileSync } from 'node:child_process'
import { createWriteStream, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { seeded } from '../../functions/autoscaler/tools/simulate/random.ts'

const WEEK_MS = 7 * 86_400_000
const START_MS = Date.UTC(2024, 0)

const FORMATS = {
  csv: {
    header: 'time,input_tokens,output_tokens\n',
    row: (ms, a, b) => `${new Date(START_MS + ms).toISOString()},${a},${b}\n`,
  },
  jsonl: {
    header: '',
    row: (ms, a, b) => `{"timestamp":${ms},"input_length":${a},"output_length":${b},"hash_ids":[1,2]}\n`,
  },
}

/** A log that is written as requests end has each arrival up to `lateMs` out of place. */
function* textOf({ header, row }, count, lateMs) {
  const random = seeded(1)
  let text = header
  for (let index = 0; index < count; index++) {
    const ms = Math.floor((index / count) * WEEK_MS + random() * lateMs)
    text += row(ms, Math.ceil(4000 * random()), Math.ceil(500 * random()))
    if (text.length < 65_536) continue
    yield text
    text = ''
  }
  yield text
}

const READER = `
  const { readTrace } = await import('./dist/functions/autoscaler/tools/simulate/trace/read.js')
  const startedAt = performance.now()
  const { load } = await readTrace(process.argv[1])
  const seconds = Math.round((performance.now() - startedAt) / 100) / 10
  console.log(JSON.stringify({ requests: load.at.length, seconds, peakMiB: Math.round(process.resourceUsage().maxRSS / 1024) }))`

/** Reading alone, each time in a process of its own, of a week of requests. */
export default async () => {
  const directory = mkdtempSync(join(tmpdir(), 'ebbbench-'))
  const results = {}
  try {
    for (const count of [2e6, 2e7]) {
      for (const [name, lateMs] of [
        ['csv', 0],
        ['csv', 30_000],
        ['jsonl.gz', 30_000],
      ]) {
        const [format, packed] = name.split('.')
        const file = join(directory, 'trace')
        const packing = packed ? [createGzip({ level: 1 })] : []
        await pipeline(textOf(FORMATS[format], count, lateMs), ...packing, createWriteStream(file))
        const printed = execFileSync(process.execPath, ['--input-type=module', '-e', READER, file], {
          encoding: 'utf8',
        })
        results[`${count / 1e6} million, ${name}, ${lateMs ? 'nearly sorted' : 'sorted'}`] = JSON.parse(printed)
      }
    }
    return results
  } finally {
    rmSync(directory, { recursive: true })
  }
}
