import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { z } from 'zod'

export interface Login {
  readonly username: string
  readonly password: string
}

const Entry = z.object({
  type: z.literal('basic_auth'),
  data: z.object({ prismCentral: z.object({ username: z.string().min(1), password: z.string().min(1) }) }),
})

/** JSON as editors save it. The parser's own error is dropped, because it quotes the text. */
export function parseJson(bytes: Buffer, what: string): unknown {
  const text = legacyHookDecode(bytes)
  // A password with a replaced character would be refused until Prism locks the account.
  if (text.includes('\ufffd')) throw new Error(`${what} is not valid JSON in UTF-8`)
  try {
    return JSON.parse(text)
  } catch {
    throw new Error(`${what} is not valid JSON in UTF-8`)
  }
}

/** @param secret Names the Secret in errors, none of which repeats any of its content. */
export function loginIn(data: Readonly<Record<string, string>> | undefined, secret: string): Login {
  if (data?.credentials === undefined) throw new Error(`${secret} has no key "credentials"`)
  const what = `the key "credentials" of ${secret}`
  const entries = parseJson(Buffer.from(data.credentials, 'base64'), what)
  if (!Array.isArray(entries) || entries.length === 0) throw new Error(`${what} must be a list with at least one entry`)
  const entry = Entry.safeParse(entries[0])
  if (entry.success) return entry.data.data.prismCentral
  const path = entry.error.issues[0]?.path.join('.') || 'type'
  throw new Error(`the first entry in ${what} needs ${path === 'type' ? 'the type basic_auth' : `a value for ${path}`}`)
}
