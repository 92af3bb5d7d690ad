import { destination, pino, stdTimeFunctions } from 'pino'
import { messageOf } from './errors.ts'

type LogMethod = ((message: string) => void) & ((fields: object, message: string) => void)

/** The part of pino that the runtime and functions use. */
export interface Logger {
  readonly debug: LogMethod
  readonly info: LogMethod
  readonly warn: LogMethod
  readonly error: LogMethod
  isLevelEnabled?(level: string): boolean
  child(fields: Record<string, unknown>): Logger
}

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const
export type LogLevel = (typeof LOG_LEVELS)[number]

/** pino writes an Error as `{}` under any name but `err`. */
function withErrorsAsText(fields: Record<string, unknown>): Record<string, unknown> {
  if (!Object.values(fields).some((value) => value instanceof Error)) return fields
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [name, value instanceof Error ? messageOf(value) : value]),
  )
}

/** JSON lines, on stderr by default: stdout is kept for results. */
export function createLogger(level: LogLevel, output?: { write(line: string): void }): Logger {
  return pino(
    {
      level,
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }), log: withErrorsAsText },
    },
    output ?? destination({ fd: 2, sync: true }),
  )
}
