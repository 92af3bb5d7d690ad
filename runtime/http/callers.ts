import { z } from 'zod'
import { Refusal } from '../protocol/message.ts'
import type { VerifyToken } from './tokens.ts'

export interface Call {
  readonly authorization: string | undefined
  readonly functionName: string
  readonly bridgeOnly?: boolean
}

/** Throws a `Refusal` unless the caller may make this call. */
export type Authorize = (call: Call) => Promise<void>

export const allowEveryone: Authorize = async () => {}

export interface Sender {
  /** As in a token's subject. */
  readonly username: string
  /** `undefined` for every function. */
  readonly functionName: string | undefined
}

const ACCOUNT = '([a-z0-9][-a-z0-9]*)/([a-z0-9][-a-z0-9.]*)'
const usernameOf = (account: string): string => `system:serviceaccount:${account.replace('/', ':')}`

export const serviceAccount: z.ZodType<string, string> = z
  .string()
  .regex(new RegExp(`^${ACCOUNT}$`), 'expected a ServiceAccount as NAMESPACE/NAME')
  .transform(usernameOf)

export const senderList: z.ZodType<Sender[], string> = z.string().transform((text, c) =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean)
    .map((item) => {
      const [, functionName, account] = new RegExp(`^(?:([a-z][-a-z0-9]*)=)?(${ACCOUNT})$`).exec(item) ?? []
      if (!account)
        c.addIssue('expected ServiceAccounts as NAMESPACE/NAME or FUNCTION=NAMESPACE/NAME, with commas between')
      return { functionName, username: usernameOf(account ?? '') }
    }),
)

export function bearerToken(authorization: string | undefined): string {
  const token = /^bearer +(\S+)$/i.exec(authorization ?? '')?.[1]
  if (!token) throw new Refusal(401, 'the request has no bearer token')
  return token
}

/** Any ServiceAccount can get a token for our audience, so a valid token is checked against a list as well. */
export function allowAccounts(verify: VerifyToken, bridge: string | undefined, senders: readonly Sender[]): Authorize {
  return async ({ authorization, functionName, bridgeOnly }) => {
    const { username } = await verify(bearerToken(authorization))
    if (username === bridge) return
    if (bridgeOnly) throw new Refusal(403, `only the bridge may make this call, and ${username} is not the bridge`)
    const isListed = senders.some((s) => s.username === username && (s.functionName ?? functionName) === functionName)
    if (!isListed) throw new Refusal(403, `${username} is not among the allowed senders for ${functionName}`)
  }
}
