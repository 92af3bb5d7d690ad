import type { Container } from 'kubernetes-types/core/v1.js'

/** Stands in a word for a part that only the running Pod knows, such as a value from a Secret. */
export const UNKNOWN = '\uFFFF'

/** A variable that refers to others can double in size at each step. No flag needs a value of this length. */
export const LONGEST_VALUE = 16_384

export interface Environment {
  readonly variables: ReadonlyMap<string, string>
  /** `envFrom` may set variables that are not listed. */
  readonly isOpen: boolean
}

export function withinLength(value: string): string {
  return value.length > LONGEST_VALUE ? UNKNOWN : value
}

/** Fills in `$(NAME)` as the kubelet does: `$$` is a `$`, and a name that is not set stays as it is written. */
export function fillReferences(text: string, { variables, isOpen }: Environment): string {
  let added = 0
  return text.replace(/\$\$|\$\(([\w.-]+)\)/g, (whole, name: string | undefined) => {
    if (name === undefined) return '$'
    const value = variables.get(name) ?? (isOpen ? UNKNOWN : whole)
    added += value.length
    return added > 4 * LONGEST_VALUE ? UNKNOWN : value
  })
}

export function environmentOf({ env = [], envFrom = [] }: Pick<Container, 'env' | 'envFrom'>): Environment {
  const variables = new Map<string, string>()
  const environment = { variables, isOpen: envFrom.length > 0 }
  for (const { name, value = '', valueFrom } of env)
    variables.set(name, valueFrom ? UNKNOWN : withinLength(fillReferences(value, environment)))
  return environment
}
