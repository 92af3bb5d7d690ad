import { ConfigMap, Pod, Secret } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { ebbtide } from '../../support/cli.ts'
import {
  chart,
  file,
  installKnative,
  installPrometheusOperator,
  objects,
  PROMETHEUS,
  run,
  sandbox,
  startBridge,
  webhooksOf,
} from './tools.ts'

const names = async (...args) => (await objects(...args)).map(({ metadata }) => metadata.name)

async function upgrade(set, namespace, values = {}) {
  const all = await file({ image: { repository: 'set' }, ...values })
  return run('helm', 'upgrade', '--install', set, chart(set), '-n', namespace, '--create-namespace', '-f', all)
}

test('a release runs under restricted Pod Security, keeps what the bridge wrote, and leaves only CRDs and state', async () => {
  const namespace = await sandbox.namespace({ labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } })
  const webhooks = webhooksOf('tortoise', namespace)
  await upgrade('tortoise', namespace)
  await run('kubectl', 'rollout', 'status', 'deployment', '-n', namespace)
  expect(await names('deployments', '-n', namespace)).toEqual(
    ['admission', 'bridge', 'functions'].map((each) => `tortoise-${each}`),
  )

  await (await startBridge('tortoise', namespace, webhooks)).stop()
  const written = async () => [
    (await webhooks()).map((each) => each.webhooks),
    (await sandbox.kube.get(Secret, { namespace, name: 'tortoise-webhook' })).data['tls.key'],
  ]
  const before = await written()
  await upgrade('tortoise', namespace, { bridge: { replicas: 3 } })
  expect([before[1], await written()]).toEqual([expect.any(String), before])

  // The fake kubelet runs no container, so the test does the work of the hook's Pod, and holds one of the bridge's.
  const pods = (component) =>
    sandbox.kube.list(Pod, { namespace, labelSelector: `app.kubernetes.io/component=${component}` })
  const [{ metadata: slow }] = await pods('bridge')
  await sandbox.kube.patch(Pod, slow, { metadata: { finalizers: ['example.com/slow'] } })
  await sandbox.kube.create(ConfigMap, { metadata: { namespace, name: 'tortoise.bridge.gauges' } })
  const uninstalled = run('helm', 'uninstall', 'tortoise', '-n', namespace)
  await expect.poll(async () => (await pods('undeploy'))[0]?.status.phase).toBe('Running')
  const [{ metadata: hook, spec }] = await pods('undeploy')
  const token = (await run('kubectl', 'create', 'token', '-n', namespace, spec.serviceAccountName)).trim()
  const undeployed = ebbtide(spec.containers[0].args, {
    ...Object.fromEntries(spec.containers[0].env.map(({ name, value }) => [name, value])),
    KUBECONFIG: await sandbox.plane.writeKubeconfig('hook.kubeconfig', { token }, namespace),
  })
  await expect
    .poll(async () => (await pods('bridge')).map(({ metadata }) => Boolean(metadata.deletionTimestamp)))
    .toEqual([true])
  expect([await webhooks(), (await pods('functions')).length, await names('rolebindings', '-n', namespace)]).toEqual([
    [],
    2,
    expect.arrayContaining(['tortoise-bridge']),
  ])
  await sandbox.kube.patch(Pod, slow, { metadata: { finalizers: null } })
  expect(await undeployed).toMatchObject({ code: 0, stdout: expect.stringContaining('No Pod of tortoise is left') })
  await sandbox.kube.patch(Pod, hook, { status: { phase: 'Succeeded' } }, 'status')
  await uninstalled

  const kinds = 'all,secrets,serviceaccounts,roles,rolebindings,networkpolicies,poddisruptionbudgets,configmaps'
  await expect
    .poll(async () => (await names(kinds, '-n', namespace)).filter((name) => name.includes('tortoise')))
    .toEqual(['tortoise.bridge.gauges'])
  expect((await names('clusterroles,clusterrolebindings')).filter((name) => name.includes('tortoise'))).toEqual([])
  expect(await names('crds')).toContain('tortoises.autoscaling.mercari.com')
})

test('a release uses Knative where the cluster has it, and one from before stays as it is', async () => {
  await installPrometheusOperator()
  const monitoring = { serviceMonitor: true, alerts: true, dashboard: true, readers: ['monitoring/prometheus'] }
  expect(await upgrade('autoscaler', 'early', { settings: PROMETHEUS, monitoring })).toContain('in the mode deployment')
  await installKnative()
  await upgrade('autoscaler', 'early', { settings: PROMETHEUS, monitoring })
  await upgrade('autoscaler', 'late', { settings: PROMETHEUS, skipCrds: true })
  const found = await objects(
    'services.serving.knative.dev,deployments',
    '-A',
    '--field-selector=metadata.name=autoscaler-functions',
  )
  expect(found.map(({ kind, metadata }) => [kind, metadata.namespace])).toEqual([
    ['Service', 'late'],
    ['Deployment', 'early'],
  ])
  expect(
    await run('kubectl', 'auth', 'can-i', 'get', '/metrics', '--as=system:serviceaccount:monitoring:prometheus'),
  ).toBe('yes\n')
})
