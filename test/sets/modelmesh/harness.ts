import { readFileSync } from 'node:fs'
import { expect, onTestFinished } from 'vitest'
import { parse } from 'yaml'
import { modelMesh } from '../../../functions/modelmesh/index.ts'
import { selfSigned } from '../../../runtime/http/certificates.ts'
import { crdsOf } from '../../../runtime/manifests/crd.ts'
import { referenceCrds } from '../../support/cases.ts'
import { FakeMesh } from './fake-mesh.ts'
import { fixturesIn, SERVICE } from './fixtures.ts'

/** For tests that wait for the etcd source to notice a change. Each refresh is several requests. */
export const EAGER = { MODEL_EVENTS_REFRESH_INTERVAL: '500ms' }
export const SETTINGS = { MODEL_EVENTS_REFRESH_INTERVAL: '10s', CONFIG_DEFAULTS_FILE: '/nonexistent/defaults.yaml' }

export function crd(plural) {
  const own = [
    ...crdsOf(modelMesh({ env: {} })),
    parse(readFileSync(new URL('../../../examples/modelmesh/inferenceservice-crd.yaml', import.meta.url), 'utf8')),
  ]
  const reference = referenceCrds(`modelmesh/serving.kserve.io_${plural}.yaml`)?.[0]
  const { apiVersion, kind, metadata, spec } = reference ?? own.find((crd) => crd.spec.names.plural === plural)
  return { apiVersion, kind, metadata: { name: metadata.name }, spec }
}

export const keyPair = (...hosts) =>
  selfSigned({ hosts, notBefore: Date.now() - 60_000, notAfter: Date.now() + 3_600_000 })

export function inNamespace(sandbox, namespace) {
  const here = fixturesIn(sandbox, namespace)
  return { ...here, reaches: (name, status, kind) => expect.poll(() => here.status(name, kind)).toMatchObject(status) }
}

/** The lookup of the Service by port name, which lets a fake listen on a free port. */
export const BY_PORT_NAME = { modelMeshEndpoint: `kube:///${SERVICE}:grpc` }

/** A new home namespace with an etcd Secret and a fake for its mesh, which is not advertised yet. */
export async function prepare(sandbox, { config, tls, namespace: given } = {}) {
  const namespace = given ?? (await sandbox.namespace())
  const here = inNamespace(sandbox, namespace)
  const base = `${namespace}/mm/${SERVICE}`
  const mesh = await FakeMesh.start({ etcd: sandbox.etcd, base, tls })
  onTestFinished(() => mesh.stop())
  await here.secret('model-serving-etcd', {
    etcd_connection: JSON.stringify({ endpoints: sandbox.etcd.url, root_prefix: namespace }),
  })
  if (config) await here.configure(config)
  return { ...here, mesh, base }
}

/** Runs the set under its generated permissions until the end of the test, in namespace scope unless told otherwise. */
export function operate(sandbox, { namespace }, { sources, settings, webhooks = false, ...options } = {}) {
  const set = modelMesh({ env: {}, sources })
  // Registering and removing the webhooks costs more than many a test does.
  const leftOut = webhooks ? {} : { 'check-runtime': undefined, 'check-cluster-runtime': undefined }
  const choose = (...given) => ({ ...set.selection.choose(...given), ...leftOut })
  return sandbox.operate(
    { ...set, selection: { ...set.selection, choose } },
    {
      namespace,
      crds: [],
      settings: { ...SETTINGS, ...settings },
      ...options,
    },
  )
}
