import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { VERSION } from './snapshot.ts'

const at = (path) => new URL(`snapshots/${path}`, import.meta.url)

/** What users type or query, by the start of a file's name. Types and defaults are for a reader of the diff. */
const NAMES = {
  exports: /(?<=^ {2}(?:const|class|function|interface|type) )\w+/gm,
  flags: /--[\w-]+|(?<=\[)[A-Z][A-Z\d_]+(?=\])/g,
  routes: /\/[\w/-]+/g,
  events: /^ *[\w.[\]-]+/gm,
  metrics: /\w+(?=\{)/g,
  variables: /\w+/g,
}

function namesIn(release, file) {
  const [exported] = readFileSync(at(`${release}/${file}`), 'utf8').split('\nNot exported')
  return exported.match(NAMES[file.split('.')[0]])
}

const earlier = readdirSync(at(''))
  .filter((release) => release !== VERSION)
  .flatMap((release) => readdirSync(at(release)).map((file) => [release, file]))

test.each(earlier)('every name that %s has in %s is still there', (release, file) => {
  const now = new Set(namesIn(VERSION, file))
  expect(namesIn(release, file).filter((name) => !now.has(name))).toEqual([])
})
