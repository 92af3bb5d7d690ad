import { isJsonObject } from '../util/json.ts'

/**
 * A Secret with its `stringData` moved into `data`. The API server does the same, but then nobody owns those keys of
 * `data`, and an apply that leaves one out does not remove it.
 */
export function withoutStringData<T extends object & { data?: unknown; stringData?: unknown }>(secret: T): T {
  checkSecretData(secret)
  if (!isJsonObject(secret.stringData)) return secret
  const encoded = Object.entries(secret.stringData).flatMap(([key, value]) => {
    if (typeof value !== 'string') return []
    return [[key, Buffer.from(value).toString('base64')]]
  })
  const data = { ...(isJsonObject(secret.data) ? secret.data : {}), ...Object.fromEntries(encoded) }
  return { ...secret, data, stringData: undefined }
}

/** Names a key whose value the API server would refuse. Its own message for that quotes the value. */
export function checkSecretData(secret: object & { data?: unknown; stringData?: unknown }): void {
  for (const field of ['data', 'stringData'] as const) {
    const values = secret[field] ?? {}
    if (!isJsonObject(values)) throw new TypeError(`a Secret's ${field} must be a map of strings`)
    for (const [key, value] of Object.entries(values)) {
      if (value === undefined || value === null) continue
      if (typeof value !== 'string') throw new TypeError(`the key ${key} of a Secret's ${field} must hold a string`)
      if (field === 'data' && !isBase64(value.replace(/[\r\n]/g, ''))) {
        throw new TypeError(`the key ${key} of a Secret's data is not base64: encode it, or use stringData`)
      }
    }
  }
}

function isBase64(text: string): boolean {
  return text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text)
}
