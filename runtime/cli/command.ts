import type { FunctionSet } from '../author/function-set.ts'
import type { SettingValues } from '../author/setting-values.ts'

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
