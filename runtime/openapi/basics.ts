import { z } from 'zod'

/*
 * Every schema here and in `embedded.ts` is built inside a call that is marked as pure, so that a bundle holds, and
 * builds at start-up, only those that its set uses.
 */

/** An object schema that is known by its interface. Its inferred type would be too long for a declaration file. */
export type SchemaOf<T> = z.ZodObject<{
  [Field in keyof T]-?: undefined extends T[Field]
    ? z.ZodOptional<z.ZodType<NonNullable<T[Field]>, NonNullable<T[Field]>>>
    : z.ZodType<T[Field], T[Field]>
}>

export function schemaOf<T>(build: () => z.ZodType<T>): SchemaOf<T> {
  return build() as unknown as SchemaOf<T>
}

const QUANTITY = /^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$/

/** An amount such as `500m`, `1.5Gi` or `2`. A function always gets it as text, as a built-in kind has it. */
export const quantity: z.ZodType<string, string | number> = /* @__PURE__ */ (() =>
  z
    .union([
      // The API server takes integers up to 64 bits, beyond what `z.int()` does.
      z.number().refine(Number.isInteger, 'write a fraction as text, such as "0.5"').meta({ type: 'integer' }),
      z.string().regex(QUANTITY, 'expected a quantity such as 500m or 1.5Gi'),
    ])
    .transform(String))()

/** A number or a name, as for a port, or a number or a percentage. */
export const intOrString: z.ZodType<number | string, number | string> = /* @__PURE__ */ (() =>
  z.union([z.int32(), z.string()]))()

/** The part of an object's metadata that a template may set. */
export const templateMetadata = /* @__PURE__ */ (() =>
  z.object({
    name: z.string().optional(),
    namespace: z.string().optional(),
    labels: z.record(z.string(), z.string()).optional(),
    annotations: z.record(z.string(), z.string()).optional(),
    finalizers: z.array(z.string()).optional(),
  }))()
