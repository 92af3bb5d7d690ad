import { posix } from 'node:path'
import type { RuntimeSpec } from '../../api/index.ts'

interface Endpoint {
  readonly text: string
  /** Exactly one of these two is set, unless the text is malformed. */
  readonly port: string | undefined
  readonly socket: string | undefined
}

export interface Endpoints {
  readonly management: Endpoint | undefined
  readonly data: Endpoint | undefined
  /** Of the sockets among the two. A valid runtime has at most one. */
  readonly socketDirectories: readonly string[]
}

export function endpointsOf({ grpcEndpoint, grpcDataEndpoint, builtInAdapter }: RuntimeSpec): Endpoints {
  const management = parseEndpoint(grpcEndpoint ?? (builtInAdapter && 'port:8085'))
  const data = parseEndpoint(grpcDataEndpoint)
  const directories = [management, data].flatMap((each) =>
    each?.socket ? posix.dirname(posix.normalize(each.socket)) : [],
  )
  return { management, data, socketDirectories: [...new Set(directories)] }
}

function parseEndpoint(text: string | undefined): Endpoint | undefined {
  if (text === undefined) return undefined
  return { text, port: /^port:(\d+)$/.exec(text)?.[1], socket: /^unix:(?:\/\/)?(.*)$/.exec(text)?.[1] || undefined }
}
