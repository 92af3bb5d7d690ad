import { byteOrder, messageOf, parseYaml } from 'ebbtide'
import { z } from 'zod'

export interface Problem {
  /** The key in the ConfigMap. */
  readonly key: string
  readonly message: string
}

/** A field that may be left out or left empty. */
function field<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return z.preprocess(
    (value) => (value === '' || value === '~' || value === 'null' || value === null ? undefined : value),
    schema.optional(),
  )
}

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i

/** Every scalar is read as text first, so that a quoted number is a number and a model named `1.10` keeps its name. */
export const fields = {
  text: field(z.string('expected text')),
  number: field(
    z
      .string('expected a number')
      .trim()
      .regex(NUMBER, 'expected a number')
      .transform(Number)
      .pipe(z.number('expected a finite number')),
  ),
  boolean: field(z.stringbool({ error: 'expected true or false' })),
  of: field,
}

/** Parses each value of a ConfigMap as a YAML document, in key order. One that does not parse is reported and left out. */
export function parseEntries<Shape extends z.ZodRawShape>(
  data: Readonly<Record<string, string>> | undefined,
  schema: z.ZodObject<Shape>,
  problems: Problem[],
): [key: string, entry: z.output<z.ZodObject<Shape>>][] {
  return Object.entries(data ?? {})
    .sort(([a], [b]) => byteOrder(a, b))
    .flatMap(([key, text]): [string, z.output<z.ZodObject<Shape>>][] => {
      try {
        const document = parseYaml(text, { scalarsAsText: true }) || {}
        if (typeof document !== 'object' || Array.isArray(document)) throw new Error('expected lines of field: value')
        for (const unknown of Object.keys(document).filter((name) => !Object.hasOwn(schema.shape, name))) {
          problems.push({
            key,
            message: `the field ${unknown} is unknown and ignored; known fields are ${Object.keys(schema.shape).join(', ')}`,
          })
        }
        const parsed = schema.safeParse(document)
        if (parsed.success) return [[key, parsed.data]]
        throw new Error(parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '))
      } catch (error) {
        problems.push(dropped(key, messageOf(error)))
        return []
      }
    })
}

export function dropped(key: string, why: string): Problem {
  return { key, message: `the entry is ignored: ${why}` }
}

/** `base`, with the fields that `entry` sets. */
export function overlay<T extends object>(base: T, entry: { readonly [Field in keyof T]?: T[Field] | undefined }): T {
  const given = Object.entries(entry).filter(([name, value]) => value !== undefined && name in base)
  return { ...base, ...Object.fromEntries(given) }
}
