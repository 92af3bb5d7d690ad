import { UsageError } from '../util/errors.ts'
import { withoutUrlCredentials } from '../util/url-credentials.ts'
import { flagOf, type Setting, type Settings } from './settings.ts'

const DEFAULT = 'its default'

type TextByName = Readonly<Record<string, string | undefined>>

/** Each is keyed by setting name, and they are listed in order of precedence. */
export interface SettingSources {
  readonly flags?: TextByName
  /** The flag that each of those was given by, where a setting has several. */
  readonly flagNames?: TextByName
  readonly env?: TextByName
  readonly file?: TextByName
  /** A set's own defaults for the runtime's settings. */
  readonly defaults?: TextByName
}

export class MissingSettingError extends UsageError {}

/** Turns the text of flags, variables and the config file into typed values, once. */
export class SettingValues {
  readonly #sources: SettingSources
  readonly #resolved = new Map<Settings, unknown>()

  constructor(sources: SettingSources) {
    this.#sources = sources
  }

  /** These values, as a process with these variables would have them. */
  with(env: TextByName): SettingValues {
    return new SettingValues({ ...this.#sources, env })
  }

  /** Every value, checked. Throws an error that names the first bad one. */
  of<Values>(group: Settings<Values> | undefined): Values {
    if (!group) return {} as Values
    if (!this.#resolved.has(group)) {
      const values = Object.freeze({ ...this.onDemand(group) })
      group.check?.(values)
      this.#resolved.set(group, values)
    }
    return this.#resolved.get(group) as Values
  }

  /** Values that are parsed when read, so that the bridge needs a schedule's period but not the function's secrets. */
  onDemand<Values>(group: Settings<Values> | undefined): Values {
    const values = {}
    for (const [field, setting] of Object.entries(group?.fields ?? {})) {
      Object.defineProperty(values, field, { enumerable: true, get: () => this.#parse(setting) })
    }
    return values as Values
  }

  /** Checks the form of the values that were given, and asks for no others. */
  checkGiven(group: Settings): void {
    for (const setting of Object.values(group.fields)) if (this.#find(setting)) this.#parse(setting)
  }

  /** The text of the settings that were given, by name, to hand on to another process or a manifest. */
  given(groups: readonly Settings[]): Record<string, string> {
    const found = groups
      .flatMap(({ fields }) => Object.values(fields))
      .map((setting) => [setting.name, this.#find(setting)] as const)
    return Object.fromEntries(
      found.flatMap(([name, given]) => (given && given.origin !== DEFAULT ? [[name, given.text]] : [])),
    )
  }

  /** The text of the secret settings that were given. */
  secretsOf(group: Settings | undefined): string[] {
    return Object.values(group?.fields ?? {}).flatMap((setting) => (setting.secret && this.#find(setting)?.text) || [])
  }

  #find(setting: Setting): { text: string; origin: string } | undefined {
    const { name } = setting
    const { flags, flagNames, env, file, defaults } = this.#sources
    // An empty flag was typed on purpose. An empty variable or key is how templates leave a value unset.
    const candidates: [text: string | undefined, origin: string][] = [
      [flags?.[name], `--${flagNames?.[name] ?? flagOf(setting)}`],
      [env?.[name] || undefined, 'the environment'],
      [file?.[name] || undefined, 'the config file'],
      [defaults?.[name] ?? setting.default, DEFAULT],
    ]
    const [text, origin = ''] = candidates.find(([candidate]) => candidate !== undefined) ?? []
    return text === undefined ? undefined : { text: text.trim(), origin }
  }

  #parse(setting: Setting): unknown {
    const { name, schema, secret, help } = setting
    const given = this.#find(setting)
    const parsed = schema.safeParse(given?.text)
    if (parsed.success) return parsed.data
    if (!given) {
      const flag = flagOf(setting)
      throw new MissingSettingError(
        `the setting ${name}${flag ? ` (--${flag})` : ''} is required${help ? `: ${help}` : ''}`,
      )
    }
    const shown = secret ? '' : ` ${JSON.stringify(withoutUrlCredentials(given.text))}`
    const accepted = parsed.error.issues[0]?.message
    throw new UsageError(`the setting ${name} has the bad value${shown} from ${given.origin}: ${accepted}`)
  }
}
