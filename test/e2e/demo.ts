import { readdir } from 'node:fs/promises'
import { BIN, startProgram, temporaryDirectory } from '../support/cli.ts'
import { processesUsing } from '../support/processes.ts'

/** Starts `ebbtide demo --json` with a temporary directory of its own, by which its processes and files are known. */
export async function startDemo(flags, env = {}) {
  const TMPDIR = await temporaryDirectory()
  const demo = startProgram(process.execPath, [BIN, 'demo', '--json', ...flags], {
    env: { ...process.env, ...env, TMPDIR },
  })
  const lines = () =>
    demo.seen.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
  const processes = () => processesUsing(TMPDIR)
  return {
    ...demo,
    lines,
    processes,
    /** Also true once it has ended, so that a wait does not outlast it. */
    hasSaid: (type) => demo.child.exitCode !== null || lines().some((line) => line.type === type),
    remains: async () => [...(await processes()), ...(await readdir(TMPDIR))],
  }
}
