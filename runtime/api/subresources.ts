import type { Metadata } from '../kube/objects.ts'
import type { TokenRequest } from '../openapi/types/authentication/v1.ts'
import type { Binding } from '../openapi/types/core/v1.ts'
import type { Eviction } from '../openapi/types/policy/v1.ts'
import type { Kind, ObjectOf } from './kind.ts'

export type Operation = 'CREATE' | 'UPDATE' | 'DELETE' | 'CONNECT'

interface Streams {
  container?: string
  stdin?: boolean
  stdout?: boolean
  stderr?: boolean
  tty?: boolean
}

/** The subresources whose requests hold something other than the object itself. */
interface Requests {
  scale: { spec: { replicas: number }; status?: { replicas: number; selector?: string } }
  eviction: Eviction
  binding: Binding
  token: TokenRequest
  exec: Streams & { command: string[] }
  attach: Streams
  portforward: { ports?: number[] }
  proxy: { path?: string }
}

export type Subresource = keyof Requests | 'status' | 'ephemeralcontainers' | 'resize' | 'approval' | 'finalize'

/** What a request to a kind, or to that subresource of it, holds. */
export type Sent<K extends Kind, Sub> = Sub extends keyof Requests
  ? Omit<Requests[Sub], 'metadata'> & { metadata: Partial<Metadata> }
  : ObjectOf<K>

interface Traits {
  /** The only one that the API server asks about. */
  readonly operation: Operation
  /** The request holds the object itself. */
  readonly isWhole: boolean
  /** The kinds that have it, unless any kind may. */
  readonly of?: readonly string[]
}

const POD = ['v1/Pod']

export const SUBRESOURCES: Readonly<Record<Subresource, Traits>> = {
  status: { operation: 'UPDATE', isWhole: true },
  ephemeralcontainers: { operation: 'UPDATE', isWhole: true, of: POD },
  resize: { operation: 'UPDATE', isWhole: true, of: POD },
  approval: { operation: 'UPDATE', isWhole: true, of: ['certificates.k8s.io/v1/CertificateSigningRequest'] },
  finalize: { operation: 'UPDATE', isWhole: true, of: ['v1/Namespace'] },
  scale: { operation: 'UPDATE', isWhole: false },
  eviction: { operation: 'CREATE', isWhole: false, of: POD },
  binding: { operation: 'CREATE', isWhole: false, of: POD },
  token: { operation: 'CREATE', isWhole: false, of: ['v1/ServiceAccount'] },
  exec: { operation: 'CONNECT', isWhole: false, of: POD },
  attach: { operation: 'CONNECT', isWhole: false, of: POD },
  portforward: { operation: 'CONNECT', isWhole: false, of: POD },
  proxy: { operation: 'CONNECT', isWhole: false, of: [...POD, 'v1/Service', 'v1/Node'] },
}
