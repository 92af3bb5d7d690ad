import { findCondaProgram } from '../sandbox/programs.ts'

export interface FindProgramOptions {
  /** The conda-forge packages that bring it, each as `NAME=VERSION` or `NAME=VERSION=BUILD`. */
  readonly packages: readonly string[]
  /** Hears how an install is going. By default that is shown on stderr. */
  readonly onProgress?: (message: string) => void
}

/** The path of a program on `PATH`, or else in the sandbox's cache, where it is installed on first use. */
export function findProgram(
  name: string,
  { packages, onProgress = console.error }: FindProgramOptions,
): Promise<string> {
  return findCondaProgram(name, packages, { env: process.env, progress: onProgress })
}
