import type { z } from 'zod'

/** Anyone can edit an annotation, so one that cannot be read counts as absent. */
export function parseAnnotation<T>(schema: z.ZodType<T>, text: string | undefined): T | undefined {
  try {
    return schema.parse(JSON.parse(text ?? ''))
  } catch {
    return undefined
  }
}
