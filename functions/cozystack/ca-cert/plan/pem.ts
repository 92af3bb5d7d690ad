import { X509Certificate } from 'node:crypto'

const BEGIN = '-----BEGIN '
const BLOCK = /^CERTIFICATE-----([A-Za-z0-9+/=\s]*)-----END CERTIFICATE-----/

export function holdsPrivateKey(text: string): boolean {
  return /-----BEGIN [a-z0-9 ]*PRIVATE KEY/i.test(text)
}

/**
 * The certificates in `text`, written afresh from what was parsed, so that nothing else in it is carried over.
 * `undefined` unless it is a chain: every block a certificate, and only whitespace after the last.
 */
export function reencodeChain(text: string): string | undefined {
  const parts = text.split(BEGIN).slice(1)
  const blocks = parts.map((part) => encode(BLOCK.exec(part)?.[1]))
  const isWhole = parts.at(-1)?.replace(BLOCK, '').trim() === '' && !blocks.includes(undefined)
  return isWhole ? blocks.join('') : undefined
}

function encode(body: string | undefined): string | undefined {
  const base64 = body?.replace(/\s/g, '') ?? ''
  try {
    const { raw } = new X509Certificate(Buffer.from(base64, 'base64'))
    // The parser stops at the end of the certificate, and would let whatever follows it pass.
    if (raw.toString('base64') !== base64 || holdsPrivateKey(raw.toString('latin1'))) return undefined
  } catch {
    return undefined
  }
  return `${BEGIN}CERTIFICATE-----\n${base64.replace(/.{1,64}/g, '$&\n')}-----END CERTIFICATE-----\n`
}
