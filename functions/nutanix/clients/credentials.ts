import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { z } from 'zod'
import { UnusableReference } from '../errors.ts'
import type { Login } from './prism/connection.ts'

const Entry = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('basic_auth'),
    data: z.object({ prismCentral: z.object({ username: z.string().min(1), password: z.string().min(1) }) }),
  }),
  z.object({
    type: z.literal('api_key'),
    data: z.object({ prismCentral: z.object({ apiKey: z.string().trim().min(1) }) }),
  }),
])

/** JSON as editors save it. The parser's own error is dropped, because it quotes the text. */
export function parseJson(bytes: Buffer, what: string): unknown {
  const text = legacyHookDecode(bytes)
  // A password with a replaced character would be refused until Prism locks the account.
  if (text.includes('\ufffd')) throw new UnusableReference(`${what} is not valid JSON in UTF-8`)
  try {
    return JSON.parse(text)
  } catch {
    throw new UnusableReference(`${what} is not valid JSON in UTF-8`)
  }
}

/** @param secret Names the Secret in errors, none of which repeats any of its content. */
export function loginIn(data: Readonly<Record<string, string>> | undefined, secret: string): Login {
  if (data?.credentials === undefined) throw new UnusableReference(`${secret} has no key "credentials"`)
  const what = `the key "credentials" of ${secret}`
  const entries = parseJson(Buffer.from(data.credentials, 'base64'), what)
  if (!Array.isArray(entries) || entries.length === 0)
    throw new UnusableReference(`${what} must be a list with at least one entry`)
  const entry = Entry.safeParse(entries[0])
  if (!entry.success) {
    const path = entry.error.issues[0]?.path.join('.') || 'type'
    const lack = path === 'type' ? 'the type basic_auth or api_key' : `a value for ${path}`
    throw new UnusableReference(`the first entry in ${what} needs ${lack}`)
  }
  const login = entry.data.data.prismCentral
  if ('apiKey' in login && !/^[ -~]+$/.test(login.apiKey)) {
    throw new UnusableReference(`the API key in ${what} has a line break or another character that no header can carry`)
  }
  return login
}
