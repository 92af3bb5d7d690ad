import { LRUCache } from 'lru-cache'
import type { Logger } from '../util/logger.ts'

const WARNING = /(?:^|,)\s*299 \S+ "((?:[^"\\]|\\.)*)"/g
const REMEMBERED = 1000

/** The texts of an answer's `Warning` headers. The API server uses code 299 alone. */
export function warningsIn(header: string | readonly string[] | undefined): string[] {
  if (header === undefined) return []
  return [...header.toString().matchAll(WARNING)].map(([, quoted = '']) => quoted.replace(/\\(.)/g, '$1'))
}

/** A deprecated kind is warned of in every answer, so each text is logged once. */
export function warningLogger(log: Logger): (text: string) => void {
  const logged = new LRUCache<string, true>({ max: REMEMBERED })
  return (warning) => {
    if (logged.has(warning)) return
    logged.set(warning, true)
    log.warn({ warning }, 'the API server gave a warning')
  }
}
