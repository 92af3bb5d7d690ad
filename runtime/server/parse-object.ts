import { z } from 'zod'
import type { Kind, ResourceDefinition } from '../author/kind.ts'
import { describeIssues } from '../support/errors.ts'

const schemas = new WeakMap<ResourceDefinition, z.ZodType<object>>()

export type Parsed<T> = { readonly object: T; readonly problem?: undefined } | { readonly problem: string }

/** Checks a custom resource against its schemas and fills in defaults. Other kinds pass as they are. */
export function parseObject<T extends object>({ definition }: Kind, raw: T): Parsed<T> {
  if (!definition) return { object: raw }
  let schema = schemas.get(definition)
  if (!schema) {
    schema = z.object({ spec: definition.spec, ...(definition.status ? { status: definition.status.optional() } : {}) })
    schemas.set(definition, schema)
  }
  // A spec whose fields are all optional may be left out altogether.
  const parsed = schema.safeParse({ spec: {}, ...raw })
  return parsed.success ? { object: { ...raw, ...parsed.data } } : { problem: describeIssues(parsed.error) }
}
