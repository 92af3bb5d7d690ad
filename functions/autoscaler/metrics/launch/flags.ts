import { parseYaml } from 'ebbtide'
import { type Reason, reasons } from '../../model/reason.ts'
import type { Invocation } from './shell.ts'
import { UNKNOWN } from './variables.ts'

type Assumed = { flag: string; value: number }

const because = reasons({
  FlagNotFound: ({ flag, value }: Assumed) => `${flag} is not found in the Pod's spec, so ${value} is assumed`,
  FlagUnknown: ({ flag, value }: Assumed) =>
    `${flag} has a value that only the running Pod knows, so ${value} is assumed`,
})

/** The spellings of one flag, without dashes, the usual one first. `$NAME` is a variable that the server also reads. */
export type Spellings = readonly [string, ...string[]]

export interface Option {
  readonly name: string
  readonly values: readonly string[]
}

const FACTORS: Readonly<Record<string, number>> = { k: 1e3, m: 1e6, g: 1e9, K: 2 ** 10, M: 2 ** 20, G: 2 ** 30 }

const plainName = (name: string): string => name.replaceAll('_', '-')

/** `16k` is 16,000, and `16K` is 16,384. */
function countIn(text: string): number | undefined {
  const [, digits, suffix = ''] = /^\+?(\d+|\d*\.\d+(?=[kmg]))([kmgKMG]?)$/.exec(text.trim()) ?? []
  const count = Math.round(Number(digits) * (FACTORS[suffix] ?? 1))
  return count > 0 && Number.isSafeInteger(count) ? count : undefined
}

function optionsIn({ words }: Invocation): Option[] {
  const options: { name: string; values: string[] }[] = []
  for (const word of words) {
    const [, name, inline] = /^--?([a-zA-Z][^=]*)(?:=(.*))?$/s.exec(word) ?? []
    if (name !== undefined) options.push({ name: plainName(name), values: inline === undefined ? [] : [inline] })
    else options.at(-1)?.values.push(word)
  }
  return options
}

/** Parsing is not linear in the number of keys, and no server has this many flags. */
const LONGEST_FILE = 16_384

/** The flags in a YAML file, by their long names. Throws if it is no such file. */
export function optionsInFile(text: string): Option[] {
  if (text.length > LONGEST_FILE) throw new Error(`it has more than ${LONGEST_FILE} characters`)
  const file = parseYaml(text, { scalarsAsText: true }) || {}
  if (typeof file !== 'object' || Array.isArray(file)) throw new Error('expected lines of flag: value')
  return Object.entries(file).map(([name, value]) => ({
    name: plainName(name),
    values: [value].flat().map((each: unknown) => (typeof each === 'string' ? each : JSON.stringify(each))),
  }))
}

/** A server's settings. The command line wins over its config file, which wins over variables; later wins over earlier. */
export class Flags {
  /** The defaults that `countOr` has fallen back on. */
  readonly assumptions: Reason[] = []
  readonly #invocations: readonly Invocation[]
  readonly #options: readonly Option[]

  constructor(invocations: readonly Invocation[], fromFile: readonly Option[] = []) {
    this.#invocations = invocations
    this.#options = [...fromFile, ...invocations.flatMap(optionsIn)]
  }

  /** Every value of a flag that takes several. */
  list(...spellings: Spellings): string[] {
    return this.#given(spellings)[0]?.values.filter((value) => !value.includes(UNKNOWN)) ?? []
  }

  text(...spellings: Spellings): string | undefined {
    const [value] = this.#given(spellings)[0]?.values ?? []
    return value?.includes(UNKNOWN) ? undefined : value
  }

  /** It has a value that is not empty, though perhaps one that only the running Pod knows. */
  isGiven(...spellings: Spellings): boolean {
    return Boolean(this.#given(spellings)[0]?.values[0])
  }

  /** `undefined` when neither `--NAME` nor `--no-NAME` is given. */
  isOn(name: string): boolean | undefined {
    const [last] = this.#given([name, `no-${name}`])
    return last && (last.name === name) === (last.values[0]?.toLowerCase() !== 'false')
  }

  /** A whole number above 0. Any other value, such as `-1` or `auto`, leaves the choice to the server. */
  count(...spellings: Spellings): number | undefined {
    const value = this.#countGiven(spellings)
    return value === undefined ? undefined : countIn(value)
  }

  /** As `count`, with a default that `explain` then shows as assumed. */
  countOr(spellings: Spellings, assumed: number): number {
    const value = this.#countGiven(spellings)
    const count = value === undefined ? undefined : countIn(value)
    if (count !== undefined) return count
    const reason = value === undefined ? because.FlagNotFound : because.FlagUnknown
    this.assumptions.push(reason({ flag: spellings[0].replace(/^(?!\$)/, '--'), value: assumed }))
    return assumed
  }

  #countGiven(spellings: Spellings): string | undefined {
    return this.#given(spellings)
      .map(({ values: [value = ''] }) => value)
      .find((value) => value.includes(UNKNOWN) || countIn(value) !== undefined)
  }

  /** The options with these spellings, highest precedence first. */
  #given(spellings: Spellings): Option[] {
    const names = spellings.map(plainName)
    const variables = spellings
      .filter((name) => name.startsWith('$'))
      .flatMap((name) => this.#invocations.flatMap(({ variable }) => variable(name.slice(1)) ?? []))
      .map((value) => ({ name: '', values: [value] }))
    return [...variables, ...this.#options.filter(({ name }) => names.includes(name))].reverse()
  }
}
