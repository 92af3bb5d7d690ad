import { ConfigMap, Secret } from 'ebbtide/kinds'
import type { Config } from '../config/config.ts'
import { toBase64 } from '../encoding.ts'
import { copyFor, readEtcdSecret } from '../etcd/secret.ts'
import type { Runtime } from '../kinds.ts'
import { COMMON_LABELS, isManaged, MANAGED } from '../names.ts'
import { homeOf } from '../settings.ts'
import { ensure } from '../write/ensure.ts'
import type { RuntimeContext } from './context.ts'
import { typeConstraints } from './labels.ts'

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

/** Keeps what all the runtimes of a namespace mount, and removes it with the last of them. */
export async function keepSharedObjects(
  c: RuntimeContext,
  namespace: string,
  runtimes: readonly Runtime[],
  config: Config,
): Promise<void> {
  const isHome = namespace === homeOf(c.settings)
  const [constraints, copy] = await Promise.all([
    c.get(ConfigMap, CONSTRAINTS),
    isHome ? undefined : c.get(Secret, config.etcdSecretName),
  ])
  if (runtimes.length === 0) {
    for (const object of [constraints, copy]) if (object && isManaged(object.metadata)) await c.delete(object)
    return
  }
  await ensure(c, ConfigMap, constraints, {
    metadata: { name: CONSTRAINTS, labels: { ...constraints?.metadata.labels, ...COMMON_LABELS } },
    // A key cannot be in both.
    data: {},
    binaryData: {
      type_constraints: toBase64(typeConstraints(runtimes, config)),
      dataplane_api_config: toBase64(DATAPLANE_CONFIG),
    },
  })
  if (isHome) return
  await ensure(c, Secret, copy, {
    metadata: { name: config.etcdSecretName, labels: { ...copy?.metadata.labels, ...MANAGED } },
    data: copyFor(await readEtcdSecret(c, config), namespace),
  })
}
