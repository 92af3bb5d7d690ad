import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseAllDocuments } from 'yaml'

export function recorded(path) {
  return JSON.parse(readFileSync(new URL(`../cases/${path}`, import.meta.url), 'utf8'))
}

/** Other projects' real CRDs, when EBBTIDE_REFERENCE_DIR names a directory that has them. */
export function referenceCrds(...paths) {
  const directory = process.env.EBBTIDE_REFERENCE_DIR
  if (!directory) return undefined
  return paths.flatMap((path) =>
    parseAllDocuments(readFileSync(join(directory, 'crds', path), 'utf8'))
      .map((document) => document.toJS({ maxAliasCount: -1 }))
      .filter(Boolean),
  )
}
