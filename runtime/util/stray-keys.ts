import { distance } from 'fastest-levenshtein'
import { truncate } from './errors.ts'
import { isJsonObject, type JsonObject } from './json.ts'

/** A key of a config document that is no setting where it stands. */
export interface StrayKey {
  /** With dots between the levels. */
  readonly path: string
  /** A wrong indent would explain it. Ignoring it would silently drop a setting, so refuse the document. */
  readonly isMisplaced: boolean
  /** Names the key, and what was probably meant. */
  readonly message: string
}

interface Setting {
  readonly name: string
  readonly path: string
}

const MOST_NAMED = 50

/**
 * Finds the keys of a document that `known` lacks.
 *
 * @param known An example with every key. An empty map takes any key, and a list's first item stands for all.
 * @param anyCaseFrom The level from which case does not matter, where 0 is the top.
 */
export function strayKeys(document: JsonObject, known: JsonObject, anyCaseFrom = Number.POSITIVE_INFINITY): StrayKey[] {
  const found: StrayKey[] = []
  const walk = (given: unknown, example: unknown, at: readonly string[], above: readonly Setting[]): void => {
    if (Array.isArray(given) && Array.isArray(example)) {
      for (const [index, item] of given.entries()) walk(item, example[0], [...at, String(index)], above)
    }
    if (!isJsonObject(given) || !isJsonObject(example) || Object.keys(example).length === 0) return
    const fold = (name: string): string => (at.length >= anyCaseFrom ? name.toLowerCase() : name)
    const here = settingsIn(example, at)
    let emptySection: string | undefined
    for (const [key, value] of Object.entries(given)) {
      const setting = here.find(({ name }) => fold(name) === fold(key))
      if (setting) {
        walk(value, example[setting.name], [...at, setting.name], [...here, ...above])
        emptySection = value === null && isJsonObject(example[setting.name]) ? setting.path : undefined
      } else if (found.length < MOST_NAMED) {
        const elsewhere = [...settingsBelow(example, at), ...above]
        found.push(explain(truncate(key, 100), at, { here, elsewhere, emptySection }))
      }
    }
  }
  walk(document, known, [], [])
  return found
}

function settingsIn(example: JsonObject, at: readonly string[]): Setting[] {
  return Object.keys(example).map((name) => ({ name, path: [...at, name].join('.') }))
}

function settingsBelow(example: JsonObject, at: readonly string[]): Setting[] {
  return Object.entries(example).flatMap(([name, value]) => {
    const section: unknown = Array.isArray(value) ? value[0] : value
    return isJsonObject(section)
      ? [...settingsIn(section, [...at, name]), ...settingsBelow(section, [...at, name])]
      : []
  })
}

interface Surroundings {
  readonly here: readonly Setting[]
  readonly elsewhere: readonly Setting[]
  /** The section just before the key, if it has nothing in it. */
  readonly emptySection: string | undefined
}

function explain(key: string, at: readonly string[], { here, elsewhere, emptySection }: Surroundings): StrayKey {
  const path = [...at, key].join('.')
  const edits = ({ name }: Setting): number => distance(name.toLowerCase(), key.toLowerCase())
  const [nearest] = here.filter((each) => edits(each) <= key.length / 4).sort((a, b) => edits(a) - edits(b))
  const namesake = elsewhere.find((each) => edits(each) === 0)
  const meant = emptySection && !nearest ? `${emptySection}.${key}` : namesake?.path
  return meant
    ? { path, isMisplaced: true, message: `${path} is no setting here: check its indent, if you meant ${meant}` }
    : { path, isMisplaced: false, message: `${path} is no setting${nearest ? `: did you mean ${nearest.path}?` : ''}` }
}
