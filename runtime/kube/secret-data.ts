import { isJsonObject } from '../support/json.ts'

/**
 * A Secret with its `stringData` moved into `data`. The API server does the same, but then nobody owns those keys of
 * `data`, and an apply that leaves one out does not remove it.
 */
export function withoutStringData<T extends object & { data?: unknown; stringData?: unknown }>(secret: T): T {
  if (!isJsonObject(secret.stringData)) return secret
  const encoded = Object.entries(secret.stringData).flatMap(([key, value]) => {
    if (value === undefined) return []
    if (typeof value !== 'string') throw new TypeError(`the key ${key} of a Secret's stringData must hold a string`)
    return [[key, Buffer.from(value).toString('base64')]]
  })
  const data = { ...(isJsonObject(secret.data) ? secret.data : {}), ...Object.fromEntries(encoded) }
  return { ...secret, data, stringData: undefined }
}
