import type { FunctionSet } from '../api/function-set.ts'
import type { SettingValues } from '../api/setting-values.ts'
import type { Settings } from '../api/settings.ts'

/** What a command that takes a set is given. */
export interface SetCall<Options = unknown> {
  readonly set: FunctionSet
  /** The set as it was named on the command line. */
  readonly reference: string
  readonly values: SettingValues
  readonly options: Options
}

export interface FunctionCall<Options> extends SetCall<Options> {
  readonly functionName: string
  readonly key: string
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`)
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, undefined, 2))
}

/** A command whose first argument is a set. */
export interface SetCommand {
  readonly summary: string
  /** It names one function, as `SET/FUNCTION`. */
  readonly takesFunction?: boolean
  /** A key may follow that. */
  readonly takesKey?: boolean
  /** The runtime's settings that it takes, by heading in its help. The set's own are added. */
  readonly settings: Readonly<Record<string, readonly Settings[]>>
  readonly ignoresSetSettings?: boolean
  /** It takes settings only from flags and `--config-file`. */
  readonly ignoresEnvironment?: boolean
  /** It is given the set with every function, and leaves out those that the settings say. */
  readonly selectsFunctions?: boolean
  readonly options?: readonly (readonly [flags: string, help: string, fallback?: string])[]
  action(call: FunctionCall<never>): Promise<void>
}

export const JSON_OPTION = ['--json', 'print the result as JSON'] as const
