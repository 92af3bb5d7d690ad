import { z } from 'zod'
import type { Kind } from '../api/kind.ts'
import type { Content } from '../api/versions.ts'
import { digest } from '../util/digest.ts'
import { asJson, isJsonObject } from '../util/json.ts'
import { fieldOf } from '../util/rebase.ts'

/** Each string is one of these that its schema takes, so the list has what Kubernetes' fields commonly hold. */
const TEXTS = [
  ...['a', 'blog', 'two words', '', 'UPPER', 'my-name-1', '7', '1Gi', '500m', '1536Mi', '90s', '1h', '50%', '1.2.3'],
  ...['nginx:1.27', 'example.com', 'https://example.com/a', '/data', 'me@example.com', '10.0.0.1', '10.0.0.0/8'],
  ...['0 3 * * *', '2030-01-31T09:00:00Z', '2030-01-31', '0b3a5a0e-8f0c-4c57-9d1e-6a1f4b2c7d90', 'a'.repeat(40)],
]
const NUMBERS = [0, 1, 2, 3, 10, 80, 1000, 8080, -1, 0.5]
const TRIES = 20
const DEEPEST = 12

/** Up to `count` specs and statuses that pass a kind's schemas. The same kind always gives the same ones. */
export function samplesOf({ id, definition }: Kind, count: number): Content[] {
  let draws = 0
  const pick = <T>(items: readonly T[]): T | undefined =>
    items[Number.parseInt(digest(`${id} ${draws++}`, 8), 16) % items.length]

  /** `undefined` for a field that is left out, or for which nothing fitting was found. */
  const fitting = (schema: z.core.$ZodType, depth: number): unknown => {
    if (depth > DEEPEST) return undefined
    const { type } = schema._zod.def
    if (type === 'string' || type === 'number') {
      const { minimum, maximum } = schema._zod.bag
      const candidates =
        type === 'string' ? TEXTS : [...NUMBERS, ...[minimum, maximum].filter((n) => Math.abs(Number(n)) < 1e9)]
      return pick<unknown>(candidates.filter((each) => z.safeParse(schema, each).success))
    }
    // Only a refinement can refuse what fitting parts make.
    const tries = schema._zod.def.checks?.length || type === 'pipe' ? TRIES : 1
    for (let attempt = 0; attempt < tries; attempt++) {
      const value = asJson(candidate(schema, depth))
      if (z.safeParse(schema, value).success) return value
    }
    return undefined
  }
  const candidate = (schema: z.core.$ZodType, depth: number): unknown => {
    const { def } = (schema as z.core.$ZodTypes)._zod
    const some = <T>(make: (index: number) => T): T[] =>
      Array.from({ length: pick([0, 1, 2, 3]) ?? 0 }, (_, index) => make(index))
    if ('innerType' in def)
      return schema._zod.optin !== undefined && pick([true, false, false]) ? undefined : fitting(def.innerType, depth)
    switch (def.type) {
      case 'object':
        return Object.fromEntries(Object.entries(def.shape).map(([name, field]) => [name, fitting(field, depth + 1)]))
      case 'array':
        return some(() => fitting(def.element, depth + 1)).filter((item) => item !== undefined)
      case 'record':
        return Object.fromEntries(some(() => [fitting(def.keyType, depth), fitting(def.valueType, depth + 1)]))
      case 'union':
        return fitting(pick(def.options) ?? z.never(), depth)
      case 'intersection':
        return { ...(fitting(def.left, depth) as object), ...(fitting(def.right, depth) as object) }
      case 'pipe':
        return fitting(def.in._zod.def.type === 'transform' ? def.out : def.in, depth)
      case 'lazy':
        return fitting(def.getter(), depth + 1)
      case 'enum':
        return pick(Object.values(def.entries))
      case 'literal':
        return pick(def.values)
      case 'boolean':
        return pick([true, false])
      default:
        return pick<unknown>(['a', 1, { any: 'thing' }])
    }
  }
  const { spec, status } = definition ?? {}
  const all = Array.from({ length: count }, () =>
    asJson({ spec: spec && fitting(spec, 0), status: status && pick([true, false]) ? fitting(status, 0) : undefined }),
  )
  return all.filter((each): each is Content => isJsonObject(each) && (!spec || fieldOf(each, 'spec') !== undefined))
}
