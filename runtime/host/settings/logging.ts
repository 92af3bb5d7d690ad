import { z } from 'zod'
import { type SettingsOf, settings } from '../../api/settings.ts'
import { LOG_LEVELS, type LogLevel } from '../../util/logger.ts'
import { text } from '../../util/text-schemas.ts'

const IGNORED = 'accepted and ignored: logs are JSON lines with RFC 3339 times'

/** Ours, and those of controller-runtime programs, so that their Deployments keep their arguments. */
export const logSettings = settings({
  level: {
    name: 'LOG_LEVEL',
    schema: z
      .string()
      .toLowerCase()
      .pipe(z.enum(LOG_LEVELS, `expected one of ${LOG_LEVELS.join(', ')}`))
      .optional(),
    help: `${LOG_LEVELS.join(', ')}; by default info`,
  },
  verbosity: { name: 'V', schema: text.integer.optional(), help: '4 or more means debug, and less means info' },
  zapLevel: {
    name: 'ZAP_LOG_LEVEL',
    schema: z
      .string()
      .toLowerCase()
      .regex(/^(debug|info|error|panic|[1-9]\d*)$/, 'expected debug, info, error, panic, or a number from 1')
      .optional(),
    help: 'debug, info, error, or a number as for --v',
  },
  zapDevel: { name: 'ZAP_DEVEL', schema: text.boolean.optional(), help: 'means debug, unless a level is given' },
  zapEncoder: { name: 'ZAP_ENCODER', schema: text.optional, help: IGNORED },
  zapStacktraceLevel: { name: 'ZAP_STACKTRACE_LEVEL', schema: text.optional, help: IGNORED },
  zapTimeEncoding: { name: 'ZAP_TIME_ENCODING', schema: text.optional, help: IGNORED },
})

export function logLevelOf({ level, verbosity, zapLevel, zapDevel }: SettingsOf<typeof logSettings>): LogLevel {
  if (zapLevel === 'debug' || zapLevel === 'info') return zapLevel
  if (zapLevel === 'error' || zapLevel === 'panic') return 'error'
  const number = zapLevel === undefined ? verbosity : Number(zapLevel)
  if (number !== undefined) return number >= 4 ? 'debug' : 'info'
  return level ?? (zapDevel ? 'debug' : 'info')
}
