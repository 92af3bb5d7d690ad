import { destination, pino, stdTimeFunctions } from 'pino'

type LogMethod = ((message: string) => void) & ((fields: object, message: string) => void)

/** The part of pino that the runtime and functions use. */
export interface Logger {
  readonly debug: LogMethod
  readonly info: LogMethod
  readonly warn: LogMethod
  readonly error: LogMethod
  child(fields: Record<string, unknown>): Logger
}

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const
export type LogLevel = (typeof LOG_LEVELS)[number]

/** JSON lines, on stderr by default: stdout is kept for results. */
export function createLogger(level: LogLevel, output?: { write(line: string): void }): Logger {
  return pino(
    { level, base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    output ?? destination({ fd: 2, sync: true }),
  )
}
