export interface Location {
  readonly path: string
  readonly parameters: Readonly<Record<string, string>>
}

/** Not `URL`, which would change the host's case, default ports and dot segments, and with them the model's id. */
const URI = /^([a-z][a-z0-9+.-]*):\/\/([^/?#\s]*)(\/[^?#]*)?([?#].*)?$/i

/** Where a `storageUri` points, or what is wrong with it. That never quotes the URI, which may hold a credential. */
export function parseStorageUri(uri: string): Location | string {
  const [, given, authority = '', encoded = '', rest = ''] = URI.exec(uri) ?? []
  const host = authority.slice(authority.lastIndexOf('@') + 1)
  const path = decoded(encoded.slice(1))
  if (!given || path === undefined || /\p{Cc}/u.test(uri) || !/^(\[.*\]|[^:]*)(:\d*)?$/.test(host)) {
    return 'storageUri is not a URI such as s3://BUCKET/PATH'
  }
  const scheme = given.toLowerCase()
  if (scheme === 's3' || scheme === 'gs')
    return { path, parameters: { type: scheme === 'gs' ? 'gcs' : 's3', bucket: host } }
  if (scheme === 'pvc') return { path, parameters: { type: 'pvc', name: host } }
  if (scheme !== 'http' && scheme !== 'https')
    return `storageUri has the scheme ${scheme}: expected s3, gs, pvc, http or https`
  if (!host.endsWith('blob.core.windows.net'))
    return { path, parameters: { type: 'http', url: `${scheme}://${authority}${rest}` } }
  const [container = '', ...inside] = path.split('/')
  return { path: inside.join('/'), parameters: { type: 'azure', account_name: host.split('.')[0] ?? '', container } }
}

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text)
  } catch {
    return undefined
  }
}
