import { hash } from 'node:crypto'
import { Refusal } from '../../protocol/message.ts'
import { splitPath } from '../../protocol/path-secret.ts'
import type { PathSecrets } from './path-secrets.ts'

export interface ReviewCallers {
  readonly secrets: Pick<PathSecrets, 'accepts' | 'isUnconfigured' | 'isUpgrading'>
  /** A secret that the operator has put at the end of the paths in a webhook configuration of their own. */
  readonly chosenSecret: string | undefined
  /** The listener has checked the caller's certificate already. */
  readonly hasClientCa: boolean
}

export interface ReviewCall {
  /** The path without its secret. */
  readonly path: string
  readonly isVerified: boolean
}

/** Throws for a caller that is known not to be the API server. */
export async function identify(
  path: string,
  { secrets, chosenSecret, hasClientCa }: ReviewCallers,
): Promise<ReviewCall> {
  const slash = path.lastIndexOf('/')
  if (chosenSecret && hash('sha256', path.slice(slash + 1)) === hash('sha256', chosenSecret)) {
    return { path: path.slice(0, slash), isVerified: true }
  }
  const { base, secret } = splitPath(path)
  const isVerified = hasClientCa || (secret ? await secrets.accepts(secret) : secrets.isUpgrading)
  if (isVerified || (!secret && secrets.isUnconfigured)) return { path: base, isVerified }
  throw new Refusal(403, 'only the API server may send a review')
}
