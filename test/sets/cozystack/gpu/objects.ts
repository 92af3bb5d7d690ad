/* The objects of the GPU tests, as a user or a node would write them. */

export const RESOURCE = 'nvidia.com/a100'
export const G = 'gpu.cozystack.io'

export const gpuClass = (name = 'a100', spec = {}, resourceName = `nvidia.com/${name}`) => ({
  metadata: { name },
  spec: {
    mode: 'passthrough',
    vendor: 'nvidia',
    model: name,
    onCordon: 'Move',
    source: { devicePlugin: { resourceName } },
    ...spec,
  },
})

export const readiness = (isReady, since = '2030-01-01T00:00:00Z') => [
  { type: 'Ready', status: isReady ? 'True' : 'False', lastTransitionTime: since },
]

export const node = (name, units, { labels, spec = {}, more } = {}) => ({
  metadata: { name, labels },
  spec,
  status: { allocatable: { [RESOURCE]: String(units), ...more }, conditions: readiness(true) },
})

export const inventory = (name, ...health) => ({
  metadata: { name },
  status: {
    devices: health.map((healthy, index) => ({
      pciAddress: `0000:0${index}:00.0`,
      function: 'whole',
      resourceName: RESOURCE,
      healthy,
    })),
  },
})

export const device = (namespace, name, count = 1, className = 'a100') => ({
  metadata: { namespace, name },
  spec: { className, count },
})

export const tenant = (namespace, name, resourceQuotas) => ({
  metadata: { namespace, name: `tenant-${name}`, labels: { 'apps.cozystack.io/application.kind': 'Tenant' } },
  spec: { interval: '1h', chartRef: { kind: 'HelmChart', name: 'tenant' }, values: { resourceQuotas } },
})

export const listing = (...entries) => ({
  [`${G}/devices`]: JSON.stringify(
    entries.map((entry) => (typeof entry === 'string' ? { device: entry } : { deviceTemplate: entry })),
  ),
})

export const machine = (namespace, name, devices, runStrategy = 'Always') => ({
  metadata: { namespace, name },
  spec: { runStrategy, template: { metadata: { annotations: listing(...devices) } } },
})

export const pod = (namespace, name, units, nodeName, metadata = {}) => ({
  metadata: { namespace, name, ...metadata },
  spec: { nodeName, containers: [{ name: 'main', image: 'x', resources: { limits: { [RESOURCE]: String(units) } } }] },
})

export const ownerRef = ({ apiVersion, kind, metadata: { name, uid } }, more = {}) => ({
  apiVersion,
  kind,
  name,
  uid,
  ...more,
})

export const conditionOf = (object, type) => object?.status?.conditions?.find((each) => each.type === type)
