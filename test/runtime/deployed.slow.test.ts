import { Role, RoleBinding } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { LEASE } from '../../runtime/kube/lease.ts'
import chores from '../fixtures/sets/chores.ts'
import { BIN, ebbtide, startProgram } from '../support/cli.ts'
import { fakeKubeletStreams } from '../support/kubelet-streams.ts'
import { gate, useSandbox } from '../support/sandbox.ts'
import { CHORES, script } from './chores.ts'
import { QUICK_ELECTION } from './processes.ts'

const sandbox = useSandbox({ controllers: false })
const NIGHTLY = `${CHORES}/nightly`

/** An instance of its own, whose bridges ask for a token and each stand for a Pod. */
async function deploy(instance, more = {}) {
  const { steps, runs, settings } = await script()
  const namespace = await sandbox.namespace()
  const place = { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace, CONTROLLER_INSTANCE: instance }
  const env = await sandbox.install(chores, { settings: { ...place, ...settings, ...more } })
  const functions = await sandbox.start(['serve', CHORES], env.functions)
  const kubelet = await fakeKubeletStreams(sandbox)
  const lease = { namespace, name: more.LEADER_ELECTION_ID ?? `chores-${instance}-bridge` }
  const leader = async () => (await sandbox.kube.get(LEASE, lease))?.spec.holderIdentity.split('_')[0]
  async function bridge(name) {
    const preload = await sandbox.write(`${name}.cjs`, `require('node:os').hostname = () => '${name}'`)
    const program = await sandbox.start(['bridge', CHORES], {
      ...{ ...env.bridge, ...QUICK_ELECTION, K_SINK: functions.urls.functions },
      ...{ POD_IP: '127.0.0.1', NODE_OPTIONS: `--require=${preload}` },
      ALLOW_SENDERS: `${namespace}/chores-${instance}-functions`,
    })
    await kubelet.addPod({ namespace, name })
    kubelet.ports.set(name, Number(new URL(program.urls.events).port))
    return program
  }
  const user = { KUBECONFIG: sandbox.kubeconfig, CONTROLLER_INSTANCE: instance }
  return { steps, runs, namespace, kubelet, bridge, leader, user }
}

test('explain and invoke reach the leading bridge in one command, and a wait follows a failover', async () => {
  const { steps, runs, bridge, leader, user, kubelet } = await deploy('one')
  const explain = () => ebbtide(['explain', NIGHTLY, '--deployed'], user)
  expect(await explain()).toMatchObject({ code: 1, stderr: expect.stringContaining('has no Lease chores-one-bridge') })
  const first = await bridge('bridge-a')
  await expect.poll(leader).toBe('bridge-a')
  await bridge('bridge-b')
  expect((await fetch(`${first.urls.events}/nightly`)).status).toBe(401)
  expect(await explain()).toMatchObject({ code: 0, stdout: expect.stringMatching(/State +idle/), stderr: '' })

  steps.push(gate().opened)
  const waiting = startProgram(process.execPath, [BIN, 'invoke', NIGHTLY, '--deployed', '--wait'], { env: user })
  await expect.poll(() => runs.length).toBe(1)
  await expect.poll(async () => (await explain()).stdout).toMatch(/State +running/)
  await first.stop('SIGKILL')
  expect([await waiting.done, await leader()]).toMatchObject([
    { code: 0, stdout: expect.stringContaining('nightly: done'), stderr: expect.stringContaining('trying again') },
    'bridge-b',
  ])

  kubelet.ports.clear()
  expect(await explain()).toMatchObject({ code: 1, stderr: expect.stringContaining('connection refused') })
  expect(await ebbtide(['explain', NIGHTLY, '--deployed'], { ...user, CONTROLLER_INSTANCE: 'none' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no installation of chores-none was found'),
  })
})

test('each missing permission is named at once, and those named are enough', async () => {
  const { namespace, bridge, leader, user } = await deploy('two', { LEADER_ELECTION_ID: 'custom' })
  await bridge('bridge-c')
  await expect.poll(leader).toBe('bridge-c')
  const KUBECONFIG = await sandbox.plane.writeKubeconfig('pat', { token: sandbox.plane.adminToken, as: 'pat' })
  const args = ['invoke', NIGHTLY, '--deployed', '--wait', '--leader-election-id=custom']
  const invoke = (...flags) => ebbtide([...args, ...flags], { ...user, KUBECONFIG })
  expect(await invoke()).toMatchObject({ code: 2, stderr: expect.stringContaining('give --namespace') })

  const metadata = { namespace, name: 'pat' }
  const apiGroup = 'rbac.authorization.k8s.io'
  await sandbox.kube.create(RoleBinding, {
    metadata,
    roleRef: { apiGroup, kind: 'Role', name: 'pat' },
    subjects: [{ apiGroup, kind: 'User', name: 'pat' }],
  })
  const rules = []
  for (const [group, resource, verbs] of [
    ['', 'serviceaccounts/token', ['create']],
    ['coordination.k8s.io', 'leases', ['get']],
    ['', 'pods/portforward', ['get', 'create']],
  ]) {
    await expect
      .poll(() => invoke(`--namespace=${namespace}`))
      .toMatchObject({
        code: 1,
        stderr: expect.stringMatching(`^ebbtide: you need ${verbs.join(' and ')} on ${resource}`),
      })
    rules.push({ apiGroups: [group], resources: [resource], verbs })
    await sandbox.kube.apply(Role, { metadata, rules })
  }
  await expect.poll(() => invoke(`--namespace=${namespace}`)).toMatchObject({ code: 0 })
})
