import { type FunctionSet, functionSet } from 'ebbtide'
import { configKeeper } from './config/index.ts'
import { etcdSecretKeeper } from './etcd-secret/write.ts'
import { modelEvents } from './model-events/index.ts'
import { type Features, featuresOf } from './features.ts'
import { ClusterServingRuntime, ServingRuntime } from './api/kinds.ts'
import { checkPlugIns, type PredictorSource } from './api/predictor-source.ts'
import { plugInMembers } from './plug-ins.ts'
import { inferenceService, predictor } from './predictor/index.ts'
import { runtimes } from './runtimes/index.ts'
import { runtimeWebhook } from './webhooks/runtime.ts'
import { service } from './service/write.ts'
import { runtimeDefaults, type Switches, selectionSettings, UPSTREAM_FLAGS, type Variables } from './settings.ts'

export type { PredictorRef, PredictorSource, SourcedPredictor } from './api/predictor-source.ts'

interface ModelMeshOptions {
  /** Stores of predictors outside Kubernetes. */
  readonly sources?: readonly PredictorSource[]
  /** Upstream's environment variables, which map to settings of the runtime. By default the process's. */
  readonly env?: Variables
}

/** Makes the modelmesh set, which then also serves the predictors of these sources. */
export function modelMesh({ sources = [], env = process.env }: ModelMeshOptions = {}): FunctionSet {
  checkPlugIns(sources)
  const membersFor = (switches: Switches): Members => membersOf(featuresOf(switches, sources))
  return functionSet('modelmesh', membersFor({ inferenceServices: 'auto', clusterRuntimes: 'auto', secrets: 'auto' }), {
    defaults: runtimeDefaults(env),
    aliases: UPSTREAM_FLAGS,
    selection: {
      settings: selectionSettings,
      choose: (switches) => ({ 'inference-service': undefined, ...membersFor(switches) }),
    },
  })
}

type Members = FunctionSet['declared']

function membersOf(features: Features): Members {
  const [inferenceServices] = features.inferenceServices
  return {
    config: configKeeper(['service', 'runtimes', ...(features.plugIns.length > 0 ? ['plug-ins'] : [])]),
    service,
    runtimes: runtimes(features),
    'etcd-secret': etcdSecretKeeper(features),
    predictor: predictor(features),
    ...(inferenceServices ? { 'inference-service': inferenceService(inferenceServices, features) } : {}),
    'model-events': modelEvents(features),
    'check-runtime': runtimeWebhook(ServingRuntime),
    'check-cluster-runtime': runtimeWebhook(ClusterServingRuntime),
    ...plugInMembers(features),
  }
}

/** The set as it is shipped, with no further sources. */
export default modelMesh()
