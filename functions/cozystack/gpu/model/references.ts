import { z } from 'zod'
import { DEVICES_ANNOTATION } from '../names.ts'

const Reference = z.union([
  z.strictObject({ device: z.string().min(1) }),
  z.strictObject({ deviceTemplate: z.strictObject({ className: z.string().min(1), count: z.int32().min(1) }) }),
])
export type Reference = z.output<typeof Reference>

const FORMS = '{"device": NAME} or {"deviceTemplate": {"className": NAME, "count": 1 or more}}'

/** The devices that a VM or a VMI asks for, or what is wrong with its annotation. */
export function referencesIn(annotations: Readonly<Record<string, string>> | undefined): Reference[] | string {
  const fault = (what: string): string => `the annotation ${DEVICES_ANNOTATION} ${what}`
  const text = annotations?.[DEVICES_ANNOTATION]
  if (text === undefined) return fault('is missing')
  let json: unknown
  try {
    json = JSON.parse(text)
  } catch {
    return fault('is not JSON')
  }
  const { data, error } = z.array(Reference).min(1).safeParse(json)
  if (data) return data
  const index = error.issues[0]?.path[0]
  return fault(
    index === undefined
      ? 'must be a list with at least one entry'
      : `has an entry ${String(index)} that is not ${FORMS}`,
  )
}
