import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseAllDocuments } from 'yaml'

export function recorded(path) {
  return JSON.parse(readFileSync(new URL(`../fixtures/cases/${path}`, import.meta.url), 'utf8'))
}

/** Other projects' real CRDs, when EBBTIDE_REFERENCE_DIR names a directory that has them. */
export function referenceCrds(...paths) {
  const directory = process.env.EBBTIDE_REFERENCE_DIR
  if (!directory) return undefined
  return paths.flatMap((path) => documentsIn(join(directory, 'crds', path)))
}

function documentsIn(file) {
  return parseAllDocuments(readFileSync(file, 'utf8').replace(QUOTED_DESCRIPTION, indented))
    .map((document) => {
      // The parser goes on after an error, and returns a schema with parts missing.
      if (document.errors.length > 0) throw new Error(`${file}: ${document.errors[0].message}`)
      return document.toJS({ maxAliasCount: -1 })
    })
    .filter(Boolean)
}

/** The VPA's file indents the further lines of these less than YAML allows. Indenting more changes no quoted text. */
const QUOTED_DESCRIPTION = /^ *description: '(?:[^']|'')*'/gm
const indented = (text) => text.replaceAll('\n', '\n  ')
