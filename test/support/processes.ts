import { execFile } from 'node:child_process'
import { promisify } from 'node:util'

/** The command lines that mention this directory. */
export async function processesUsing(directory) {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-ww', '-o', 'args='])
  return stdout.split('\n').filter((line) => line.includes(directory))
}
