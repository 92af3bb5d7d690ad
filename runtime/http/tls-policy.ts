import { getCiphers, type SecureContextOptions } from 'node:tls'
import { z } from 'zod'
import { text } from '../util/text-schemas.ts'

export type TlsPolicy = Pick<SecureContextOptions, 'minVersion' | 'ciphers'>

/** By Go's names. */
export const tlsVersion: z.ZodType<TlsPolicy['minVersion'], string> = z
  .enum(['VersionTLS12', 'VersionTLS13'], 'expected VersionTLS12 or VersionTLS13')
  .transform((name) => (name === 'VersionTLS13' ? 'TLSv1.3' : 'TLSv1.2'))

function opensslName(iana: string): string {
  return iana
    .replace(/^TLS_(RSA_WITH_)?|WITH_|CBC_/g, '')
    .replace('AES_', 'AES')
    .replace('POLY1305_SHA256', 'POLY1305')
    .replaceAll('_', '-')
}

/** From IANA's names to OpenSSL's list. As in Go, the suites of TLS 1.3 may be named and are always on. */
export const cipherSuites: z.ZodType<string | undefined> = text.optional.transform((list = '', c) => {
  const known = (name: string): boolean => getCiphers().includes(name.toLowerCase())
  const names = list.split(',').flatMap((name) => name.trim() || [])
  const older = names.filter((name) => !(name.startsWith('TLS_') && known(name)))
  const unknown = older.find((name) => !known(opensslName(name)))
  if (unknown)
    c.addIssue(`${unknown} is not a suite that this Node has, such as TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256`)
  return older.map(opensslName).join(':') || undefined
})
