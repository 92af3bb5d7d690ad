import { ConfigMap } from 'ebbtide/kinds'
import type { Config } from '../../api/config.ts'
import type { Runtime } from '../../api/index.ts'
import { assertAsRead, COMMON_LABELS, isManaged, notOurs } from '../../api/names.ts'
import { toBase64 } from '../../encoding.ts'
import { typeConstraints } from '../plan/labels.ts'
import type { RuntimesContext } from '../uses.ts'

const CONSTRAINTS = 'tc-config'

/** Where the mesh finds the model's name in each inference request. */
const ID_PATHS = {
  'inference.GRPCInferenceService/ModelInfer': [1],
  'inference.GRPCInferenceService/ModelMetadata': [1],
  'org.pytorch.serve.grpc.inference.InferenceAPIsService/Predictions': [1],
  'tensorflow.serving.PredictionService/Predict': [1, 1],
}
const DATAPLANE_CONFIG = JSON.stringify({
  rpcConfigs: Object.fromEntries(
    Object.entries(ID_PATHS).map(([method, idExtractionPath]) => [method, { idExtractionPath, vModelId: true }]),
  ),
  allowOtherRpcs: true,
})

/** Writes the ConfigMap that all the runtimes of a namespace mount, and removes it with the last. Returns why it cannot. */
export async function writeTcConfig(
  c: RuntimesContext,
  runtimes: readonly Runtime[],
  config: Config,
): Promise<string | undefined> {
  const constraints = await c.get(ConfigMap, CONSTRAINTS)
  if (constraints && !isManaged(constraints.metadata)) return notOurs('ConfigMap', CONSTRAINTS)
  if (runtimes.length === 0) return constraints && void (await c.delete(constraints))
  await c.createOrPatch(
    ConfigMap,
    { name: CONSTRAINTS, labels: COMMON_LABELS },
    { stored: constraints },
    (map, found) => {
      assertAsRead(constraints, found)
      // A key cannot be in both `data` and `binaryData`.
      map.data = undefined
      map.binaryData = {
        type_constraints: toBase64(typeConstraints(runtimes, config)),
        dataplane_api_config: toBase64(DATAPLANE_CONFIG),
      }
    },
  )
  return undefined
}
