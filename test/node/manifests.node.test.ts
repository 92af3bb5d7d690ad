import { writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { Namespace, Pod } from 'ebbtide/kinds'
import { type SandboxWithNode, waitFor } from 'ebbtide/testing'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { KubeClient } from '../../runtime/kube/client.ts'
import { dryRunning } from '../../runtime/kube/dry-run.ts'
import { ownHierarchies } from '../../runtime/sandbox/node/cgroups.ts'
import { startSandboxWithPlane } from '../../runtime/testing/sandbox.ts'
import { Gadget } from '../fixtures/sets/gadgets.ts'
import { ebbtide, ROOT } from '../support/cli.ts'
import { condition } from '../support/sandbox.ts'
import { imageFrom, imageOfFixture } from './images.ts'
import {
  answersDuring,
  apply,
  followLogs,
  leaderIn,
  logOf,
  manifests,
  objectsOf,
  podsOf,
  rolledOut,
} from './installation.ts'
import { kubectl, onNode, RESTRICTED } from './support.ts'

const Job = { apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true }
const SET = `${ROOT}test/fixtures/sets/gadgets.ts`
const namespace = 'gadgets-system'

onNode('a set that is installed from its manifests, under restricted Pod Security', () => {
  let sandbox: SandboxWithNode
  let image = ''
  const printed = () => manifests(SET, '--image', image, '--mode', 'deployment', '--trigger', 'cronjob')
  const at = (name) => ({ namespace: 'default', name })
  const put = (name, spec) => sandbox.kube.apply(Gadget, { metadata: at(name), spec })
  const statusOf = async (name) => (await sandbox.kube.get(Gadget, at(name))).status
  const leader = () => waitFor('a leader', () => leaderIn(sandbox, namespace))
  const successorOf = ({ metadata }) =>
    waitFor('another leader', () => leader().then((pod) => pod.metadata.uid !== metadata.uid && pod), '3m')

  beforeAll(async () => {
    sandbox = await startSandboxWithPlane({ node: true })
    image = await imageOfFixture(sandbox, SET)
    await sandbox.kube.create(Namespace, { metadata: { name: namespace, labels: RESTRICTED } })
    await apply(sandbox, await printed())
    await rolledOut(sandbox, namespace)
    await waitFor('the webhook to be served', () => put('first', { size: 1 }))
  })
  afterAll(() => sandbox?.stop())

  test('reconciles, and reviews', async () => {
    await expect.poll(() => statusOf('first')).toMatchObject({ size: 1, release: 'first' })
    await expect(put('large', { size: 101 })).rejects.toThrow('too large for the first release')
  })

  test('runs a key for `invoke --deployed`, through a port-forward to its leader', async () => {
    const args = ['invoke', `${SET}/gadget`, 'default/first', '--deployed', '--wait']
    expect(await ebbtide(args, { KUBECONFIG: sandbox.kubeconfig })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('done'),
    })
  })

  test('its standby takes over from a leader that is deleted', async () => {
    const old = await leader()
    await sandbox.kube.delete(Pod, old.metadata)
    await successorOf(old)
    await put('first', { size: 2 })
    await expect.poll(() => statusOf('first')).toMatchObject({ size: 2 })
    await rolledOut(sandbox, namespace)
  })

  test('its standby takes over from a leader that hangs, which does not lead again when it wakes', async () => {
    const old = await leader()
    const freezer = (await ownHierarchies()).find(({ controllers }) => controllers.includes('freezer'))
    const node = join(freezer.directory, basename(dirname(sandbox.kubeconfig)))
    const become = (state) => writeFile(`${node}/kubepods/burstable/pod${old.metadata.uid}/freezer.state`, state)
    await become('FROZEN')
    onTestFinished(() => become('THAWED'))
    // The Service sends reviews to the frozen Pod until its readiness probe has failed.
    await waitFor('an edit', () => put('first', { size: 3 }), '3m')
    const next = await successorOf(old)
    await expect.poll(() => statusOf('first')).toMatchObject({ size: 3 })

    await become('THAWED')
    await rolledOut(sandbox, namespace)
    await put('first', { size: 4 })
    await expect.poll(() => statusOf('first')).toMatchObject({ size: 4 })
    expect((await leader()).metadata.name).toBe(next.metadata.name)
  })

  test("its CronJob's Pod has the bridge run the schedule, and succeeds", async () => {
    const ticks = async () =>
      (await podsOf(sandbox, namespace, 'ticker')).filter(({ status }) => status.phase === 'Succeeded')
    await waitFor('a tick', async () => (await ticks()).length > 0, '3m')
    const logs = await Promise.all((await podsOf(sandbox, namespace, 'functions')).map((pod) => logOf(sandbox, pod)))
    expect(logs.join()).toContain('"msg":"sweeping"')
    const jobs = () => sandbox.kube.list(Job, { namespace })
    await expect.poll(async () => (await jobs()).some((job) => condition(job, 'Complete'))).toBe(true)
    expect((await jobs()).filter((job) => condition(job, 'Failed'))).toEqual([])
  })

  test('answers every admission review during a rolling upgrade', async () => {
    image = await imageFrom(sandbox, image, ['ENV RELEASE=second'])
    const trial = new KubeClient(dryRunning(sandbox.plane.kube.send), 'test')
    const review = (size) => () =>
      trial.create(Gadget, { metadata: at('trial'), spec: { size } }).then(
        () => `${size}: allowed`,
        ({ message }) => `${size}: ${/too large for the \w+ release/.exec(message)?.[0] ?? message}`,
      )
    const upgrade = async () => {
      await apply(sandbox, await printed())
      const pods = await rolledOut(sandbox, namespace)
      expect(pods.map(({ spec }) => spec.containers[0].image)).toEqual(Array(6).fill(image))
    }
    expect(await answersDuring(upgrade, review(1), review(101))).toEqual([
      '101: too large for the first release',
      '101: too large for the second release',
      '1: allowed',
    ])
    await put('first', { size: 5 })
    await expect.poll(() => statusOf('first')).toMatchObject({ size: 5, release: 'second' })
  })

  test.each([
    ['heap', 'Error'],
    ['buffers', 'OOMKilled'],
  ])('a run that hoards %s until its server dies is reported', async (hoard, reason) => {
    const ready = async () => condition(await sandbox.kube.get(Gadget, at(hoard)))
    await put(hoard, { size: 1 })
    await expect.poll(ready).toMatchObject({ status: 'True' })
    await put(hoard, { size: 1, hoard })
    await expect.poll(ready).toMatchObject({ status: 'False', reason: 'FunctionServerEnded' })
    const log = (await logOf(sandbox, await leader())).split('\n')
    expect(log.filter((line) => line.includes(`default/${hoard}`)).join()).toContain('runs out of memory')
    const servers = () => podsOf(sandbox, namespace, 'functions')
    const deaths = async () =>
      (await servers()).map(({ status }) => status.containerStatuses[0].lastState.terminated?.reason)
    await expect.poll(deaths).toContain(reason)

    await put(hoard, { size: 1 })
    // New Pods, so that no test waits for the kubelet's backoff.
    for (const { metadata } of await servers()) await sandbox.kube.delete(Pod, metadata)
    await expect.poll(ready).toMatchObject({ status: 'True' })
    await rolledOut(sandbox, namespace)
  })

  test('is removed with no error in its logs, and leaves only its namespace, CRD and state', async () => {
    await kubectl(sandbox, ['delete', 'gadgets', '--all'])
    const logs = await followLogs(sandbox, namespace)
    expect(await ebbtide(['undeploy', SET], { KUBECONFIG: sandbox.kubeconfig })).toMatchObject({ code: 0 })
    const selector = 'ebbtide.dev/installation=gadgets'
    await kubectl(sandbox, ['delete', '-l', selector, '--ignore-not-found', '-f', '-'], await printed())
    expect((await logs()).join()).not.toMatch(/forbidden|unauthorized/i)
    await expect
      .poll(() => objectsOf(sandbox, 'gadgets'))
      .toEqual([
        'ConfigMap gadgets.bridge.gauges',
        'ConfigMap gadgets.schedule.sweep',
        'ConfigMap kube-root-ca.crt',
        'CustomResourceDefinition gadgets.example.test',
        'Lease gadgets-bridge',
        'Namespace gadgets-system',
        'ServiceAccount default',
      ])
  })
})
