import { PARENT_ANNOTATION, PARENT_LABEL } from '../../protocol/names.ts'
import { isJsonObject } from '../../util/json.ts'

/** Starts the annotation in which a parent records the kinds of its children in other namespaces. */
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
 * A function's write, less the runtime's annotations and the label that goes with one of them. Each is about the one
 * object that it is on, so a function that copies or replaces metadata must neither spread nor remove them.
 */
export function withoutOwnAnnotations<T extends { readonly metadata?: unknown }>(write: T): T {
  const { metadata } = write
  if (!isJsonObject(metadata)) return write
  const without = (field: string, isOwn: (name: string) => boolean): object | false => {
    const given = metadata[field]
    return (
      isJsonObject(given) && { [field]: Object.fromEntries(Object.entries(given).filter(([name]) => !isOwn(name))) }
    )
  }
  const kept = { ...without('annotations', isOwnAnnotation), ...without('labels', (name) => name === PARENT_LABEL) }
  return { ...write, metadata: { ...metadata, ...kept } }
}
