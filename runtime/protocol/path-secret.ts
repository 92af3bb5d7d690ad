import { randomBytes } from 'node:crypto'

/** The last segment of a webhook's path: when it was issued, in seconds, and 128 random bits. */
const ISSUED = /\/(key-(\d+)-[0-9a-f]{32})$/

/** A DNS label, which is all that the API server allows in the path of a Service. */
export function newPathSecret(now: number): string {
  return `key-${Math.floor(now / 1000)}-${randomBytes(16).toString('hex')}`
}

export interface SplitPath {
  readonly base: string
  readonly secret?: string
  readonly issuedAt?: number
}

export function splitPath(path: string): SplitPath {
  const [suffix, secret, seconds] = ISSUED.exec(path) ?? []
  return suffix ? { base: path.slice(0, -suffix.length), secret, issuedAt: Number(seconds) * 1000 } : { base: path }
}
