import type { z } from 'zod'

/** One line that says what went wrong, causes included. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  // A refused connection to a name with several addresses is an AggregateError without a message.
  const own = error instanceof AggregateError && !error.message ? error.errors.map(messageOf).join('; ') : error.message
  const cause = error.cause === undefined ? '' : messageOf(error.cause)
  return cause && !own.includes(cause) ? `${own}: ${cause}` : own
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
