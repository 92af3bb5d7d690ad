import { resource } from 'ebbtide'
import { z } from 'zod'

const optionalText = z.string().optional()

export const modelFormat = z.object({
  name: z.string().describe('The format, such as onnx or sklearn.'),
  version: optionalText.describe("The format's version, which is matched as text."),
})

export const storageFields = {
  path: optionalText.describe('Where the model is in the storage.'),
  schemaPath: optionalText.describe("Where the schema of the model's inputs and outputs is in the storage."),
  parameters: z.record(z.string(), z.string()).optional().describe("Override those of the storage Secret's entry."),
  key: optionalText.describe('The entry of the storage Secret that says how to reach the storage.'),
}

export const predictorSpec = z
  .object({
    serviceAccountName: optionalText.describe('Has no effect, except that a change reloads the model.'),
    modelType: modelFormat.describe("The model's format, by which a runtime is chosen."),
    path: optionalText.describe('Deprecated: use `storage.path`.'),
    schemaPath: optionalText.describe('Deprecated: use `storage.schemaPath`.'),
    storage: z
      .object({
        ...storageFields,
        persistentVolumeClaim: z
          .object({
            claimName: z.string().describe("The claim's name."),
            readOnly: z.boolean().optional().describe('Whether it would be mounted read-only.'),
          })
          .optional()
          .describe('Not supported: use the parameters `type: pvc` and `name`.'),
        s3: z
          .object({
            secretKey: z.string().describe('The entry of the storage Secret.'),
            bucket: optionalText.describe("The bucket, in place of that entry's."),
          })
          .optional()
          .describe('Deprecated: use `key` and `parameters`.'),
      })
      .optional()
      .describe('Where the model is loaded from.'),
    gpu: z
      .enum(['required', 'preferred'])
      .optional()
      .describe('Has no effect, except that a change reloads the model.'),
    runtime: z
      .object({ name: z.string().describe('The name of a ServingRuntime or a ClusterServingRuntime.') })
      .optional()
      .describe('The runtime to load it in. By default, any that selects the model type.'),
    protocolVersion: optionalText.describe('The inference protocol that the runtime must speak, such as grpc-v2.'),
  })
  .describe('The model to serve.')
export type PredictorSpec = z.output<typeof predictorSpec>

export const modelState = z.enum(['', 'Pending', 'Standby', 'Loading', 'Loaded', 'FailedToLoad'])
export const TRANSITIONS = ['UpToDate', 'InProgress', 'BlockedByFailedLoad', 'InvalidSpec'] as const

export const failureFields = {
  reason: z
    .enum([
      'ModelLoadFailed',
      'RuntimeUnhealthy',
      'NoSupportingRuntime',
      'RuntimeNotRecognized',
      'InvalidPredictorSpec',
    ])
    .optional()
    .describe('The cause, for programs.'),
  message: optionalText.describe('The cause, for people.'),
  location: optionalText.describe("The mesh's name for the Pod in which the load failed."),
  time: z.string().meta({ format: 'date-time' }).optional().describe('When it failed.'),
}

export const predictorStatus = z.object({
  available: z.boolean().default(false).describe('Whether the mesh takes inference requests for it.'),
  transitionStatus: z.enum(TRANSITIONS).default('UpToDate').describe('How far the latest spec is from serving.'),
  activeModelState: modelState.default('Pending').describe('The state of the model that gets the requests.'),
  targetModelState: modelState.default('').describe('The state of the model that is to replace it, if there is one.'),
  totalCopies: z.int().default(0).describe('The copies of both models in the mesh, failed ones included.'),
  failedCopies: z.int().default(0).describe('The copies that could not be loaded.'),
  grpcEndpoint: optionalText.describe('Where to send gRPC requests, inside the cluster.'),
  httpEndpoint: optionalText.describe('Where to send REST requests. Empty while the REST proxy is off.'),
  lastFailureInfo: z
    .object({ ...failureFields, modelId: optionalText.describe("The mesh's id of the model that failed.") })
    .optional()
    .describe('Why the latest spec is not serving. It goes when the model loads.'),
})

export const Predictor = resource('serving.kserve.io/v1alpha1', 'Predictor', {
  spec: predictorSpec,
  status: predictorStatus.meta({ default: {}, description: 'What the mesh says of the model.' }),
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
