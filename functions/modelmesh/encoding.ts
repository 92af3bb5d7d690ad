export type Json = Record<string, unknown>

export function isRecord(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** `undefined` for anything but a JSON object. The parser's message is dropped, as it would quote a Secret. */
export function parseRecord(text: string | undefined): Json | undefined {
  try {
    const value: unknown = JSON.parse(text ?? '')
    return isRecord(value) ? value : undefined
  } catch {
    return undefined
  }
}

export function toBase64(text: string): string {
  return Buffer.from(text).toString('base64')
}

/** The entries of a Secret as text, without the byte-order mark that some editors add. */
export function decodedEntries(secret: { readonly data?: Record<string, string> } | undefined): Map<string, string> {
  const decoder = new TextDecoder()
  return new Map(
    Object.entries(secret?.data ?? {}).map(([key, value]) => [key, decoder.decode(Buffer.from(value, 'base64'))]),
  )
}
