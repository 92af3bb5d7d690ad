import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { scenario } from '../../functions/autoscaler/tools/simulate/scenarios.ts'

/** The whole command on a trace of a million requests: the daily scenario under three seeds, laid over each other. */
export default async () => {
  const rows = [1, 2, 3]
    .flatMap((seed) => scenario('daily', seed).requests)
    .slice(0, 1_000_000)
    .map(({ at, prompt, output }) => `${new Date(Date.UTC(2024, 0) + at * 1000).toISOString()},${prompt},${output}`)
  const directory = mkdtempSync(join(tmpdir(), 'ebbbench-'))
  try {
    const file = join(directory, 'trace.csv')
    writeFileSync(file, `time,prompt_tokens,generated_tokens\n${rows.join('\n')}\n`)
    const startedAt = performance.now()
    const args = ['dist/runtime/cli/main.js', 'autoscaler', 'simulate', '--trace', file, '--json']
    const { requests } = JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }))
    return { requests, seconds: Math.round((performance.now() - startedAt) / 1000) }
  } finally {
    rmSync(directory, { recursive: true })
  }
}
