import { posix } from 'node:path'
import type { Container } from 'kubernetes-types/core/v1.js'
import { commandsInScript, type Invocation } from './shell.ts'
import { environmentOf, fillReferences } from './variables.ts'

const SHELLS = ['sh', 'bash', 'dash', 'ash', 'ksh', 'zsh']
/** Shell options that take the next word as their value. */
const WITH_VALUE = /^[-+][a-zA-Z]*[oO]$|^--(rcfile|init-file)$/

/** The programs that a container starts: its command, or those of the script that it gives to a shell. */
export function invocationsOf(container: Omit<Container, 'name'>): Invocation[] {
  const environment = environmentOf(container)
  const words = [...(container.command ?? []), ...(container.args ?? [])].map((word) =>
    fillReferences(word, environment),
  )
  const [script, ...positional] = scriptIn(words) ?? []
  if (script !== undefined) return commandsInScript(script, environment, positional)
  return [{ words, variable: (name) => environment.variables.get(name) }]
}

/** What follows the options of a shell, if `-c` is among them: the script, and then its arguments. */
function scriptIn(words: readonly string[]): readonly string[] | undefined {
  const shell = words.findIndex((word) => SHELLS.includes(posix.basename(word)))
  if (shell < 0) return undefined
  let hasScript = false
  for (let index = shell + 1; index < words.length; index++) {
    const word = words[index] ?? ''
    if (!/^[-+][-\w]+$/.test(word)) return hasScript ? words.slice(index) : undefined
    hasScript ||= /^-[a-zA-Z]*c/.test(word)
    if (WITH_VALUE.test(word)) index++
  }
  return undefined
}
