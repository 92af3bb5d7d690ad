import { type FunctionSet, functionSet } from 'ebbtide'
import { ClusterServingRuntime, InferenceService, ServingRuntime } from './api/index.ts'
import { checkPlugIns, type PredictorSource } from './api/predictor-source.ts'
import { configReconciler } from './config/index.ts'
import { etcdSecretReconciler } from './etcd-secret/index.ts'
import { type Features, switched } from './features.ts'
import { modelEvents } from './model-events/index.ts'
import { plugInMembers } from './plug-ins.ts'
import { inferenceServiceReconciler, predictorReconciler } from './predictor/index.ts'
import { readinessReconciler } from './readiness/index.ts'
import { runtimesReconciler } from './runtimes/index.ts'
import { serviceReconciler } from './service/index.ts'
import { runtimeDefaults, type Switches, selectionSettings, UPSTREAM_FLAGS, type Variables } from './settings.ts'
import { runtimeWebhook } from './webhooks/runtime.ts'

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
  const membersFor = (switches: Switches): Members => membersOf({ switches, plugIns: sources })
  return functionSet('modelmesh', membersFor({ inferenceServices: 'auto', clusterRuntimes: 'auto', secrets: 'auto' }), {
    defaults: runtimeDefaults(env),
    aliases: UPSTREAM_FLAGS,
    selection: {
      settings: selectionSettings,
      comesWith: { readiness: 'predictor' },
      choose: (switches) => ({ 'inference-service': undefined, ...membersFor(switches) }),
    },
  })
}

type Members = FunctionSet['declared']

function membersOf(features: Features): Members {
  const [inferenceServices] = switched([InferenceService], features)
  return {
    config: configReconciler([
      'service',
      'runtimes',
      'readiness',
      ...(features.plugIns.length > 0 ? ['plug-ins'] : []),
    ]),
    service: serviceReconciler,
    runtimes: runtimesReconciler(features),
    'etcd-secret': etcdSecretReconciler(features),
    readiness: readinessReconciler,
    predictor: predictorReconciler(features),
    ...(inferenceServices ? { 'inference-service': inferenceServiceReconciler(inferenceServices) } : {}),
    'model-events': modelEvents(features),
    'check-runtime': runtimeWebhook(ServingRuntime),
    'check-cluster-runtime': runtimeWebhook(ClusterServingRuntime),
    ...plugInMembers(features),
  }
}

/** The set as it is shipped, with no further sources. */
export default modelMesh()
