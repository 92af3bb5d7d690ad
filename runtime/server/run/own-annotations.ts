import { PARENT_ANNOTATION } from '../../protocol/names.ts'
import { isJsonObject } from '../../util/json.ts'

/** Starts the annotation in which a parent lists its children in other namespaces. */
export const RECORD_PREFIX = 'children.ebbtide.dev/'
/** Names the parent of a child that outlives it, in the format of the parent annotation. */
export const OUTLIVES_ANNOTATION = 'ebbtide.dev/outlives'

/** Starts each annotation that holds a field of another version of the object's kind. */
export const KEPT_PREFIX = 'conversion.ebbtide.dev/'

export function isOwnAnnotation(name: string): boolean {
  const isPrefixed = name.startsWith(RECORD_PREFIX) || name.startsWith(KEPT_PREFIX)
  return name === PARENT_ANNOTATION || name === OUTLIVES_ANNOTATION || isPrefixed
}

/**
 * A function's write, less the runtime's annotations. Each is about the one object that it is on, so a function that
 * copies or replaces annotations must neither spread nor remove them.
 */
export function withoutOwnAnnotations<T extends { readonly metadata?: unknown }>(write: T): T {
  const { metadata } = write
  if (!isJsonObject(metadata) || !isJsonObject(metadata.annotations)) return write
  const annotations = Object.entries(metadata.annotations).filter(([name]) => !isOwnAnnotation(name))
  return { ...write, metadata: { ...metadata, annotations: Object.fromEntries(annotations) } }
}
