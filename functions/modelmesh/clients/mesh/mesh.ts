import { randomInt } from 'node:crypto'
import { EndpointSlice, Secret } from 'ebbtide/kinds'
import type { Config } from '../../api/config.ts'
import { decodedEntries } from '../../encoding.ts'
import type { Reader } from '../../scope.ts'
import { homeOf } from '../../settings.ts'
import type { Method, Peer, Tls } from '../grpc.ts'
import { unlessSilent } from './silence.ts'
import { type Lookup, parseTarget, readyAddresses, SLICE_LABEL } from './target.ts'
import { MESH_METHODS, type SetRequest, type VModelRef, type VModelStatus, vModelStatus } from './wire.ts'

export interface Mesh {
  setVModel(request: SetRequest): Promise<VModelStatus>
  getVModelStatus(request: VModelRef): Promise<VModelStatus>
  deleteVModel(request: VModelRef): Promise<unknown>
}

const ALREADY_EXISTS = 6

export function isAlreadyExists(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === ALREADY_EXISTS
}

/** Where the mesh of a namespace is. */
function targetOf(namespace: string, config: Config, home: string): string | Lookup {
  const given = parseTarget(config.modelMeshEndpoint)
  if (!given) return { service: config.inferenceServiceName, namespace, port: String(config.inferenceServicePort) }
  return typeof given === 'string' ? given : { ...given, namespace: given.namespace ?? home }
}

/** Whether the config names an address to dial, of which no EndpointSlice tells. */
export function hasFixedAddress({ modelMeshEndpoint }: Config): boolean {
  return typeof parseTarget(modelMeshEndpoint) === 'string'
}

/** The ready instances of a namespace's mesh. */
export async function readAddresses(
  c: Reader<typeof EndpointSlice>,
  namespace: string,
  config: Config,
): Promise<string[]> {
  const target = targetOf(namespace, config, homeOf(c.settings))
  if (typeof target === 'string') return [target]
  const slices = await c.list(EndpointSlice, { namespace: target.namespace, labels: { [SLICE_LABEL]: target.service } })
  return readyAddresses(slices, target.port)
}

/** A client of one of these instances, or `undefined` when there is none. */
export async function connectToMesh(
  c: Reader<typeof Secret>,
  namespace: string,
  config: Config,
  addresses: readonly string[],
): Promise<Mesh | undefined> {
  const address = addresses[randomInt(Math.max(addresses.length, 1))]
  if (!address) return undefined
  const { secretName } = config.tls
  const secured = secretName
    ? { tls: await readTls(c, secretName), authority: `${config.inferenceServiceName}.${namespace}` }
    : {}
  return meshAt({ address, ...secured }, c.signal)
}

export function meshAt(peer: Peer, signal: AbortSignal): Mesh {
  const send = (method: Method, request: object): Promise<unknown> =>
    unlessSilent(peer.address, async () => (await import('../grpc.ts')).call(peer, method, request, { signal }))
  return {
    setVModel: async (request) => vModelStatus.parse(await send(MESH_METHODS.setVModel, request)),
    getVModelStatus: async (request) => vModelStatus.parse(await send(MESH_METHODS.getVModelStatus, request)),
    deleteVModel: (request) => send(MESH_METHODS.deleteVModel, request),
  }
}

async function readTls(c: Reader<typeof Secret>, name: string): Promise<Tls> {
  const namespace = homeOf(c.settings)
  const entries = decodedEntries(await c.get(Secret, { namespace, name }))
  const [cert, key, ca] = ['tls.crt', 'tls.key', 'ca.crt'].map((entry) => entries.get(entry))
  if (!cert || !key) throw new Error(`the TLS Secret ${namespace}/${name} must exist and have tls.crt and tls.key`)
  return { cert, key, trusted: ca ? [cert, ca] : [cert], trustsSystemRoots: true }
}
