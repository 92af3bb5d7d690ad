import { isNamespaceName } from './names.ts'
import type { Metadata } from './objects.ts'
import { meetsRequirements, type Requirement, type Selector, SelectorError, toRequirements } from './selector.ts'

/** `true` asks only that an annotation is there, `false` that it is not, and `except` that it has another value. */
type AnnotationValue = string | boolean | { readonly except: readonly string[] }

/** Chooses objects by their metadata. An object must pass every part that is given. */
export interface ObjectSelector {
  readonly labels?: Selector | undefined
  /** The value that each annotation must have. */
  readonly annotations?: Readonly<Record<string, AnnotationValue>> | undefined
  /** The only namespaces to take, or those to leave out. A Namespace counts as being in itself. */
  readonly namespaces?: readonly string[] | { readonly except: readonly string[] } | undefined
}

/** An `ObjectSelector` that has been checked, as plain JSON. */
export interface ObjectFilter {
  readonly labels: readonly Requirement[]
  readonly annotations: Readonly<Record<string, AnnotationValue>>
  readonly onlyIn: readonly string[] | undefined
  readonly notIn: readonly string[]
}

export function toObjectFilter({
  labels = {},
  annotations = {},
  namespaces,
  ...unknown
}: ObjectSelector): ObjectFilter {
  // A misspelt part would otherwise select every object.
  const [stray] = Object.keys(unknown)
  if (stray) throw new SelectorError(`"${stray}" is not one of labels, annotations and namespaces`)
  const [onlyIn, notIn] = namespaces && 'except' in namespaces ? [undefined, namespaces.except] : [namespaces, []]
  const invalid = [...(onlyIn ?? []), ...notIn].find((name) => !isNamespaceName(name))
  if (invalid !== undefined) throw new SelectorError(`${JSON.stringify(invalid)} is not the name of a namespace`)
  return { labels: toRequirements(labels), annotations, onlyIn, notIn }
}

export function passesObjectFilter(filter: ObjectFilter, metadata: Metadata): boolean {
  const { labels, annotations = {}, name, namespace = name } = metadata
  const hasAnnotation = ([key, wanted]: [string, AnnotationValue]): boolean => {
    const value = Object.hasOwn(annotations, key) ? annotations[key] : undefined
    if (typeof wanted === 'object') return value !== undefined && !wanted.except.includes(value)
    return typeof wanted === 'boolean' ? (value !== undefined) === wanted : value === wanted
  }
  return (
    (filter.onlyIn?.includes(namespace) ?? true) &&
    !filter.notIn.includes(namespace) &&
    meetsRequirements(filter.labels, labels) &&
    Object.entries(filter.annotations).every(hasAnnotation)
  )
}
