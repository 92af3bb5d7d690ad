import type { z } from 'zod'

/** One value that the operator gives at start-up: by flag, else by variable, else in the config file. */
export interface Setting<T = unknown> {
  /** The environment variable, and the key in the config file. */
  readonly name: string
  /** Parses the text that was given, or `undefined`. Its error message should say which form it accepts. */
  readonly schema: z.ZodType<T>
  /** Written as the operator would write it. */
  readonly default?: string
  readonly help?: string
  /** Without dashes. By default the name in lower case with hyphens. */
  readonly flag?: string
  /** Has no flag, since a command line is visible to others, and never appears in an error. */
  readonly secret?: boolean
}

export interface Settings<Values = unknown> {
  readonly fields: Readonly<Record<string, Setting>>
  /** Rules that span settings or touch files. Runs at start-up where the functions run, and not in the bridge. */
  check?(values: Values): void
}

/** The parsed values of a `settings` declaration: the type of `c.settings`. */
export type SettingsOf<S extends Settings<never> | Settings> = Parameters<NonNullable<S['check']>>[0]

type ValuesOf<Fields extends Record<string, Setting>> = {
  readonly [Field in keyof Fields]: z.output<Fields[Field]['schema']>
}

/**
 * Declares typed settings. A function that names them finds their values in `c.settings`.
 *
 * @param check Throw to stop start-up, with a message that names the setting.
 * @example
 * ```ts
 * const config = settings({ domain: { name: 'SITE_DOMAIN', schema: z.string(), default: 'example.com' } })
 * const greet = singleton({ settings: config, run: (c) => c.log.info(`serving ${c.settings.domain}`) })
 * ```
 */
export function settings<Fields extends Record<string, Setting>>(
  fields: Fields,
  check?: (values: ValuesOf<Fields>) => void,
): Settings<ValuesOf<Fields>> & { readonly fields: Fields } {
  for (const { name } of Object.values(fields)) {
    if (!/^[A-Z][A-Z0-9_]*$/.test(name)) throw new TypeError(`the setting "${name}" must be named like A_VARIABLE`)
  }
  return { fields, check }
}

export function flagOf(setting: Setting): string | undefined {
  return setting.secret ? undefined : (setting.flag ?? setting.name.toLowerCase().replaceAll('_', '-'))
}

/** One of the runtime's flags, which yields its name to a set's setting, so that a new flag breaks no set. */
export function flagBeside(own: readonly Settings[], flag: string, settingName?: string): string {
  const isTaken = own.some(({ fields }) =>
    Object.values(fields).some((setting) => setting.name !== settingName && flagOf(setting) === flag),
  )
  return isTaken ? `ebbtide-${flag}` : flag
}
