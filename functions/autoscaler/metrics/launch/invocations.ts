import type { Container } from 'ebbtide/types/core/v1'
import { type Invocation, programsStartedBy } from './shell.ts'
import { expandContainer } from './variables.ts'

/** The programs that a container starts, as the kubelet and then a shell would expand them. */
export function invocationsOf(container: Omit<Container, 'name'>): Invocation[] {
  const { words, environment } = expandContainer(container)
  return programsStartedBy(words, environment)
}
