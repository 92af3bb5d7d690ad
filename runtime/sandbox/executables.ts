import { accessSync, constants, statSync } from 'node:fs'
import { resolve } from 'node:path'

/** The path of the first executable of this name. An empty entry does not mean the current directory. */
export function findIn(directories: readonly string[], name: string): string | undefined {
  return directories
    .filter(Boolean)
    .map((directory) => resolve(directory, name))
    .find(isExecutable)
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}
