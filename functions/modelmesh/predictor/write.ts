import type { Context } from 'ebbtide'
import { type ConfigMap, type EndpointSlice, type Namespace, type Secret, Service } from 'ebbtide/kinds'
import type { Config } from '../api/config.ts'
import { loadConfig } from '../config/read.ts'
import type { PredictorSpec } from '../api/kinds.ts'
import { findMesh, isAlreadyExists, type Mesh } from '../clients/mesh/mesh.ts'
import type { VModelStatus } from '../clients/mesh/wire.ts'
import { enablementOf, type Reader } from '../scope.ts'
import { changesDemand, DEMAND_RECORD } from './plan/demand.ts'
import type { PredictorKey } from './plan/keys.ts'
import { type Declared, modelIdOf, modelInfoOf } from './plan/model.ts'
import {
  endpointsFor,
  needsLoading,
  type PredictorStatus,
  pollDelayMs,
  withInvalidSpec,
  withoutMesh,
  withReply,
} from './plan/status.ts'

export type PassReads = typeof Namespace | typeof ConfigMap | typeof Service | typeof EndpointSlice | typeof Secret
type PassContext = Reader<PassReads> & Pick<Context, 'enqueue' | 'now' | 'dryRun'>

/** A predictor that exists, as its source gives it. */
export interface Subject {
  readonly declared: Declared
  readonly status: PredictorStatus
  readonly isLeaving: boolean
  /** Writes only a status that differs, and only if the predictor has not changed. */
  save(status: PredictorStatus): Promise<unknown>
}

export interface Again {
  readonly after?: number
}

const NO_MESH_MS = 3000
const NO_MESH_TO_DELETE_FROM_MS = 10_000

/** Registers a predictor with the mesh, and stores what the mesh says of it. */
export async function register(c: PassContext, key: PredictorKey, subject: Subject): Promise<Again> {
  const { declared, status, isLeaving, save } = subject
  const { isEnabled } = await enablementOf(c, key.namespace)
  if (!isEnabled && declared.problem === undefined) return {}
  const config = await loadConfig(c)
  if (isEnabled) await tellRuntimes(c, key, declared.spec, config)
  const endpoints = endpointsFor(key.namespace, config)
  const vModel = { vModelId: key.name, owner: key.source }
  const reach = async (): Promise<Mesh | undefined> => (isEnabled ? findMesh(c, key.namespace, config) : undefined)

  if (declared.problem !== undefined) {
    const hasId = declared.spec && key.source !== 'isvc'
    const failure = {
      message: declared.problem,
      modelId: hasId ? modelIdOf(key.source, key.name, declared.spec) : undefined,
    }
    let reply: VModelStatus | undefined
    try {
      reply = await (await reach())?.getVModelStatus(vModel)
    } finally {
      await save(withInvalidSpec(status, failure, reply, endpoints))
    }
    return isEnabled && !reply ? { after: NO_MESH_MS } : {}
  }

  const targetModelId = modelIdOf(key.source, key.name, declared.spec)
  const mesh = await reach()
  if (!mesh) {
    await save(withoutMesh(status, targetModelId))
    return { after: NO_MESH_MS }
  }
  const request = {
    ...vModel,
    targetModelId,
    modelInfo: modelInfoOf(declared.spec),
    autoDeleteTargetModel: true,
    loadNow: !isLeaving && needsLoading(status),
  }
  const reply = await (c.dryRun ? mesh.getVModelStatus(vModel) : mesh.setVModel(request)).catch(
    async (error: unknown) => {
      if (isAlreadyExists(error)) {
        const message = 'the mesh has this name from a predictor of another kind, or this model with other details'
        await save({ ...status, lastFailureInfo: { reason: 'InvalidPredictorSpec', message } })
      }
      throw error
    },
  )
  const next = withReply(status, reply, endpoints, c.now())
  await save(next)
  return { after: pollDelayMs(next) }
}

/** Removes a predictor that no longer exists from the mesh, which then drops its models. */
export async function unregister(c: PassContext, key: PredictorKey): Promise<Again> {
  if (!(await enablementOf(c, key.namespace)).isEnabled) return {}
  const config = await loadConfig(c)
  await tellRuntimes(c, key, undefined, config)
  const mesh = await findMesh(c, key.namespace, config)
  // An InferenceService may never have been ours. If it was, the replay of etcd finds it once there is a mesh.
  if (!mesh) return key.source === 'isvc' ? {} : { after: NO_MESH_TO_DELETE_FROM_MS }
  if (!c.dryRun) await mesh.deleteVModel({ vModelId: key.name, owner: key.source })
  return {}
}

async function tellRuntimes(
  c: PassContext,
  key: PredictorKey,
  spec: PredictorSpec | undefined,
  config: Config,
): Promise<void> {
  const service = await c.get(Service, config.inferenceServiceName)
  if (changesDemand(service?.metadata.annotations?.[DEMAND_RECORD], { ...key, spec }))
    c.enqueue('runtimes', { namespace: key.namespace })
}
