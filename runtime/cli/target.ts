import { describeKeys } from '../api/describe.ts'
import { isAdmission } from '../api/function-set.ts'
import type { KeyedFunction } from '../api/functions.ts'
import { clusterSettings } from '../host/settings/cluster.ts'
import type { KeySource } from '../protocol/description.ts'
import { fitKey, type Key, KeyError, keyFromText } from '../protocol/key.ts'
import { UsageError } from '../util/errors.ts'
import { text } from '../util/text-schemas.ts'
import { withoutUrlCredentials } from '../util/url-credentials.ts'
import type { FunctionCall } from './command.ts'

/** The function and the key that `invoke` or `explain` was given. */
export function targetOf(call: FunctionCall<unknown>): {
  readonly declaration: KeyedFunction
  readonly keys: KeySource
  readonly key: Key
} {
  const { set, functionName, values } = call
  const declaration = set.functions.get(functionName)
  if (!declaration || isAdmission(declaration)) {
    const names = [...set.functions].flatMap(([name, declared]) => (isAdmission(declared) ? [] : name)).join(', ')
    const why = declaration
      ? `${functionName} is an admission function`
      : set.handlers.has(functionName) || set.routes.has(functionName)
        ? `${functionName} takes requests, and has no keys`
        : `${set.name} has no function "${functionName}"`
    throw new UsageError(`${why}: choose one of ${names}`)
  }
  const keys = describeKeys(functionName, declaration, values)
  if (call.key && (keys.form === 'single' || keys.form === 'schedule'))
    throw new UsageError(`${functionName} takes no key`)
  try {
    return {
      declaration,
      keys,
      key: fitKey(keyFromText(call.key, keys), keys, values.of(clusterSettings).watchNamespace),
    }
  } catch (error) {
    if (!(error instanceof KeyError)) throw error
    const form = keys.form !== 'object' ? 'NAMESPACE' : keys.kind.namespaced ? 'NAMESPACE/NAME' : 'NAME'
    throw new UsageError(`${error.message}: ${functionName} takes ${form}`)
  }
}

/** @param rule Ends the error for any other function. */
export function requireSchedule(call: FunctionCall<unknown>, rule: string): void {
  const { set, functionName } = call
  if (set.functions.get(functionName)?.form === 'schedule') return void targetOf(call)
  const schedules = [...set.functions].flatMap(([name, { form }]) => (form === 'schedule' ? name : []))
  const why = Object.hasOwn(set.declared, functionName)
    ? set.declared[functionName]?.form === 'schedule'
      ? `the settings leave ${functionName} out`
      : `${functionName} is not a schedule, and ${rule}`
    : `${set.name} has no function "${functionName}"`
  const choice = schedules.length > 0 ? `choose one of ${schedules.join(', ')}` : `${set.name} runs no schedule`
  throw new UsageError(`${why}: ${choice}`)
}

export function urlOption(value: string): URL {
  const parsed = text.httpUrl.safeParse(value)
  if (parsed.success) return parsed.data
  throw new UsageError(`--url is "${withoutUrlCredentials(value)}": ${parsed.error.issues[0]?.message}`)
}
