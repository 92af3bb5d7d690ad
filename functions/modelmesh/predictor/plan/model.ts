import { hash } from 'node:crypto'
import { byteOrder } from 'ebbtide'
import type { PredictorSpec } from '../../api/index.ts'
import type { ModelInfo } from '../../clients/mesh/wire.ts'
import { isRecord } from '../../encoding.ts'

/** A predictor's spec, whatever its source. An invalid one may still have enough of a spec to keep a runtime up. */
export type Declared =
  | { readonly spec: PredictorSpec; readonly problem?: undefined }
  | { readonly spec?: PredictorSpec | undefined; readonly problem: string }

export function declaredBy(spec: PredictorSpec): Declared {
  const { s3, persistentVolumeClaim, path, schemaPath, parameters, key } = spec.storage ?? {}
  const problem = [
    path !== undefined && spec.path && 'path and storage.path cannot both be set',
    schemaPath !== undefined && spec.schemaPath !== undefined && 'schemaPath and storage.schemaPath cannot both be set',
    persistentVolumeClaim && 'storage.persistentVolumeClaim is not supported: use the parameters type: pvc and name',
    s3 &&
      [path, schemaPath, parameters, key].some((field) => field !== undefined) &&
      'storage.s3 cannot be set beside other fields of storage',
  ].find(Boolean)
  return problem ? { spec, problem } : { spec }
}

/** The labels that a runtime must have to serve the model, with bars between. */
export function typeOf({ runtime, modelType: { name, version }, protocolVersion }: PredictorSpec): string {
  if (runtime?.name) return `rt:${runtime.name}`
  return `mt:${name}${version === undefined ? '' : `:${version}`}${protocolVersion === undefined ? '' : `|pv:${protocolVersion}`}`
}

/** It must equal upstream's to the byte, or taking over a cluster would load every model again. */
export function modelIdOf(source: string, name: string, spec: PredictorSpec): string {
  return `${name}__${source}-${hash('sha1', hashInputOf(spec)).slice(0, 10)}`
}

export function hashInputOf(spec: PredictorSpec): string {
  const { modelType, storage, runtime } = spec
  const claim = storage?.persistentVolumeClaim
  return canonicalJson({
    serviceAccountName: spec.serviceAccountName,
    modelType: { name: modelType.name, version: modelType.version },
    path: spec.path ?? '',
    schemaPath: spec.schemaPath,
    storage: storage && {
      path: storage.path,
      schemaPath: storage.schemaPath,
      parameters: storage.parameters && sorted(storage.parameters),
      key: storage.key,
      persistentVolumeClaim: claim && { claimName: claim.claimName, readOnly: claim.readOnly || undefined },
      s3: storage.s3 && { secretKey: storage.s3.secretKey, bucket: storage.s3.bucket },
    },
    gpu: spec.gpu,
    runtime: runtime && { name: runtime.name },
    protocolVersion: spec.protocolVersion,
  })
}

export function modelInfoOf(spec: PredictorSpec): ModelInfo {
  const { storage, modelType } = spec
  const bucket = storage?.s3?.bucket
  const parameters = sorted(storage?.parameters ?? (bucket === undefined ? {} : { bucket }))
  // Without `storage`, upstream ignores both paths, and the mesh refuses a known model whose description differs.
  return {
    type: typeOf(spec),
    path: (storage && (storage.path ?? spec.path)) ?? '',
    key: canonicalJson({
      storage_key: storage?.key ?? storage?.s3?.secretKey,
      storage_params: parameters.size > 0 ? parameters : undefined,
      model_type: { name: modelType.name, version: modelType.version },
      schema_path: storage && (storage.schemaPath ?? spec.schemaPath),
    }),
  }
}

/** A Map, because an object would move keys that look like integers to the front. */
function sorted(parameters: Readonly<Record<string, string>>): Map<string, string> {
  return new Map(Object.entries(parameters).sort(([a], [b]) => byteOrder(a, b)))
}

/** As Go's encoder writes it. */
function canonicalJson(value: unknown): string {
  if (!isRecord(value)) {
    return JSON.stringify(value).replace(
      /[<>&\u2028\u2029]/g,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    )
  }
  const members = (value instanceof Map ? [...value] : Object.entries(value)).filter(([, each]) => each !== undefined)
  return `{${members.map(([key, each]) => `${canonicalJson(key)}:${canonicalJson(each)}`).join(',')}}`
}
