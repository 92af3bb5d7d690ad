import { inspect } from 'node:util'
import type { z } from 'zod'

const MAX_MESSAGE_BYTES = 8192
const MAX_CAUSES = 10

/** One line that says what went wrong, causes included, whatever was thrown. It is cut at 8 KiB. */
export function messageOf(error: unknown): string {
  return truncate(describe(error, new Set()), MAX_MESSAGE_BYTES)
}

function describe(error: unknown, seen: Set<unknown>): string {
  if (typeof error !== 'object' || error === null) return String(error)
  if (seen.has(error) || seen.size > MAX_CAUSES) return ''
  seen.add(error)
  const message = 'message' in error && typeof error.message === 'string' ? error.message : undefined
  if (message === undefined) return inspect(error, { depth: 2, breakLength: Number.POSITIVE_INFINITY, compact: true })
  // A refused connection to a name with several addresses is an AggregateError without a message.
  const isBare = error instanceof AggregateError && !message
  const own = isBare
    ? error.errors
        .map((each) => describe(each, seen))
        .filter(Boolean)
        .join('; ')
    : message
  const cause = 'cause' in error && error.cause !== undefined ? describe(error.cause, seen) : ''
  return cause && !own.includes(cause) ? `${own}: ${cause}` : own
}

/** Where an error was thrown, without its message, which may be huge. */
export function framesOf(error: unknown): string | undefined {
  if (!(error instanceof Error) || typeof error.stack !== 'string') return undefined
  return error.stack
    .slice(-MAX_MESSAGE_BYTES)
    .match(/^ +at .*$/gm)
    ?.join('\n')
}

/** The first few faults that a schema found, each with its path. */
export function describeIssues(error: z.ZodError): string {
  const shown = error.issues.slice(0, 3).map(({ path, message }) => {
    return path.length > 0 ? `${path.map(String).join('.')}: ${message}` : message
  })
  const hidden = error.issues.length - shown.length
  return shown.join('; ') + (hidden > 0 ? ` (and ${hidden} more)` : '')
}

/** Cuts `text` to at most `maxBytes` of UTF-8, at a character boundary. */
export function truncate(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes - 3))
  return `${text.slice(0, read)}…`
}

/** The command line was used wrongly. Exit code 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError'
}
