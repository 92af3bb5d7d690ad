import { z } from 'zod'

/** A boolean as Kubernetes reads it, by YAML 1.1, which has more words for each. */
export const yamlBoolean: z.ZodType<boolean> = z.union(
  [z.boolean(), z.stringbool({ truthy: ['true', 'yes', 'y', 'on'], falsy: ['false', 'no', 'n', 'off'] })],
  'expected true or false',
)
