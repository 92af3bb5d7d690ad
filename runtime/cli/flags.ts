import { closeSync, openSync, readSync } from 'node:fs'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { type Command, Option } from 'commander'
import type { FunctionSet } from '../api/function-set.ts'
import { SettingValues } from '../api/setting-values.ts'
import { flagBeside, flagOf, type Setting, type Settings } from '../api/settings.ts'
import { messageOf, UsageError } from '../util/errors.ts'
import { isJsonObject } from '../util/json.ts'
import { LIMITS, TooLargeError } from '../util/limits.ts'
import { createLogger } from '../util/logger.ts'
import { parseYaml } from '../util/yaml.ts'
import { headingOf, isBorrowed } from './help.ts'
import { unknownKeys } from './unknown-keys.ts'

/** Text is not tried, as a check of its own can be slow: one of a time zone loads their data. */
const isSwitch = ({ schema }: Setting): boolean => schema.type !== 'string' && schema.safeParse('true').data === true

/** Gives a command one flag for each setting, and reads them back with the environment and the config file. */
export class SettingFlags {
  readonly #command: Command
  readonly #set: FunctionSet | undefined
  readonly #options = new Map<Option, Setting>()

  /**
   * @param groups The runtime's settings, by heading in the help.
   * @param own The set's, which the help lists first. A name that is declared twice is one setting.
   */
  constructor(
    command: Command,
    set: FunctionSet | undefined,
    groups: Readonly<Record<string, readonly Settings[]>>,
    own: readonly Settings[] = [],
  ) {
    this.#command = command
    this.#set = set
    command.option('--config-file <path>', 'a flat YAML file of settings, keyed by variable name [CONFIG_FILE]')
    const fieldsOf = (all: readonly Settings[]): Setting[] => all.flatMap(({ fields }) => Object.values(fields))
    const common = Object.entries(groups).flatMap(([usual, inGroup]) =>
      fieldsOf(inGroup).map((setting) => {
        const flag = flagOf(setting)
        return {
          setting: flag ? { ...setting, flag: flagBeside(own, flag, setting.name) } : setting,
          heading: headingOf(setting, usual, set),
        }
      }),
    )
    const entries = [
      ...fieldsOf(own)
        .filter(({ name }) => !common.some(({ setting }) => setting.name === name))
        .map((setting) => ({ setting, heading: `The ${set?.name} set` })),
      ...common.sort((a, b) => Number(isBorrowed(a.heading)) - Number(isBorrowed(b.heading))),
    ]
    const seen = new Set<string>()
    for (const { setting, heading } of entries) {
      if (!seen.has(setting.name)) this.#add(heading, setting)
      seen.add(setting.name)
    }
  }

  /** Without a heading, the flag is accepted and left out of the help. */
  #add(heading: string | undefined, setting: Setting): void {
    const flag = flagOf(setting)
    const fallback = this.#set?.defaults?.[setting.name] ?? setting.default
    // A set's own default replaces one that the help describes in words.
    const about = fallback ? setting.help?.replace(/; by default .*/, '') : setting.help
    const help = [about, fallback && `(default: ${fallback})`, `[${setting.name}]`].filter(Boolean).join(' ')
    if (!flag) {
      if (heading) this.#command.addHelpText('after', `\nWithout a flag, as it is secret: ${help}`)
      return
    }
    const offer = (name: string, description: string): Option => {
      const option = new Option(`--${name} ${isSwitch(setting) ? '[true|false]' : '<value>'}`, description)
      this.#command.addOption(heading ? option.helpGroup(`${heading}:`) : option.hideHelp())
      this.#options.set(option, setting)
      return option
    }
    const names = [offer(flag, help).attributeName()]
    for (const [alias, { of }] of Object.entries(this.#set?.aliases ?? {})) {
      if (of === setting.name)
        names.push(
          offer(alias, `stands for --${flag}`)
            .conflicts([...names])
            .attributeName(),
        )
    }
  }

  /** Takes flags as Go programs do: one dash will do, and a switch needs no value. */
  normalize(args: readonly string[]): string[] {
    const byFlag = new Map([...this.#options].map(([option, setting]) => [option.long, setting]))
    return args.map((given, index) => {
      const arg = byFlag.has(`-${given.split('=')[0]}`) ? `-${given}` : given
      const setting = byFlag.get(arg)
      // Or it would take the next argument as its value.
      return setting && isSwitch(setting) && !/^(true|false)$/i.test(args[index + 1] ?? '') ? `${arg}=true` : arg
    })
  }

  /** Call once the command line is parsed. */
  values(env: NodeJS.ProcessEnv): SettingValues {
    const given = this.#command.opts<Record<string, string | undefined>>()
    const flags: Record<string, string> = {}
    const flagNames: Record<string, string> = {}
    for (const [option, { name }] of this.#options) {
      const text = given[option.attributeName()]
      if (text === undefined) continue
      flags[name] = this.#set?.aliases?.[option.name()]?.convert?.(text) ?? text
      flagNames[name] = option.name()
    }
    const path = given.configFile ?? env.CONFIG_FILE
    const written = path ? readConfigFile(path) : {}
    // Not an error: a file that was written for the program which a set replaces may hold more.
    for (const problem of unknownKeys(Object.keys(written), this.#set)) createLogger('warn').warn({ path }, problem)
    const file = Object.fromEntries(Object.entries(written).map(([name, value]) => [name.toUpperCase(), value]))
    return new SettingValues({ flags, flagNames, env, file, defaults: this.#set?.defaults })
  }
}

function readConfigFile(path: string): Record<string, string> {
  try {
    const document = parseYaml(readStart(path), { scalarsAsText: true }) || {}
    if (!isJsonObject(document)) throw new Error('expected lines of NAME: value')
    return Object.fromEntries(
      Object.entries(document).map(([name, value]) => {
        if (value !== null && typeof value !== 'string')
          throw new Error(`${name} must have a single value, not a list or a map`)
        return [name, value === null || value === '~' || value === 'null' ? '' : value]
      }),
    )
  } catch (error) {
    throw new UsageError(`could not read the config file ${path}: ${messageOf(error)}`)
  }
}

/** Just enough to tell that a file is past the limit, however large it is. */
function readStart(path: string): string {
  const buffer = Buffer.alloc(LIMITS.configFileBytes + 4)
  const file = openSync(path, 'r')
  try {
    let size = 0
    for (let read = -1; read !== 0 && size < buffer.length; size += read)
      read = readSync(file, buffer, size, buffer.length - size, null)
    if (size > LIMITS.configFileBytes) throw new TooLargeError('it', LIMITS.configFileBytes)
    return legacyHookDecode(buffer.subarray(0, size))
  } finally {
    closeSync(file)
  }
}
