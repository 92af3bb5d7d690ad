import { Certificate, Issuer } from '../../../functions/cozystack/api/cert-manager.ts'
import { BucketClaim } from '../../../functions/cozystack/api/cosi.ts'
import { HelmRelease } from '../../../functions/cozystack/api/flux.ts'
import { Gateway, HTTPRoute, TLSRoute } from '../../../functions/cozystack/api/gateway-api.ts'
import cozystack from '../../../functions/cozystack/index.ts'
import { crdsOf } from '../../../runtime/manifests/crd.ts'
import { referenceCrds } from '../../support/cases.ts'
import { fakeCrd, serving } from '../../support/fake-crd.ts'

const KIND = 'apps.cozystack.io/application.kind'
export const GATEWAY = 'namespace.cozystack.io/gateway'
export const MONITOR = 'workloads.cozystack.io/monitor'

export const OWN_CRDS = [
  'cozystack.io_workloads',
  'cozystack.io_workloadmonitors',
  'cozystack.io_applicationdefinitions',
  'gateway.cozystack.io_tenantgateways',
  'internal.cozystack.io_tenantprojections',
].map((name) => `cozystack/${name}.yaml`)

const OTHERS = [BucketClaim, HelmRelease, Gateway, TLSRoute, Issuer, Certificate]

export function definitions() {
  const own = referenceCrds(...OWN_CRDS) ?? crdsOf(cozystack).filter(({ spec }) => !spec.group.startsWith('gpu.'))
  const files = OTHERS.map(({ apiVersion, plural }) => `cozystack/${apiVersion.split('/')[0]}_${plural}.yaml`)
  const fakeOf = (kind) => (kind === TLSRoute ? serving(fakeCrd(kind), 'v1', 'v1alpha2') : fakeCrd(kind))
  return [...own, ...(referenceCrds(...files) ?? OTHERS.map(fakeOf)), httpRouteCrd()]
}

/** With the default that the real definition gives a rule's matches. */
function httpRouteCrd() {
  const crd = fakeCrd(HTTPRoute)
  const open = (properties) => ({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true, properties })
  const matches = { type: 'array', items: open(), default: [{ path: { type: 'PathPrefix', value: '/' } }] }
  crd.spec.versions[0].schema.openAPIV3Schema = open({
    spec: open({ rules: { type: 'array', items: open({ matches }) } }),
  })
  return crd
}

export const chartRef = (name) => ({ kind: 'ExternalArtifact', name, namespace: 'cozy-system' })

export const release = (namespace, name, kind, spec = { chartRef: chartRef('old') }) => ({
  metadata: {
    namespace,
    name,
    labels: kind && {
      [KIND]: kind,
      'apps.cozystack.io/application.group': 'apps.cozystack.io',
      'apps.cozystack.io/application.name': name,
    },
  },
  spec: { interval: '5m', ...spec },
})

export const definition = (name, kind, spec = {}, metadata = {}) => ({
  metadata: { name, ...metadata },
  spec: {
    application: { kind, singular: name, plural: `${name}s`, openAPISchema: '{}' },
    release: { prefix: '', chartRef: chartRef(name) },
    ...spec,
  },
})

export const pod = (namespace, name, labels = { app: 'db' }, requests = { cpu: '100m' }) => ({
  metadata: { namespace, name, labels },
  spec: { containers: [{ name: 'main', image: 'none', resources: { requests } }] },
})

export const monitor = (namespace, name, spec = {}) => ({
  metadata: { namespace, name },
  spec: { selector: { app: 'db' }, kind: 'postgres', type: 'main', ...spec },
})

export const route = (namespace, name, hostnames, gatewayNamespace, kind = 'HTTPRoute') => ({
  kind,
  metadata: { namespace, name },
  spec: {
    hostnames,
    parentRefs: [{ name: 'main', namespace: gatewayNamespace }],
    rules: [{ backendRefs: [{ name: 'app', port: 80 }] }],
  },
})

export const encoded = (values) =>
  Object.fromEntries(Object.entries(values).map(([key, text]) => [key, Buffer.from(text).toString('base64')]))
