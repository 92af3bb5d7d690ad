import { isDeepStrictEqual } from 'node:util'
import type { InputOf, Kind, ObjectOf, StatusOf } from '../api/kind.ts'
import { type Content, kindsIn, type Versions } from '../api/versions.ts'
import { contentOf, convertContent, convertObject, stepsBetween } from '../server/conversion/convert.ts'
import { parseObject } from '../server/run/parse-object.ts'
import { messageOf } from '../util/errors.ts'
import { isJsonObject } from '../util/json.ts'
import { fieldOf } from '../util/rebase.ts'
import { samplesOf } from './samples.ts'

/** An object of one of the kinds, as `given` makes it. */
type Example = { readonly apiVersion: string }

export interface RoundTripOptions {
  /** Objects to try, in any of the versions, beside those that are made from the schemas. */
  readonly examples?: readonly Example[]
  /** Fields that not every version can hold, such as `spec.backup` or `spec.users[].role`. They travel in annotations. */
  readonly kept?: readonly string[]
  /** How many objects to make from each version's schemas. 100 by default, and always the same ones. */
  readonly count?: number
}

/** An object in another version, as the API server would get it from the set. */
export function convert<Kinds extends Kind, To extends Kinds>(
  declared: Versions<Kinds>,
  object: Example,
  to: To,
): InputOf<To> & Pick<ObjectOf<To>, 'apiVersion' | 'kind'> & { status?: StatusOf<To> } {
  return convertObject(declared, { ...object }, to.apiVersion) as never
}

/**
 * Takes objects of each version to every other and back. Throws, with the smallest such object, if a conversion throws,
 * makes an object that fails its schema, or does not bring back a field that is not listed in `kept`.
 */
export function checkRoundTrips(declared: Versions, options: RoundTripOptions = {}): void {
  const { examples = [], kept = [], count = 100 } = options
  const kinds = kindsIn(declared)
  const stranger = examples.find((each) => !kinds.some(({ apiVersion }) => apiVersion === each.apiVersion))
  if (stranger)
    throw new TypeError(`an example is of ${stranger.apiVersion}, which is no version of ${declared.hub.kind}`)
  for (const from of kinds) {
    const own = examples.filter(({ apiVersion }) => apiVersion === from.apiVersion).map(contentOf)
    const contents = [...own, ...samplesOf(from, count)]
    if (contents.length === 0) throw new Error(`no valid ${from.id} could be made from its schemas: give examples`)
    contents.sort((a, b) => JSON.stringify(a).length - JSON.stringify(b).length)
    for (const to of kinds.filter((each) => each !== from)) {
      for (const content of contents) {
        const problem = problemOf(declared, from, to, content, kept)
        if (problem)
          throw new Error(`${from.id} to ${to.apiVersion} and back: ${problem}\nFor ${JSON.stringify(content)}`)
      }
    }
  }
}

function problemOf(
  declared: Versions,
  from: Kind,
  to: Kind,
  start: Content,
  kept: readonly string[],
): string | undefined {
  const steps = stepsBetween(declared, from.apiVersion, to.apiVersion)
  let content = start
  for (const direction of [...steps.map(([there]) => there), ...steps.map(([, back]) => back).reverse()]) {
    try {
      content = convertContent(direction, content)
    } catch (error) {
      return `the conversion from ${direction.from.apiVersion} threw: ${messageOf(error)}`
    }
    const { problem } = parseObject(direction.to, content)
    if (problem) return `it makes an invalid ${direction.to.id}: ${problem}`
  }
  const isKept = (path: string): boolean =>
    kept.some((each) => `${path}.`.replaceAll('[', '.[').startsWith(`${each.replaceAll('[', '.[')}.`))
  // Parsed, so that a default which was spelled out on the way is no change.
  const [before, after] = [start, content].map((each) => {
    const parsed = parseObject(from, each)
    return contentOf(parsed.problem === undefined ? parsed.object : each)
  })
  const [change] = changesIn(before, after, '').filter(({ path }) => !isKept(path))
  const shown = (value: unknown): string => JSON.stringify(value) ?? 'nothing'
  return (
    change &&
    `${change.path} was ${shown(change.before)} and came back as ${shown(change.after)}. Convert it, or list it in kept`
  )
}

function changesIn(before: unknown, after: unknown, path: string): { path: string; before: unknown; after: unknown }[] {
  if (isDeepStrictEqual(before, after)) return []
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return before.flatMap((item, index) => changesIn(item, after[index], `${path}[]`))
  if (!isJsonObject(before) || !isJsonObject(after)) return [{ path, before, after }]
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((name) =>
    changesIn(fieldOf(before, name), fieldOf(after, name), path ? `${path}.${name}` : name),
  )
}
