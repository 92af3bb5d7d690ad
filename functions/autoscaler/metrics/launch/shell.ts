import { posix } from 'node:path'
import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash'
import { ShellVariables } from './expansion.ts'
import type { Environment } from './variables.ts'

/** A program with its arguments, and the variables that it starts with. */
export interface Invocation {
  readonly words: readonly string[]
  variable(name: string): string | undefined
}

const LONGEST_SCRIPT = 65_536
/** In characters parsed, visited and expanded. Loops of functions and variables would otherwise have no end. */
const MOST_WORK = 16 * LONGEST_SCRIPT

const SHELLS = ['sh', 'bash', 'dash', 'ash', 'ksh', 'zsh']
/** Shell options that take the next word as their value. */
const WITH_VALUE = /^[-+][a-zA-Z]*[oO]$|^--(rcfile|init-file)$/
const DECLARING = ['export', 'declare', 'typeset', 'local', 'readonly']
const BRANCHING = ['If', 'Case', 'For', 'While', 'Select', 'ArithmeticFor']

/** Follows scripts far enough to tell the words of their commands. Nothing is run. */
class Shell {
  readonly commands: Invocation[] = []
  readonly #variables: ShellVariables
  readonly #functions = new Map<string, SyntaxNode>()
  #work = 0

  constructor(environment: Environment) {
    this.#variables = new ShellVariables(environment, (characters) => this.#spend(characters))
  }

  /** @param given The variables that are set for this command alone. */
  start(words: readonly string[], given: Map<string, string> = new Map()): void {
    const [program = '', ...args] = words
    const body = this.#functions.get(program)
    const [script, , ...positional] = scriptIn(words) ?? []
    if (body) this.#withArguments(args, () => this.#visit(body))
    else if (script !== undefined) this.#withArguments(positional, () => this.#read(script))
    else if (program === 'eval') this.#read(args.join(' '))
    else if (program === 'set' && args[0] === '--') this.#variables.set('@', args.slice(1))
    else {
      for (const word of words.slice(0, 2).includes('env') ? args : []) {
        const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(word) ?? []
        if (name) given.set(name, value)
      }
      this.commands.push({ words, variable: (name) => given.get(name) ?? this.#variables.get(name)?.join(' ') })
    }
  }

  #withArguments(args: readonly string[], run: () => void): void {
    const outer = this.#variables.get('@') ?? []
    this.#variables.set('@', args)
    run()
    this.#variables.set('@', outer)
  }

  #read(script: string): void {
    if (script.length > LONGEST_SCRIPT) return
    this.#spend(script.length)
    // A manifest that was saved on Windows can leave a CR after each continuing backslash.
    this.#visit(parse(script.replaceAll('\r\n', '\n')))
  }

  #visit(node: SyntaxNode): void {
    this.#spend(1)
    if (node.type === 'Command') this.#run(node)
    else if (node.type === 'Function') this.#functions.set(node.name.value, node.body)
    else if (BRANCHING.includes(node.type)) forEachChild(node, (child) => this.#maybe([child]))
    else if (node.type === 'AndOr') {
      // In `a && b && c`, each sees what those before it have set, though only the first is sure to run.
      const [first, ...rest] = node.commands
      if (first) this.#visit(first)
      this.#maybe(rest)
    } else if (node.type !== 'Word') forEachChild(node, (child) => this.#visit(child))
  }

  #maybe(nodes: readonly SyntaxNode[]): void {
    this.#variables.maybe(() => {
      for (const node of nodes) this.#visit(node)
    })
  }

  #run({ name, prefix, args, redirects, pos, end }: Command): void {
    this.#spend(end - pos)
    const variables = this.#variables
    const own = prefix.filter((each) => each.type === 'Assignment')
    if (!name || DECLARING.includes(name.value)) {
      for (const each of [...own, ...args]) if (each.type === 'Assignment') variables.assign(each)
      return
    }
    const words = [name, ...args].flatMap((word) => (word.type === 'Word' ? variables.fields(word) : word.text))
    this.start(words, new Map(own.map((each) => [each.name, variables.valueOf(each).join(' ')])))

    // A here-document that goes to a shell, or to a file such as start.sh, is a script too.
    const files = [...words, ...redirects.map((each) => (each.type === 'Redirect' ? each.target?.value : undefined))]
    const isScript = files.some((file = '') => file.endsWith('.sh') || SHELLS.includes(posix.basename(file)))
    for (const each of redirects) if (isScript && each.type === 'HereDoc') this.#read(each.body.text)
  }

  #spend(work: number): void {
    this.#work += work
    if (this.#work > MOST_WORK) throw new RangeError('the script takes too long to follow')
  }
}

/** What follows the options of a shell, if `-c` is among them: the script, `$0`, and then its arguments. */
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

/** The programs that a command starts: itself, or those of the script that it gives to a shell, as they are written. */
export function programsStartedBy(words: readonly string[], environment: Environment): Invocation[] {
  const shell = new Shell(environment)
  try {
    shell.start(words)
  } catch (error) {
    // Too much work, or nested beyond the stack. That must cost only the flags in the rest of this one script.
    if (!(error instanceof RangeError)) throw error
  }
  return shell.commands
}
