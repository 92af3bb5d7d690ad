import { z } from 'zod'
import type { Method } from '../grpc.ts'

/** The part of the mesh's management API that is used here. Only the numbers and types reach the wire. */
export const MESH_PROTO = `
syntax = "proto3";
message SetRequest {
  string vModelId = 1;
  string targetModelId = 2;
  ModelInfo modelInfo = 4;
  bool autoDeleteTargetModel = 5;
  bool loadNow = 6;
  string owner = 10;
}
message VModelRef { string vModelId = 1; string owner = 2; }
message Nothing {}
message ModelInfo { string type = 1; string path = 2; string key = 3; }
message VModelStatus {
  enum State { NOT_FOUND = 0; DEFINED = 1; TRANSITIONING = 2; TRANSITION_FAILED = 3; UNKNOWN = 5; }
  State status = 1;
  string activeModelId = 2;
  string targetModelId = 3;
  ModelStatus activeModelStatus = 4;
  ModelStatus targetModelStatus = 5;
  string owner = 6;
}
message ModelStatus {
  enum State { NOT_FOUND = 0; NOT_LOADED = 1; LOADING = 2; LOADED = 3; LOADING_FAILED = 4; UNKNOWN = 5; }
  message Copy { string location = 1; State copyStatus = 2; uint64 time = 3; }
  State status = 1;
  repeated string errors = 2;
  repeated Copy modelCopyInfos = 3;
}`

function method(name: string, request: string, response: string): Method {
  return { path: `/mmesh.ModelMesh/${name}`, proto: MESH_PROTO, request, response }
}

export const MESH_METHODS = {
  setVModel: method('setVModel', 'SetRequest', 'VModelStatus'),
  getVModelStatus: method('getVModelStatus', 'VModelRef', 'VModelStatus'),
  deleteVModel: method('deleteVModel', 'VModelRef', 'Nothing'),
}

export interface VModelRef {
  readonly vModelId: string
  readonly owner: string
}

export interface ModelInfo {
  readonly type: string
  readonly path: string
  readonly key: string
}

export interface SetRequest extends VModelRef {
  readonly targetModelId: string
  readonly modelInfo: ModelInfo
  readonly autoDeleteTargetModel: boolean
  readonly loadNow: boolean
}

/** A later mesh may know more states. */
const modelState = z
  .enum(['NOT_FOUND', 'NOT_LOADED', 'LOADING', 'LOADED', 'LOADING_FAILED', 'UNKNOWN'])
  .catch('UNKNOWN')
const LAST_TIME_MS = Date.UTC(9999, 0)

const modelStatus = z
  .object({
    status: modelState,
    errors: z.array(z.string()),
    modelCopyInfos: z.array(
      z.object({ location: z.string(), copyStatus: modelState, time: z.number().max(LAST_TIME_MS).catch(0) }),
    ),
  })
  .nullish()
  .transform((status) => status ?? undefined)

export const vModelStatus = z.object({
  status: z.enum(['NOT_FOUND', 'DEFINED', 'TRANSITIONING', 'TRANSITION_FAILED', 'UNKNOWN']).catch('UNKNOWN'),
  activeModelId: z.string(),
  targetModelId: z.string(),
  activeModelStatus: modelStatus,
  targetModelStatus: modelStatus,
})

export type VModelStatus = z.output<typeof vModelStatus>
export type ModelStatus = NonNullable<z.output<typeof modelStatus>>
