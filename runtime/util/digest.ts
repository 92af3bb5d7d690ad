import { hash } from 'node:crypto'

/** A short, stable, lower-case digest that is safe in an object name. */
export function digest(text: string, length = 16): string {
  return hash('sha256', text, 'hex').slice(0, length)
}
