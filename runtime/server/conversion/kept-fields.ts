import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { digest } from '../../util/digest.ts'
import { parseExactly, stringifyExactly } from '../../util/exact-integers.ts'
import { isJsonObject, type JsonObject } from '../../util/json.ts'
import { fieldOf, rebase } from '../../util/rebase.ts'
import { KEPT_PREFIX } from '../run/own-annotations.ts'

/*
 * What one version of a kind cannot say travels in annotations, while an object is in that version. Each field has an
 * annotation of its own: server-side apply converts an object to learn which fields a removal takes away, and would
 * bring back a field that shared an annotation with one that stays.
 */

const KeptField = z.object({
  version: z.literal(1),
  path: z.tuple([z.enum(['spec', 'status'])], z.string()).refine((path) => path.length < 100),
  /** The field as it was. */
  value: z.unknown().optional(),
  /** What converting back made of it. */
  converted: z.unknown().optional(),
  /** How many of the objects around it came back. If one of those is removed, so is the field. */
  depth: z.int().min(0),
})
type KeptField = Omit<z.output<typeof KeptField>, 'path'> & { readonly path: readonly string[] }

export type Annotations = Readonly<Record<string, string>>

const prefixOf = (version: string): string => `${KEPT_PREFIX}${version.slice(0, 40)}.`

/** Annotations for what `original`, of this version, has and `returned` does not. */
export function keepLost(version: string, original: object, returned: object): Annotations {
  const entries = lostFields(original, returned, [], 0).map((field) => [
    `${prefixOf(version)}${digest(JSON.stringify(field.path), 12)}`,
    stringifyExactly(field),
  ])
  return Object.fromEntries(entries)
}

function lostFields(value: unknown, converted: unknown, path: readonly string[], depth: number): KeptField[] {
  if (isDeepStrictEqual(value, converted)) return []
  const hasParts =
    isJsonObject(value) && (converted === undefined ? Object.keys(value).length > 0 : isJsonObject(converted))
  if (!hasParts) return [{ version: 1, path, value, converted, depth }]
  return [...new Set([...Object.keys(value), ...Object.keys(converted ?? {})])].flatMap((name) =>
    lostFields(fieldOf(value, name), fieldOf(converted, name), [...path, name], converted ? path.length : depth),
  )
}

export function withoutKept(version: string, annotations: Annotations): Annotations {
  return Object.fromEntries(Object.entries(annotations).filter(([name]) => !name.startsWith(prefixOf(version))))
}

/** Puts back what was kept of this version. A field that was edited in the other version has the edited value. */
export function restoreKept(version: string, annotations: Annotations, content: object): object {
  const fields = Object.entries(annotations).flatMap(([name, text]) =>
    name.startsWith(prefixOf(version)) ? read(text) : [],
  )
  // One copy, changed in place, so that many fields take no more than linear time.
  const restored = fields.length > 0 ? (structuredClone(content) as JsonObject) : content
  for (const { path, value, converted, depth } of fields) {
    if (!isJsonObject(path.slice(0, depth).reduce<unknown>(fieldOf, restored))) continue
    const next = rebase(value, converted, path.reduce<unknown>(fieldOf, restored))
    setField(restored, path, next)
  }
  return restored
}

/** Whoever may write the object can write these, so one that cannot be read is dropped. */
function read(text: string): KeptField[] {
  try {
    return [KeptField.parse(parseExactly(text))]
  } catch {
    return []
  }
}

function setField(object: unknown, [name = '', ...rest]: readonly string[], value: unknown): void {
  if (!isJsonObject(object)) return
  // Not an assignment, as a map's key can be `__proto__`.
  const set = (to: unknown): unknown =>
    Object.defineProperty(object, name, { value: to, enumerable: true, writable: true, configurable: true })
  if (rest.length > 0) {
    if (value !== undefined && !Object.hasOwn(object, name)) set({})
    setField(fieldOf(object, name), rest, value)
  } else if (value === undefined) delete object[name]
  else set(value)
}
