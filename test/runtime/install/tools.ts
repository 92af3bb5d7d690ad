import { dirname } from 'node:path'
import { beforeAll, expect } from 'vitest'
import { parseAllDocuments } from 'yaml'
import { referenceCrds } from '../../support/cases.ts'
import { ebbtide, ROOT, startProgram } from '../../support/cli.ts'
import { fakeCrd } from '../../support/fake-crd.ts'
import { findHelm, findKubectl } from '../../support/helm.ts'
import { useSandbox } from '../../support/sandbox.ts'

export const sandbox = useSandbox()
export const chart = (set) => `${ROOT}charts/${set}`
export const PROMETHEUS = { PROMETHEUS_BASE_URL: 'https://prometheus.monitoring.svc' }

let PATH: string
beforeAll(async () => {
  PATH = [dirname(await findHelm()), dirname(await findKubectl()), process.env.PATH].join(':')
})

/** Runs a program with `helm` and `kubectl` at hand, as the sandbox's administrator. */
export function attempt(program, ...args) {
  const env = { PATH, KUBECONFIG: sandbox.kubeconfig, HOME: sandbox.plane.workspace.directory }
  return startProgram(program, args, { env }).done
}

export async function run(program, ...args) {
  const { code, stdout, stderr } = await attempt(program, ...args)
  expect(code, stderr + stdout).toBe(0)
  return stdout
}

export const file = (content) =>
  sandbox.write(`${crypto.randomUUID()}.yaml`, typeof content === 'string' ? content : JSON.stringify(content))

export const documentsIn = (text) =>
  parseAllDocuments(text, { version: '1.1' }).flatMap((document) => {
    expect(document.errors).toEqual([])
    return document.toJS() ?? []
  })

export async function printed(...args) {
  const { code, stdout, stderr } = await ebbtide(['manifests', ...args])
  expect(code, stderr).toBe(0)
  return stdout
}

export const objects = async (...args) => JSON.parse(await run('kubectl', 'get', '-o', 'json', ...args)).items

export const idOf = ({ apiVersion, kind, metadata }) =>
  `${apiVersion}/${kind} ${metadata.namespace ?? ''}/${metadata.name}`

const fake = (apiVersion, kind) => fakeCrd({ apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: true })

export const installKnative = () =>
  sandbox.apply(...(referenceCrds('knative/service.yaml') ?? [fake('serving.knative.dev/v1', 'Service')]))

export const installPrometheusOperator = () =>
  sandbox.apply(
    ...(referenceCrds('autoscaler/monitoring.coreos.com_servicemonitors.yaml') ?? [
      fake('monitoring.coreos.com/v1', 'ServiceMonitor'),
    ]),
    fake('monitoring.coreos.com/v1', 'PrometheusRule'),
  )

/** Runs the bridge of an installed set on loopback, under its ServiceAccount, until it has written its webhooks' trust. */
export async function startBridge(set, namespace, webhooks) {
  const token = await run('kubectl', 'create', 'token', '-n', namespace, `${set}-bridge`)
  const bridge = await sandbox.start(['bridge', set], {
    KUBECONFIG: await sandbox.plane.writeKubeconfig(`${namespace}.kubeconfig`, { token: token.trim() }, namespace),
    POD_NAMESPACE: namespace,
    K_SINK: 'http://127.0.0.1:1',
    METRICS_BIND_ADDRESS: '0',
    ...Object.fromEntries(['HEALTH_PROBE', 'EVENTS', 'WEBHOOK'].map((name) => [`${name}_BIND_ADDRESS`, '127.0.0.1:0'])),
  })
  const isWritten = ({ clientConfig }) => Boolean(clientConfig.caBundle && clientConfig.service.path)
  await expect.poll(async () => (await webhooks()).flatMap((each) => each.webhooks).every(isWritten)).toBe(true)
  return bridge
}

export const webhooksOf = (set, namespace) => () =>
  objects(
    'validatingwebhookconfigurations,mutatingwebhookconfigurations',
    `--field-selector=metadata.name=ebbtide.${namespace}.${set}`,
  )
