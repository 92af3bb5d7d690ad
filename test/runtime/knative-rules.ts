/*
 * Our reading of what Knative Serving's webhook refuses in its default configuration, since the webhook cannot run
 * here. A test holds it to the recorded verdicts. Fields are allowed by name, so that a new one must be looked up.
 */

const POD_FIELDS = [
  'containers',
  'volumes',
  'serviceAccountName',
  'imagePullSecrets',
  'enableServiceLinks',
  'automountServiceAccountToken',
  'timeoutSeconds',
  'responseStartTimeoutSeconds',
  'containerConcurrency',
]
const CONTAINER_FIELDS = [
  'name',
  'image',
  'command',
  'args',
  'env',
  'envFrom',
  'ports',
  'resources',
  'readinessProbe',
  'livenessProbe',
  'securityContext',
  'volumeMounts',
]
const SECURITY_FIELDS = [
  'runAsUser',
  'runAsGroup',
  'runAsNonRoot',
  'readOnlyRootFilesystem',
  'allowPrivilegeEscalation',
  'capabilities',
  'seccompProfile',
]
const SCALING = 'autoscaling.knative.dev/'

export function knativeRefusals({ metadata, spec: { template } }) {
  const { containers, volumes = [], ...pod } = template.spec
  const scaling = (name) => template.metadata?.annotations?.[SCALING + name]
  const outside = (object, allowed) => Object.keys(object ?? {}).some((field) => !allowed.includes(field))
  const mounts = containers.flatMap(({ volumeMounts = [] }) => volumeMounts)
  const ports = containers.flatMap((container) => container.ports ?? [])
  const env = containers.flatMap((container) => container.env ?? [])
  const rules = {
    name: !/^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/.test(metadata.name),
    'scaling on the Service': Object.keys(metadata.annotations ?? {}).some((name) => name.startsWith(SCALING)),
    'scaling values':
      scaling('initial-scale') === '0' ||
      Number(scaling('max-scale')) < Number(scaling('min-scale')) ||
      /^[0-5]s$/.test(scaling('window')),
    'pod field': outside(pod, POD_FIELDS) || pod.automountServiceAccountToken === true,
    limits: pod.timeoutSeconds > 600 || pod.containerConcurrency > 1000,
    'container field': containers.some(
      (container) => outside(container, CONTAINER_FIELDS) || outside(container.securityContext, SECURITY_FIELDS),
    ),
    port:
      ports.length > 1 ||
      ports.some(
        ({ name = 'http1', containerPort }) =>
          !['http1', 'h2c'].includes(name) || [8008, 8012, 8013, 8022, 9090, 9091].includes(containerPort),
      ),
    variable: env.some(
      ({ name, valueFrom }) =>
        ['PORT', 'K_SERVICE', 'K_CONFIGURATION', 'K_REVISION'].includes(name) ||
        outside(valueFrom, ['configMapKeyRef', 'secretKeyRef']),
    ),
    volume: volumes.some(
      (volume) =>
        outside(volume, ['name', 'secret', 'configMap', 'emptyDir', 'projected']) ||
        !mounts.some(({ name }) => name === volume.name),
    ),
    mount: mounts.some(({ mountPath }) => ['/', '/dev', '/dev/log'].includes(mountPath)),
    probe: containers.some(
      ({ readinessProbe: probe }) => probe && !probe.periodSeconds && (probe.timeoutSeconds || probe.failureThreshold),
    ),
  }
  return Object.keys(rules).filter((rule) => rules[rule])
}
