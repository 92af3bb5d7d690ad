import { isIPv6 } from 'node:net'

export interface Location {
  readonly path: string
  readonly parameters: Readonly<Record<string, string>>
}

/** Not `URL`, which would change the host's case, default ports and dot segments, and with them the model's id. */
const URI = /^([a-z][a-z0-9+.-]*):\/\/([^/?#\s]*)(\/[^?#]*)?([?#].*)?$/i
const USER = /^[-\w.:~!$&'()*+,;=%@]*$/
const BAD_ESCAPE = /%(?![\da-f]{2})/i
/** Of ASCII, Go takes only these in a host, and no escape but that of `%`. */
const HOST = /^(?:[-\w.~!$&'()*+,;=:[\]<>"]|\P{ASCII}|%25|%[89a-fA-F][\da-fA-F])*$/u

/** Where a `storageUri` points, or what is wrong with it. That never quotes the URI, which may hold a credential. */
export function parseStorageUri(uri: string): Location | string {
  const [, given, authority = '', encoded = '', rest = ''] = URI.exec(uri) ?? []
  const at = authority.lastIndexOf('@')
  const host = hostOf(authority.slice(at + 1))
  const path = decoded(encoded.slice(1))
  // Go checks the escapes of every part but the query.
  const [user, fragment] = [authority.slice(0, Math.max(at, 0)), /#.*/s.exec(rest)?.[0] ?? '']
  const isWellFormed = USER.test(user) && !BAD_ESCAPE.test(`${user}@${fragment}`) && !/\p{Cc}/u.test(uri)
  if (!given || host === undefined || path === undefined || !isWellFormed) {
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

function hostOf(text: string): string | undefined {
  const [whole, address] = /^(?:\[(.*)\]|[^:[\]]*)(?::\d*)?$/.exec(text) ?? []
  const isValid =
    whole !== undefined && HOST.test(text) && (address === undefined || isIPv6(address.replace(/%25.+/, '')))
  return isValid ? decoded(text) : undefined
}

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text)
  } catch {
    return undefined
  }
}
