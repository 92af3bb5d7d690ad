import { kind, type ObjectOf, resource } from 'ebbtide'
import type { Affinity, Container, Toleration, Volume } from 'ebbtide/types/core/v1'
import { z } from 'zod'

const V1ALPHA1 = 'serving.kserve.io/v1alpha1'
export const ANNOTATION_PREFIX = 'serving.kserve.io/'

const optionalText = z.string().optional()
const textMap = z.record(z.string(), z.string())
const named = z.object({ name: z.string() })
const modelFormat = z.object({ name: z.string(), version: optionalText })
const storageFields = {
  path: optionalText.describe('Where the model is in the storage'),
  schemaPath: optionalText,
  parameters: textMap.optional().describe("Override those of the storage Secret's entry"),
  key: optionalText.describe('The entry of the storage Secret'),
}

export const predictorSpec = z.object({
  serviceAccountName: optionalText,
  modelType: modelFormat,
  path: optionalText.describe('Deprecated: use storage.path'),
  schemaPath: optionalText.describe('Deprecated: use storage.schemaPath'),
  storage: z
    .object({
      ...storageFields,
      persistentVolumeClaim: z
        .object({ claimName: z.string(), readOnly: z.boolean().optional() })
        .optional()
        .describe('Not supported: use the parameters type: pvc and name'),
      s3: z.object({ secretKey: z.string(), bucket: optionalText }).optional().describe('Deprecated: use key'),
    })
    .optional(),
  gpu: z.enum(['required', 'preferred']).optional(),
  runtime: named.optional().describe('By default, any runtime that selects the model type'),
  protocolVersion: optionalText,
})
export type PredictorSpec = z.output<typeof predictorSpec>

const modelState = z.enum(['', 'Pending', 'Standby', 'Loading', 'Loaded', 'FailedToLoad'])
const TRANSITIONS = ['UpToDate', 'InProgress', 'BlockedByFailedLoad', 'InvalidSpec'] as const
const failureFields = {
  reason: z
    .enum([
      'ModelLoadFailed',
      'RuntimeUnhealthy',
      'NoSupportingRuntime',
      'RuntimeNotRecognized',
      'InvalidPredictorSpec',
    ])
    .optional(),
  message: optionalText,
  location: optionalText,
  time: z.string().meta({ format: 'date-time' }).optional(),
}

export const predictorStatus = z.object({
  available: z.boolean().default(false),
  transitionStatus: z.enum(TRANSITIONS).default('UpToDate'),
  activeModelState: modelState.default('Pending'),
  targetModelState: modelState.default(''),
  totalCopies: z.int().default(0),
  failedCopies: z.int().default(0),
  grpcEndpoint: optionalText,
  httpEndpoint: optionalText,
  lastFailureInfo: z.object({ ...failureFields, modelId: optionalText }).optional(),
})

export const Predictor = resource(V1ALPHA1, 'Predictor', {
  spec: predictorSpec,
  status: predictorStatus.meta({ default: {} }),
  ready: false,
  columns: [
    { name: 'Type', jsonPath: '.spec.modelType.name' },
    { name: 'Available', jsonPath: '.status.available', type: 'boolean' },
    { name: 'ActiveModel', jsonPath: '.status.activeModelState' },
    { name: 'TargetModel', jsonPath: '.status.targetModelState' },
    { name: 'Transition', jsonPath: '.status.transitionStatus' },
    { name: 'Age', jsonPath: '.metadata.creationTimestamp', type: 'date' },
  ],
})

const block = z.object({
  storageUri: optionalText,
  storage: z.object(storageFields).optional(),
  protocolVersion: optionalText,
})
const framework = block.optional()

/** KServe's own kind. Its CRD is not ours to replace, and may be missing. */
export const InferenceService = resource('serving.kserve.io/v1beta1', 'InferenceService', {
  crd: false,
  spec: z.object({
    predictor: z
      .object({
        model: block.extend({ modelFormat: modelFormat.optional(), runtime: optionalText }).optional(),
        xgboost: framework,
        lightgbm: framework,
        sklearn: framework,
        tensorflow: framework,
        onnx: framework,
        pytorch: framework,
        triton: framework,
        pmml: framework,
      })
      .default({}),
  }),
  status: z.object({
    url: z.string(),
    components: z.object({
      predictor: z.object({ url: optionalText, grpcUrl: optionalText, restUrl: optionalText }).optional(),
    }),
    conditions: z.array(z.looseObject({ type: z.string(), status: z.string(), lastTransitionTime: optionalText })),
    modelStatus: z.object({
      transitionStatus: z.enum(['', ...TRANSITIONS]).optional(),
      states: z.object({ activeModelState: modelState.optional(), targetModelState: modelState.optional() }).optional(),
      copies: z.object({ failedCopies: z.int().optional(), totalCopies: z.int().optional() }).optional(),
      lastFailureInfo: z.object({ ...failureFields, modelRevisionName: optionalText }).optional(),
    }),
  }),
})

/** Part of a Pod. Only what is read here is checked; the API server checks the rest in the Deployment. */
function podPart<T>(shape: z.ZodRawShape = {}): z.ZodType<T> {
  return z.looseObject(shape) as z.ZodType as z.ZodType<T>
}

const env = z.array(podPart<NonNullable<Container['env']>[number]>(named.shape)).optional()

const runtimeSpec = z.looseObject({
  multiModel: z.boolean().optional().describe('Only runtimes that set this are run by ModelMesh'),
  disabled: z.boolean().optional(),
  replicas: z.int().optional().describe('From 0 to 65535; by default podsPerRuntime of the config'),
  supportedModelFormats: z
    .array(z.looseObject({ ...modelFormat.shape, autoSelect: z.boolean().optional() }))
    .optional(),
  protocolVersions: z.array(z.string()).optional(),
  grpcEndpoint: optionalText.describe('For model management: port:NUMBER or unix:PATH'),
  grpcDataEndpoint: optionalText.describe('For inference: port:NUMBER or unix:PATH'),
  storageHelper: z.object({ disabled: z.boolean().optional() }).optional(),
  builtInAdapter: z
    .object({
      serverType: optionalText,
      runtimeManagementPort: z.int().optional(),
      memBufferBytes: z.int().optional(),
      modelLoadingTimeoutMillis: z.int().optional(),
      env,
    })
    .optional(),
  containers: z.array(
    podPart<Container>({
      ...named.shape,
      image: optionalText,
      env,
      ports: z.array(podPart({ name: optionalText, containerPort: z.int() })).optional(),
      volumeMounts: z.array(podPart({ ...named.shape, mountPath: z.string() })).optional(),
    }),
  ),
  volumes: z.array(podPart<Volume>(named.shape)).optional(),
  nodeSelector: textMap.optional(),
  affinity: podPart<Affinity>().optional(),
  tolerations: z.array(podPart<Toleration>()).optional(),
  labels: textMap.optional(),
  annotations: textMap.optional(),
  imagePullSecrets: z.array(z.object({ name: optionalText })).optional(),
})
export type RuntimeSpec = z.output<typeof runtimeSpec>

const runtimeOptions = {
  spec: runtimeSpec,
  ready: false,
  columns: [
    { name: 'Disabled', jsonPath: '.spec.disabled', type: 'boolean' },
    { name: 'ModelType', jsonPath: '.spec.supportedModelFormats[*].name' },
    { name: 'Containers', jsonPath: '.spec.containers[*].name' },
    { name: 'Age', jsonPath: '.metadata.creationTimestamp', type: 'date' },
  ],
} as const

export const ServingRuntime = resource(V1ALPHA1, 'ServingRuntime', runtimeOptions)
export const ClusterServingRuntime = resource(V1ALPHA1, 'ClusterServingRuntime', {
  ...runtimeOptions,
  scope: 'Cluster',
})
export type Runtime = ObjectOf<typeof ServingRuntime> | ObjectOf<typeof ClusterServingRuntime>

export const ServiceMonitor = kind<{ spec?: Record<string, unknown> }>()('monitoring.coreos.com/v1', 'ServiceMonitor')
