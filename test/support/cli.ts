import { spawn } from 'node:child_process'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const BIN = join(ROOT, 'dist/runtime/cli/main.js')

/** Starts a program that ends with the test at the latest. `done` gives its exit code and all that it printed. */
export function startProgram(command, args, options = {}) {
  const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options })
  const seen = { stdout: '', stderr: '' }
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      seen[stream] += text
    })
  }
  const done = new Promise((resolve, reject) => {
    child.once('error', reject).once('close', (code, signal) => resolve({ code: code ?? signal, ...seen }))
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  return { child, seen, done }
}

/** Runs the built command. It sees none of this machine's settings, and so no real cluster. */
export function ebbtide(args, env = {}, cwd = ROOT) {
  return startProgram(process.execPath, [BIN, ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: '/nonexistent', ...env },
  }).done
}

export async function temporaryDirectory() {
  const directory = await mkdtemp(join(tmpdir(), 'ebbtest-'))
  onTestFinished(() => rm(directory, { recursive: true, force: true }))
  return directory
}
