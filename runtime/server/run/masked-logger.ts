import type { SecretValues } from '../../kube/secret-values.ts'
import { messageOf } from '../../util/errors.ts'
import type { Logger } from '../../util/logger.ts'

const DEEPEST = 8

/** A logger that hides the secret values in each message and field. */
export function maskedLogger(log: Logger, secrets: SecretValues): Logger {
  const masked = (value: unknown, depth = 0): unknown => {
    if (typeof value === 'string') return secrets.mask(value)
    if (value instanceof Error) return depth === 0 ? { error: masked(value, 1) } : secrets.mask(messageOf(value))
    if (typeof value !== 'object' || value === null || 'toJSON' in value) return value
    if (depth === DEEPEST) return '…'
    if (Array.isArray(value)) return value.map((item) => masked(item, depth + 1))
    return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, masked(field, depth + 1)]))
  }
  const at =
    (level: 'debug' | 'info' | 'warn' | 'error') =>
    (first: object | string, message?: string): void => {
      if (log.isLevelEnabled?.(level) === false) return
      if (typeof first === 'string') log[level](secrets.mask(first))
      else log[level](masked(first) as object, secrets.mask(message ?? ''))
    }
  return {
    debug: at('debug'),
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
    child: (fields) => maskedLogger(log.child(masked(fields) as typeof fields), secrets),
  }
}
