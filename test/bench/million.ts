import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { requestAt } from '../../functions/autoscaler/tools/simulate/load.ts'
import { scenario } from '../../functions/autoscaler/tools/simulate/scenarios.ts'

/** The whole command on a trace of a million requests: the daily scenario under three seeds, laid over each other. */
export default async () => {
  const rows = [1, 2, 3]
    .map((seed) => scenario('daily', seed).load)
    .flatMap((load) => Array.from(load.at, (_, index) => requestAt(load, index)))
    .slice(0, 1_000_000)
    .map(({ at, prompt, output }) => `${new Date(Date.UTC(2024, 0) + at * 1000).toISOString()},${prompt},${output}`)
  const directory = mkdtempSync(join(tmpdir(), 'ebbbench-'))
  try {
    const file = join(directory, 'trace.csv')
    writeFileSync(file, `time,prompt_tokens,generated_tokens\n${rows.join('\n')}\n`)
    const secondsWith = (...flags) => {
      const startedAt = performance.now()
      const args = ['dist/runtime/cli/main.js', 'autoscaler', 'simulate', '--trace', file, ...flags]
      execFileSync(process.execPath, args, { stdio: 'ignore' })
      return Math.round((performance.now() - startedAt) / 1000)
    }
    return { requests: rows.length, seconds: secondsWith(), secondsWithCurves: secondsWith('--curves') }
  } finally {
    rmSync(directory, { recursive: true })
  }
}
