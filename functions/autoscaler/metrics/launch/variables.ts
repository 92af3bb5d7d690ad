import type { Container } from 'ebbtide/types/core/v1'

/** A placeholder for a part of a word that only the running Pod knows, such as a value from a Secret. */
export const UNKNOWN = '\uFFFF'

/** A variable that refers to others can double in size at each step. No flag needs a value of this length. */
export const LONGEST_VALUE = 16_384

export interface Environment {
  readonly variables: ReadonlyMap<string, string>
  /** `envFrom` may set variables that are not listed. */
  readonly isOpen: boolean
}

/**
 * A container's variables, and its command and arguments. `$(NAME)` is filled in as the kubelet does it: `$$` is a `$`,
 * and a name that is not set stays as it is written.
 */
export function expandContainer(container: Omit<Container, 'name'>): { words: string[]; environment: Environment } {
  const { command = [], args = [], env = [], envFrom = [] } = container
  const variables = new Map<string, string>()
  const isOpen = envFrom.length > 0
  let room = 16 * LONGEST_VALUE
  const fill = (text: string): string =>
    text.replace(/\$\$|\$\(([\w.-]+)\)/g, (whole, name: string | undefined) => {
      if (name === undefined) return '$'
      const value = variables.get(name) ?? (isOpen ? UNKNOWN : whole)
      room -= value.length
      return room < 0 ? UNKNOWN : value
    })
  for (const { name, value = '', valueFrom } of env) {
    const filled = valueFrom ? UNKNOWN : fill(value)
    variables.set(name, filled.length > LONGEST_VALUE ? UNKNOWN : filled)
  }
  return { words: [...command, ...args].map(fill), environment: { variables, isOpen } }
}
