import { type ObjectOf, resource } from 'ebbtide'
import { affinity, localObjectReference, toleration } from 'ebbtide/schemas'
import type { Container, EnvVar, Volume } from 'ebbtide/types/core/v1'
import { z } from 'zod'
import { modelFormat } from './predictor.ts'

const V1ALPHA1 = 'serving.kserve.io/v1alpha1'
const optionalText = z.string().optional()
const textMap = z.record(z.string(), z.string())
const nameOf = (what: string): z.ZodString => z.string().describe(`The ${what}'s name.`)

/**
 * Part of a Pod. Only what is read here is checked, and the API server checks the rest in the Deployment. The schemas
 * of `ebbtide/schemas` would refuse stored runtimes that work, such as one with `cpu: 0.5`.
 */
function podPart<T>(shape: z.ZodRawShape): z.ZodType<T> {
  return z.looseObject(shape) as z.ZodType as z.ZodType<T>
}

const env = z.array(podPart<EnvVar>({ name: nameOf('variable') })).optional()

const container = podPart<Container>({
  name: nameOf('container'),
  image: optionalText.describe('Its image.'),
  env: env.describe('Its environment variables.'),
  ports: z
    .array(
      podPart({
        name: optionalText.describe('Any name but grpc, http and prometheus.'),
        containerPort: z.int().describe('Any port but 8080, 8085, 8089, 8090 and 11881 to 11899.'),
      }),
    )
    .optional()
    .describe('The ports that it listens on.'),
  volumeMounts: z
    .array(podPart({ name: nameOf('volume'), mountPath: z.string().describe('Where it is mounted.') }))
    .optional()
    .describe('Its mounts. The models are added, at /models.'),
})

const runtimeSpec = z
  .looseObject({
    multiModel: z.boolean().optional().describe('Only runtimes that set this are run by ModelMesh.'),
    disabled: z.boolean().optional().describe("Removes the runtime's Deployment, and places no model in it."),
    replicas: z
      .int()
      .optional()
      .describe('From 0 to 65535, and not beside an autoscaler. By default `podsPerRuntime` of the config.'),
    supportedModelFormats: z
      .array(
        z.looseObject({
          ...modelFormat.shape,
          autoSelect: z.boolean().optional().describe('Takes predictors of this format that name no runtime.'),
        }),
      )
      .optional()
      .describe('The formats that it can load.'),
    protocolVersions: z
      .array(z.string())
      .optional()
      .describe('The inference protocols that it speaks, such as grpc-v2.'),
    grpcEndpoint: optionalText.describe('Where it loads and unloads models: `port:NUMBER` or `unix:PATH`.'),
    grpcDataEndpoint: optionalText.describe('Where it takes inference requests: `port:NUMBER` or `unix:PATH`.'),
    storageHelper: z
      .object({ disabled: z.boolean().optional().describe('Leaves it out, for a server that fetches its own models.') })
      .optional()
      .describe('The puller, a container that downloads models where there is no built-in adapter.'),
    builtInAdapter: z
      .object({
        serverType: optionalText.describe("One of the config's `builtInServerTypes`, and the server container's name."),
        runtimeManagementPort: z.int().optional().describe('The port at which the adapter reaches the server.'),
        memBufferBytes: z.int().optional().describe("How much of the server's memory request is kept free of models."),
        modelLoadingTimeoutMillis: z.int().optional().describe('How long one model may take to load.'),
        env: env.describe("Environment variables that add to the adapter's, or replace them."),
      })
      .optional()
      .describe('Adds a container that downloads models and loads them into a known model server.'),
    containers: z.array(container).describe('The model server and its sidecars, as in a Pod.'),
    volumes: z
      .array(podPart<Volume>({ name: nameOf('volume') }))
      .optional()
      .describe('Further volumes, as in a Pod.'),
    nodeSelector: textMap.optional().describe('The labels that a node must have to run its Pods.'),
    affinity: affinity
      .optional()
      .describe('As in a Pod. Each node term also gets the architectures that the mesh runs on.'),
    tolerations: z.array(toleration).optional().describe('As in a Pod.'),
    labels: textMap.optional().describe("Labels for its Pods, over the config's `runtimePodLabels`."),
    annotations: textMap.optional().describe("Annotations for its Pods, over the config's `runtimePodAnnotations`."),
    imagePullSecrets: z
      .array(localObjectReference.extend({ name: nameOf('Secret').optional() }))
      .optional()
      .describe("Pull secrets for its Pods, beside the config's."),
  })
  .describe('A model server, and the models that it can load.')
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
