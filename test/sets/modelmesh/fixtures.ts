import { ConfigMap, Deployment, EndpointSlice, Secret } from 'ebbtide/kinds'
import { stringify } from 'yaml'
import { InferenceService, Predictor, ServingRuntime } from '../../../functions/modelmesh/api/index.ts'
import { prefixed } from './cases.ts'

export const SERVICE = 'modelmesh-serving'

/** What a test does in one namespace. */
export function fixturesIn(sandbox, namespace) {
  const { kube } = sandbox
  const at = (name) => ({ namespace, name })
  const here = {
    namespace,
    at,
    get: (kind, name) => kube.get(kind, at(name)),
    patch: (kind, name, changes) => kube.patch(kind, at(name), changes),
    remove: (kind, name) => kube.delete(kind, at(name)),
    secret: (name, stringData) => kube.apply(Secret, { metadata: at(name), stringData }),
    configure: (config) =>
      kube.apply(ConfigMap, {
        metadata: at('model-serving-config'),
        data: { 'config.yaml': typeof config === 'string' ? config : stringify(config) },
      }),
    runtime: (name, spec = {}, annotations = {}) =>
      kube.apply(ServingRuntime, {
        metadata: { ...at(name), annotations: prefixed(annotations) },
        spec: runtimeSpec(spec),
      }),
    predictor: (name, spec = {}) =>
      kube.apply(Predictor, {
        metadata: at(name),
        spec: { modelType: { name: 'clay' }, storage: { path: name }, ...spec },
      }),
    inferenceService: ({ name, annotations, predictor }) =>
      kube.apply(InferenceService, {
        metadata: { ...at(name), annotations: prefixed({ deploymentMode: 'ModelMesh', ...annotations }) },
        spec: { predictor },
      }),
    deployment: (runtime) => here.get(Deployment, `${SERVICE}-${runtime}`),
    status: async (name, kind = Predictor) => (await here.get(kind, name)).status,
    reasons: async (name) => (await sandbox.events(namespace, name)).map(({ reason }) => reason),
    /** No Pod can serve here, and slices of IP addresses cannot hold loopback ones, so this one is of host names. */
    advertise: (mesh, ready = true, name = 'fake', address = '127.0.0.1') =>
      kube.apply(EndpointSlice, {
        metadata: { ...at(name), labels: { 'kubernetes.io/service-name': SERVICE } },
        addressType: 'FQDN',
        ports: [{ name: 'grpc', port: mesh.port }],
        endpoints: [{ addresses: [address], conditions: { ready } }],
      }),
  }
  return here
}

export function runtimeSpec(spec = {}) {
  return {
    multiModel: true,
    grpcEndpoint: 'port:7000',
    supportedModelFormats: [{ name: 'clay', autoSelect: true }],
    containers: [{ name: 'server', image: 'example.test/server:1' }],
    ...spec,
  }
}
