import { isNamespaceName } from './names.ts'
import type { Metadata } from './objects.ts'
import { meetsRequirements, type Requirement, type Selector, SelectorError, toRequirements } from './selector.ts'

/** Chooses objects by their metadata. An object must pass every part that is given. */
export interface ObjectSelector {
  readonly labels?: Selector | undefined
  /** The value that each annotation must have. `true` asks only that it is there, and `false` that it is not. */
  readonly annotations?: Readonly<Record<string, string | boolean>> | undefined
  /** The only namespaces to take, or those to leave out. A Namespace counts as being in itself. */
  readonly namespaces?: readonly string[] | { readonly except: readonly string[] } | undefined
}

/** An `ObjectSelector` that has been checked, as plain JSON. */
export interface ObjectFilter {
  readonly labels: readonly Requirement[]
  readonly annotations: Readonly<Record<string, string | boolean>>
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
  const hasAnnotation = ([key, wanted]: [string, string | boolean]): boolean =>
    typeof wanted === 'boolean' ? Object.hasOwn(annotations, key) === wanted : annotations[key] === wanted
  return (
    (filter.onlyIn?.includes(namespace) ?? true) &&
    !filter.notIn.includes(namespace) &&
    meetsRequirements(filter.labels, labels) &&
    Object.entries(filter.annotations).every(hasAnnotation)
  )
}
