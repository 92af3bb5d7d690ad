import { settings } from '../../api/settings.ts'
import { isNamespaceName } from '../../kube/names.ts'
import { positiveDuration } from '../../util/duration.ts'
import { text } from '../../util/text-schemas.ts'

const namespace = text.optional.refine((name) => !name || isNamespaceName(name), 'expected the name of one namespace')

export const clusterSettings = settings({
  kubeconfig: {
    name: 'KUBECONFIG',
    schema: text.optional,
    help: "the cluster; by default the pod's, else ~/.kube/config",
  },
  namespace: {
    name: 'POD_NAMESPACE',
    flag: 'namespace',
    schema: namespace,
    help: "where the set keeps its Leases and state; by default the pod's or the context's namespace",
  },
  watchNamespace: { name: 'WATCH_NAMESPACE', schema: namespace, help: 'work in this namespace only' },
  functions: {
    name: 'FUNCTIONS',
    schema: text.optional,
    help: 'run only these functions, with commas between; -NAME leaves one out',
  },
  instance: {
    name: 'CONTROLLER_INSTANCE',
    schema: text.optional,
    help: 'tells apart several installations of one set',
  },
  requestTimeoutMs: {
    name: 'REST_CLIENT_TIMEOUT',
    schema: positiveDuration,
    default: '60s',
    help: 'limit on one Kubernetes request',
  },
})
