import { Service } from 'ebbtide/kinds'
import type { Config } from '../api/config.ts'
import type { PredictorSpec } from '../api/index.ts'
import { connectToMesh, hasFixedAddress, isAlreadyExists, type Mesh, readAddresses } from '../clients/mesh/mesh.ts'
import type { VModelStatus } from '../clients/mesh/wire.ts'
import { loadConfig } from '../config/read.ts'
import { type Awaited, recheckDelayMs } from '../readiness/plan.ts'
import { subscribeToReadiness } from '../readiness/read.ts'
import { enablementOf } from '../scope.ts'
import { changesDemand, DEMAND_RECORD } from './plan/demand.ts'
import type { PredictorKey } from './plan/keys.ts'
import { type Declared, modelIdOf, modelInfoOf } from './plan/model.ts'
import {
  awaitedBy,
  endpointsFor,
  needsLoading,
  type PredictorStatus,
  pollDelayMs,
  withInvalidSpec,
  withoutMesh,
  withReply,
} from './plan/status.ts'
import type { PredictorContext } from './uses.ts'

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

/** Nothing tells of the Pods behind a fixed address. */
const FIXED_ADDRESS_POLL_MS = 30_000
/** The bridge keeps a deleted object's key, and what triggers it, only while it has a run ahead. */
const DELETED_POLL_MS = 3_600_000

/** Registers a predictor with the mesh, and stores what the mesh says of it. */
export async function register(c: PredictorContext, key: PredictorKey, subject: Subject): Promise<Again> {
  const { isEnabled } = await enablementOf(c, key.namespace)
  if (!isEnabled && subject.declared.problem === undefined) return {}
  const config = await loadConfig(c)
  if (!isEnabled) {
    await sync(c, key, subject, config, [])
    return {}
  }
  await tellRuntimes(c, key, subject.declared.spec, config)
  const addresses = await readAddresses(c, key.namespace, config)
  const awaited = await retriedOnNewPods(c, sync(c, key, subject, config, addresses))
  if (typeof awaited === 'number') return { after: awaited }
  if (awaited === 'placement' && hasFixedAddress(config)) return { after: FIXED_ADDRESS_POLL_MS }
  return { after: await waitFor(c, awaited, addresses) }
}

/** Removes a predictor that no longer exists from the mesh, which then drops its models. */
export async function unregister(c: PredictorContext, key: PredictorKey): Promise<Again> {
  if (!(await enablementOf(c, key.namespace)).isEnabled) return {}
  const config = await loadConfig(c)
  await tellRuntimes(c, key, undefined, config)
  const addresses = await readAddresses(c, key.namespace, config)
  if (addresses.length === 0) {
    // An InferenceService may never have been ours. If it was, `model-events` finds it in etcd once there is a mesh.
    return key.source === 'isvc' ? {} : { after: (await waitFor(c, 'pods', addresses)) ?? DELETED_POLL_MS }
  }
  const remove = async (): Promise<void> => {
    const mesh = await connectToMesh(c, key.namespace, config, addresses)
    if (!c.dryRun) await mesh?.deleteVModel({ vModelId: key.name, owner: key.source })
  }
  await retriedOnNewPods(c, remove())
  return {}
}

/** Subscribes to what is awaited, and returns when to run again even if it does not come. */
async function waitFor(
  c: PredictorContext,
  awaited: Awaited,
  addresses: readonly string[],
): Promise<number | undefined> {
  return recheckDelayMs(awaited, await subscribeToReadiness(c, awaited), addresses, c.now())
}

/** If the work fails, a change of the ready Pods or of the TLS Secret cuts the backoff short. */
async function retriedOnNewPods<T>(c: PredictorContext, work: Promise<T>): Promise<T> {
  try {
    return await work
  } catch (error) {
    if (!c.signal.aborted) await subscribeToReadiness(c, 'pods')
    throw error
  }
}

/** Returns what the stored status now waits for, or the time until it is polled. */
async function sync(
  c: PredictorContext,
  key: PredictorKey,
  { declared, status, isLeaving, save }: Subject,
  config: Config,
  addresses: readonly string[],
): Promise<Awaited | number> {
  const endpoints = endpointsFor(key.namespace, config)
  const vModel = { vModelId: key.name, owner: key.source }
  const connect = (): Promise<Mesh | undefined> => connectToMesh(c, key.namespace, config, addresses)

  if (declared.problem !== undefined) {
    const hasId = declared.spec && key.source !== 'isvc'
    const failure = {
      message: declared.problem,
      modelId: hasId ? modelIdOf(key.source, key.name, declared.spec) : undefined,
    }
    let reply: VModelStatus | undefined
    try {
      reply = await (await connect())?.getVModelStatus(vModel)
    } finally {
      await save(withInvalidSpec(status, failure, reply, endpoints))
    }
    return reply ? 'outage' : 'pods'
  }

  const targetModelId = modelIdOf(key.source, key.name, declared.spec)
  const mesh = await connect()
  if (!mesh) {
    await save(withoutMesh(status, targetModelId))
    return 'pods'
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
  return pollDelayMs(reply, next) ?? awaitedBy(next)
}

async function tellRuntimes(
  c: PredictorContext,
  key: PredictorKey,
  spec: PredictorSpec | undefined,
  config: Config,
): Promise<void> {
  const service = await c.get(Service, config.inferenceServiceName)
  if (changesDemand(service?.metadata.annotations?.[DEMAND_RECORD], { ...key, spec }))
    c.enqueue('runtimes', { namespace: key.namespace })
}
