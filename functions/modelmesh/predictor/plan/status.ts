import { timestamp } from 'ebbtide'
import type { z } from 'zod'
import type { Config } from '../../api/config.ts'
import type { predictorStatus } from '../../api/index.ts'
import type { ModelStatus, VModelStatus } from '../../clients/mesh/wire.ts'
import type { Awaited } from '../../readiness/plan.ts'

type Stored = z.output<typeof predictorStatus>
type Failure = NonNullable<Stored['lastFailureInfo']>

/** An InferenceService has no `transitionStatus` until one is decided. */
export type PredictorStatus = Omit<Stored, 'transitionStatus'> & { transitionStatus: Stored['transitionStatus'] | '' }
export type Endpoints = Required<Pick<Stored, 'grpcEndpoint' | 'httpEndpoint'>>

interface Decoded extends Pick<Failure, 'reason' | 'message'> {
  readonly state: Stored['activeModelState']
}

const NOWHERE_TO_RUN = 'There are no running instances that meet the label requirements of type '
const STATES: Partial<Record<ModelStatus['status'], Decoded['state']>> = {
  NOT_LOADED: 'Standby',
  LOADING: 'Loading',
  LOADED: 'Loaded',
}
/** A failure that lasts keeps its time for this long, so that polling it does not write on every pass. */
const FAILURE_TIME_KEPT_MS = 20_000

export function endpointsFor(namespace: string, config: Config): Endpoints {
  const { inferenceServiceName, inferenceServicePort, restProxy, tls } = config
  const host = `${inferenceServiceName}.${namespace}`
  return {
    grpcEndpoint: `grpc://${host}:${inferenceServicePort}`,
    httpEndpoint: restProxy.enabled ? `${tls.secretName ? 'https' : 'http'}://${host}:${restProxy.port}` : '',
  }
}

function isWaiting({ lastFailureInfo }: PredictorStatus): boolean {
  return lastFailureInfo?.reason === 'RuntimeUnhealthy'
}

export function needsLoading(status: PredictorStatus): boolean {
  const { activeModelState: active, targetModelState: target } = status
  return (
    active === 'Pending' || active === 'FailedToLoad' || target !== '' || (active === 'Loading' && isWaiting(status))
  )
}

/** The mesh sends no event when a first load ends, so one that is under way is polled. */
export function pollDelayMs(reply: VModelStatus, status: PredictorStatus): number | undefined {
  if (isWaiting(status)) return targetOf(reply)?.status === 'LOADING' ? 3000 : undefined
  return reply.activeModelStatus?.status === 'LOADING' ? 1000 : undefined
}

/** Which changes of the mesh's Pods can move this status on. */
export function awaitedBy(status: PredictorStatus): Awaited {
  const reason = status.lastFailureInfo?.reason
  return reason === undefined ? 'outage' : reason === 'ModelLoadFailed' ? 'pods' : 'placement'
}

export function withoutMesh(stored: PredictorStatus, modelId: string): PredictorStatus {
  const message = 'waiting for a runtime Pod to become ready'
  return { ...stored, available: false, lastFailureInfo: { reason: 'RuntimeUnhealthy', message, modelId } }
}

export function withReply(
  stored: PredictorStatus,
  reply: VModelStatus,
  endpoints: Endpoints,
  now: Date,
): PredictorStatus {
  const target = targetOf(reply)
  const transitions: Partial<Record<VModelStatus['status'], Stored['transitionStatus']>> = {
    DEFINED: 'UpToDate',
    TRANSITIONING: 'InProgress',
    TRANSITION_FAILED: decode(target).state === 'Loading' ? 'InProgress' : 'BlockedByFailedLoad',
  }
  const next = {
    ...withStates(stored, reply),
    transitionStatus: transitions[reply.status] ?? stored.transitionStatus,
    lastFailureInfo: failureOf(stored, target, reply.targetModelId, now),
  }
  return withAvailability(next, endpoints)
}

/** @param reply What the mesh says of the version that it had before, which goes on serving. */
export function withInvalidSpec(
  stored: PredictorStatus,
  failure: Pick<Failure, 'message' | 'modelId'>,
  reply: VModelStatus | undefined,
  endpoints: Endpoints,
): PredictorStatus {
  const next: PredictorStatus = {
    ...stored,
    transitionStatus: 'InvalidSpec',
    lastFailureInfo: { reason: 'InvalidPredictorSpec', ...failure },
  }
  return reply ? withAvailability(withStates(next, reply), endpoints) : next
}

function targetOf(reply: VModelStatus): ModelStatus | undefined {
  return reply.activeModelId === reply.targetModelId ? reply.activeModelStatus : reply.targetModelStatus
}

function withStates(stored: PredictorStatus, reply: VModelStatus): PredictorStatus {
  const isSettled = reply.activeModelId === reply.targetModelId
  const { activeModelStatus: active, targetModelStatus: target } = reply
  const copies = (isSettled ? [active] : [active, target])
    .filter((each) => [undefined, 'ModelLoadFailed'].includes(decode(each).reason))
    .flatMap((each) => each?.modelCopyInfos ?? [])
  return {
    ...stored,
    activeModelState: decode(active).state || stored.activeModelState,
    targetModelState: isSettled ? '' : target ? decode(target).state : stored.targetModelState,
    totalCopies: copies.length,
    failedCopies: copies.filter(({ copyStatus }) => copyStatus === 'LOADING_FAILED').length,
  }
}

function withAvailability(status: PredictorStatus, endpoints: Endpoints): PredictorStatus {
  const canServe = ['Standby', 'Loading', 'Loaded'].includes(status.activeModelState)
  return { ...status, ...endpoints, available: canServe && !isWaiting(status) }
}

function failureOf(
  stored: PredictorStatus,
  target: ModelStatus | undefined,
  modelId: string,
  now: Date,
): Failure | undefined {
  if (!target || target.status === 'LOADED') return undefined
  const { reason, message } = decode(target)
  if (!reason) return isWaiting(stored) && target.status === 'LOADING' ? stored.lastFailureInfo : undefined
  if (reason === 'ModelLoadFailed') {
    const copy = target.modelCopyInfos.find(({ copyStatus }) => copyStatus === 'LOADING_FAILED')
    return {
      reason,
      message,
      modelId,
      location: copy?.location || undefined,
      time: copy?.time ? timestamp(copy.time) : undefined,
    }
  }
  const earlier = stored.lastFailureInfo?.time
  const isRecent = now.getTime() - Date.parse(earlier ?? '') <= FAILURE_TIME_KEPT_MS
  return { reason, message, modelId, time: isRecent ? earlier : timestamp(now) }
}

function decode(model: ModelStatus | undefined): Decoded {
  if (!model) return { state: 'Pending' }
  const [error] = model.errors
  if (model.status !== 'LOADING_FAILED') {
    return {
      state: STATES[model.status] ?? '',
      ...(error === undefined ? {} : { reason: 'ModelLoadFailed', message: error }),
    }
  }
  if (!error?.startsWith(NOWHERE_TO_RUN)) return { state: 'FailedToLoad', reason: 'ModelLoadFailed', message: error }
  if (!error.endsWith('[_no_runtime]')) {
    return {
      state: 'Loading',
      reason: 'RuntimeUnhealthy',
      message: 'waiting for a Pod of a runtime that supports the model',
    }
  }
  return error.startsWith(`${NOWHERE_TO_RUN}rt:`)
    ? {
        state: 'FailedToLoad',
        reason: 'RuntimeNotRecognized',
        message: 'no enabled runtime has the name that is given',
      }
    : {
        state: 'FailedToLoad',
        reason: 'NoSupportingRuntime',
        message: 'no enabled runtime selects this model type and protocol',
      }
}
