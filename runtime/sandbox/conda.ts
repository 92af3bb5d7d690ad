import { execFile } from 'node:child_process'
import { rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { isExecutable } from './executables.ts'
import type { Workspace } from './workspace.ts'

/** Packages of conda-forge that are installed together. */
export interface CondaEnvironment {
  /** As conda takes them: `NAME=VERSION`, or `NAME=VERSION=BUILD`. */
  readonly packages: readonly string[]
  /** What they put in `bin`. */
  readonly programs: readonly string[]
}

export interface CondaOptions {
  /** The path of micromamba, mamba or conda. */
  readonly tool: string
  /** Empty, and on the prefix's file system. */
  readonly scratch: Workspace
  readonly env: NodeJS.ProcessEnv
  readonly progress: (message: string) => void
}

const PROGRESS_MS = 3000

/** Builds the environment aside and then renames it, so an install that is killed or races another leaves no half. */
export async function installWithConda(
  { packages, programs }: CondaEnvironment,
  prefix: string,
  { tool, scratch, env, progress }: CondaOptions,
): Promise<void> {
  const building = join(scratch.directory, 'prefix')
  const args = ['create', '--yes', '--quiet', '--prefix', building, '--override-channels', '--channel', 'conda-forge']
  // Downloads go aside too. A killed install then cannot damage the user's own package cache, and the size of one
  // directory shows the progress of any of the three tools.
  const variables = { ...env, CONDA_PKGS_DIRS: join(scratch.directory, 'packages') }
  const installer = scratch.spawn('conda', tool, [...args, ...packages], variables)
  const startedAt = performance.now()
  const reporter = setInterval(async () => {
    const megabytes = await megabytesIn(scratch.directory)
    const seconds = Math.round((performance.now() - startedAt) / 1000)
    if (installer.isRunning) progress(`Still installing: ${megabytes} MB on disk after ${seconds}s`)
  }, PROGRESS_MS)
  const code = await installer.exited.finally(() => clearInterval(reporter))
  if (code !== 0) throw new Error(`it exited with ${code}: ${installer.tail(5)}`)
  const isWhole = (): boolean => programs.every((name) => isExecutable(join(prefix, 'bin', name)))
  if (isWhole()) return
  await rm(prefix, { recursive: true, force: true })
  await rename(building, prefix).catch((error: unknown) => (isWhole() ? undefined : Promise.reject(error)))
}

function megabytesIn(directory: string): Promise<number> {
  return new Promise((resolve) => {
    // du fails when a file vanishes under it, and still prints the total.
    execFile('du', ['-sm', directory], (_error, total) => resolve(Number.parseInt(total, 10) || 0))
  })
}
