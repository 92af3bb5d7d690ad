import { byteOrder, messageOf, parseYaml } from 'ebbtide'
import { z } from 'zod'
import { modelKey } from '../model/variant.ts'

/** One ConfigMap, parsed. */
export interface ParsedMap<Values> {
  readonly hasValidEntry: boolean
  /** The `default` entry over the built-in values. */
  readonly base: Values
  /** The other entries, each merged over `base`. */
  readonly overrides: ReadonlyMap<string, Values>
  /** The entries in force: `default` by that name, the others as in `overrides`. */
  readonly entries: ReadonlyMap<string, { readonly key: string; readonly given: object }>
  readonly problems: readonly Problem[]
}

export type MapData = Readonly<Record<string, string>> | undefined

export interface Problem {
  /** The key in the ConfigMap. */
  readonly key: string
  readonly message: string
}

/** A field that may be left out or left empty. */
function field<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return z
    .preprocess(
      (value) => (value === '' || value === '~' || value === 'null' || value === null ? undefined : value),
      schema.optional(),
    )
    .optional()
}

const number = z
  .string('expected a number')
  .trim()
  .regex(/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i, 'expected a number')
  .transform(Number)
  .pipe(z.number('expected a finite number'))

/** Every scalar is read as text first, so that a quoted number is a number and a model named `1.10` keeps its name. */
export const fields = {
  text: field(z.string('expected text')),
  number: field(number),
  /** 0 means the same as leaving it out. */
  numberOrUnset: field(number.transform((value) => value || undefined)),
  boolean: field(z.stringbool({ error: 'expected true or false' })),
  of: field,
}

/** Parses each value of a ConfigMap as a YAML document, in key order. One that does not parse is reported and left out. */
export function parseEntries<Shape extends z.ZodRawShape>(
  data: MapData,
  schema: z.ZodObject<Shape>,
  problems: Problem[],
): [key: string, entry: z.output<z.ZodObject<Shape>>][] {
  return Object.entries(data ?? {})
    .sort(([a], [b]) => byteOrder(a, b))
    .flatMap(([key, text]): [string, z.output<z.ZodObject<Shape>>][] => {
      try {
        // No value here is free text, so a no-break space is a space wherever it stands.
        const document = parseYaml(text.replaceAll('\u00A0', ' '), { scalarsAsText: true }) || {}
        if (typeof document !== 'object' || Array.isArray(document)) throw new Error('expected lines of field: value')
        for (const message of unknownFields(document, schema)) problems.push({ key, message })
        const parsed = schema.safeParse(document)
        if (parsed.success) return [[key, parsed.data]]
        throw new Error(parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '))
      } catch (error) {
        problems.push(dropped(key, messageOf(error)))
        return []
      }
    })
}

export function unknownFields(given: object, { shape }: z.ZodObject): string[] {
  return Object.keys(given)
    .filter((name) => !Object.hasOwn(shape, name))
    .map((name) => `the field ${name} is unknown and ignored; known fields are ${Object.keys(shape).join(', ')}`)
}

export function dropped(key: string, why: string): Problem {
  return { key, message: `the entry is ignored: ${why}` }
}

/** `base`, with the fields that `entry` sets. */
export function overlay<T extends object>(base: T, entry: { readonly [Field in keyof T]?: T[Field] | undefined }): T {
  const given = Object.entries(entry).filter(([name, value]) => value !== undefined && name in base)
  return { ...base, ...Object.fromEntries(given) }
}

interface Addressed {
  readonly model_id?: string | undefined
  readonly namespace?: string | undefined
}

/** How the entries of one kind of ConfigMap combine. */
export interface Layering<Entry, Values> {
  readonly builtIn: Values
  /** Overrides name a model in every namespace, and not in one. */
  readonly ignoresNamespace?: boolean
  /** The entry over `under`, or why that is not valid. `warn` reports a fault that leaves the entry in force. */
  merge(under: Values, entry: Entry, at: { readonly isDefault: boolean; warn(message: string): void }): Values | string
}

/** Lays `default` over the built-in values, and every other entry over that. For one model, the first key wins. */
export function parseMap<Shape extends z.ZodRawShape, Values extends object>(
  data: MapData,
  schema: z.ZodObject<Shape> & z.ZodType<Addressed>,
  { builtIn, ignoresNamespace, merge }: Layering<z.output<z.ZodObject<Shape>>, Values>,
): ParsedMap<Values> {
  const problems: Problem[] = []
  const entries = parseEntries<Shape>(data, schema, problems)
  const lay = (under: Values, [key, entry]: (typeof entries)[number]): Values | undefined => {
    const warn = (message: string): void => void problems.push({ key, message })
    const merged = merge(under, entry, { isDefault: key === 'default', warn })
    if (typeof merged !== 'string') return merged
    problems.push(dropped(key, merged))
    return undefined
  }
  const defaultEntry = entries.find(([key]) => key === 'default')
  const base = defaultEntry && lay(builtIn, defaultEntry)
  const overrides = new Map<string, Values>()
  const inForce = new Map<string, { key: string; given: object }>()
  if (base) inForce.set('default', { key: 'default', given: defaultEntry[1] })
  for (const [key, entry] of entries) {
    if (key === 'default') continue
    const { model_id: modelID, namespace }: Addressed = entry
    const model = ignoresNamespace ? modelID : modelID && namespace && modelKey({ namespace, modelID })
    const needed = ignoresNamespace ? 'model_id' : 'both model_id and namespace'
    if (!model) problems.push(dropped(key, `an entry other than default needs ${needed}`))
    else if (overrides.has(model)) problems.push(dropped(key, 'an earlier key is for the same model'))
    else {
      const merged = lay(base ?? builtIn, [key, entry])
      if (!merged) continue
      overrides.set(model, merged)
      inForce.set(model, { key, given: entry })
    }
  }
  return {
    hasValidEntry: base !== undefined || overrides.size > 0,
    base: base ?? builtIn,
    overrides,
    entries: inForce,
    problems,
  }
}

/** A namespace's own map replaces the global one whole, provided that it has a valid entry. */
export function lookUp<Values>(
  key: string,
  local: ParsedMap<Values> | undefined,
  global: ParsedMap<Values> | undefined,
): Values | undefined {
  const map = local?.hasValidEntry ? local : global?.hasValidEntry ? global : undefined
  return map && (map.overrides.get(key) ?? map.base)
}
