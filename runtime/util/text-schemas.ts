import { z } from 'zod'

/** Schemas for settings, which arrive as text. Each error says which form is accepted. */
export const text = {
  /** Any text. Empty text, or none, is `undefined`. */
  optional: z
    .string()
    .optional()
    .transform((value) => value || undefined),
  boolean: z.stringbool({
    truthy: ['true', 't', '1', 'yes'],
    falsy: ['false', 'f', '0', 'no'],
    error: 'expected true or false',
  }),
  integer: z
    .string()
    .regex(/^[+-]?\d{1,15}$/, 'expected a whole number')
    .transform(Number),
  httpUrl: z
    .string()
    .refine(
      (value) => /^https?:\/\//i.test(value) && URL.canParse(value),
      'expected a URL that starts with https:// or http://',
    )
    .transform((value) => new URL(value)),
} as const
