import { Namespace, Pod, ResourceQuota } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { HelmRelease } from '../../../functions/cozystack/api/flux.ts'
import { parentOf } from '../../../functions/cozystack/api/tenant-tree.ts'
import { pod, release } from './objects.ts'

const BOTH = 'tenant-quota,tenant-quota-pool'
const ALLOCATED = 'tenant-quota-allocated'
const MANAGED = { 'quota.cozystack.io/managed-by': 'tenant-quota-controller' }

export function quotaTests({ add, get, namespace, operate, patch, warnings, ...cluster }) {
  const bound = (ns, hard) => add(ResourceQuota, { metadata: { namespace: ns, name: 'tenant-quota' }, spec: { hard } })
  async function tenant(ns, hard) {
    await namespace(ns)
    await add(HelmRelease, release(parentOf(ns), `tenant-${ns.split('-').at(-1)}`, 'Tenant'))
    if (hard) await bound(ns, hard)
  }
  const allocated = (...all) => Promise.all(all.map(async (ns) => (await get(ResourceQuota, ns, ALLOCATED))?.spec.hard))
  const cpus = async (...all) => (await allocated(...all)).map((hard) => hard?.cpu)
  /** A Pod is refused until the quota controller has counted each quota of its namespace. */
  const use = (ns, name, cpu) => expect.poll(() => add(Pod, pod(ns, name, {}, { cpu }))).toBeDefined()

  test('a pool follows real usage, counted once, and a tenant cannot take or give itself more', async () => {
    const all = ['tenant-p', 'tenant-p-b', 'tenant-p-c']
    await tenant('tenant-p', { cpu: '10' })
    await tenant('tenant-p-b', { cpu: '4', memory: '1Gi' })
    await tenant('tenant-p-c')
    await use('tenant-p', 'two', '2')
    await use('tenant-p-c', 'one', '1')
    const { settled, expectRest, refuse } = await operate(BOTH, {}, { clock: fixedClock() })
    await expect.poll(() => allocated(...all)).toEqual([{ cpu: '5' }, undefined, { cpu: '4' }])
    const enforced = async (ns) => (await get(ResourceQuota, ns, ALLOCATED)).status
    await expect.poll(() => enforced('tenant-p')).toEqual({ hard: { cpu: '5' }, used: { cpu: '2' } })
    await expect.poll(() => enforced('tenant-p-c')).toEqual({ hard: { cpu: '4' }, used: { cpu: '1' } })
    await expectRest('tenant-quota')
    await expectRest('tenant-quota-pool', 'tenant-p')
    expect((await get(ResourceQuota, 'tenant-p', ALLOCATED)).metadata.labels).toEqual({
      ...MANAGED,
      'internal.cozystack.io/managed-by-cozystack': '',
    })
    expect(await warnings('default', 'tenant-p')).toEqual([])
    await expect(add(Pod, pod('tenant-p-c', 'greedy', {}, { cpu: '3001m' }))).rejects.toThrow('exceeded quota')

    await patch(ResourceQuota, 'tenant-p-c', ALLOCATED, { spec: { hard: { cpu: '99', pods: '9' } } })
    await patch(HelmRelease, 'tenant-p', 'tenant-c', { spec: { values: { resourceQuotas: { cpu: 99 } } } })
    await cluster.delete(ResourceQuota, 'tenant-p', ALLOCATED)
    await settled()
    await expect.poll(() => allocated(...all)).toEqual([{ cpu: '5' }, undefined, { cpu: '4' }])

    const allow = refuse(/tenant-p\/resourcequotas/)
    await patch(ResourceQuota, 'tenant-p-b', 'tenant-quota', { spec: { hard: { cpu: '12' } } })
    // A budget of 12 under one of 10 binds nothing, so that tenant gets what the others leave of the 10.
    await expect.poll(() => cpus(...all)).toEqual(['5', '7', '0'])
    allow()
    await expect.poll(() => cpus(...all)).toEqual(['0', '7', '0'])
    expect(await warnings('default', 'tenant-p')).toEqual([
      {
        type: 'Warning',
        reason: 'QuotaOvercommitted',
        message: expect.stringMatching(/: cpu=2$/),
        from: 'tenantquota-controller',
      },
    ])

    await cluster.delete(ResourceQuota, 'tenant-p-b', 'tenant-quota')
    await cluster.delete(Pod, 'tenant-p', 'two')
    await expect.poll(() => cpus(...all)).toEqual(['9', '9', '10'])
    await cluster.delete(HelmRelease, 'tenant-p', 'tenant-b')
    await expect.poll(() => cpus(...all)).toEqual(['9', undefined, '10'])
    await cluster.delete(ResourceQuota, 'tenant-p', 'tenant-quota')
    await expect.poll(() => cpus(...all)).toEqual([undefined, undefined, undefined])
    await settled()
    expect((await get(Namespace, undefined, 'tenant-p')).metadata.annotations).toBeUndefined()
  })

  test('the buffer gives amounts that the API server takes, and odd quotas hold up no one', async () => {
    const counts = { pods: '3', 'count/jobs.batch': '3', 'requests.storage': '10Gi' }
    await tenant('tenant-q', { cpu: '10', ...counts })
    await tenant('tenant-q-b')
    await tenant('tenant-odd', { cpu: '1e200' })
    await add(HelmRelease, release('tenant-q', 'tenant-unborn', 'Tenant'))
    const scoped = { hard: { cpu: '99' }, scopes: ['Terminating'] }
    await add(ResourceQuota, { metadata: { namespace: 'tenant-q-b', name: ALLOCATED }, spec: scoped })
    const { settled, expectRest } = await operate(BOTH, { TENANT_QUOTA_BUFFER_PERCENT: '130' }, { clock: fixedClock() })
    const hard = { cpu: '13', pods: '3', 'count/jobs.batch': '3', 'requests.storage': '13Gi' }
    await expect.poll(() => allocated('tenant-q', 'tenant-q-b')).toEqual([hard, hard])
    expect((await get(ResourceQuota, 'tenant-q-b', ALLOCATED)).spec.scopes).toBeUndefined()
    await expectRest('tenant-quota-pool', 'tenant-q')
    expect(await warnings('default', 'tenant-odd')).toMatchObject([{ reason: 'QuotaInvalid' }])

    await namespace('tenant-q-unborn')
    await expect.poll(() => cpus('tenant-q-unborn')).toEqual(['13'])
    await settled()
    await patch(ResourceQuota, 'tenant-odd', 'tenant-quota', { metadata: { labels: MANAGED } })
    await add(ResourceQuota, { metadata: { namespace: 'tenant-odd', name: 'left-over', labels: MANAGED } })
    await expect.poll(() => cluster.names(ResourceQuota, 'tenant-odd')).toEqual(['tenant-quota'])
  })

  test('a forged plan gives no namespace more than its budget, even before the planner has put it right', async () => {
    await tenant('tenant-f', { cpu: '2' })
    await tenant('tenant-f-a')
    const all = ['tenant-f', 'tenant-f-a']
    const planner = await operate(BOTH, {}, { clock: fixedClock() })
    await expect.poll(() => cpus(...all)).toEqual(['2', '2'])
    await planner.stop()
    const annotation = 'quota.cozystack.io/plan'
    for (const ns of all) {
      const plan = JSON.parse((await get(Namespace, undefined, ns)).metadata.annotations[annotation])
      const forged = JSON.stringify({ ...plan, shares: { members: all, available: { cpu: '99' } } })
      await patch(Namespace, undefined, ns, { metadata: { annotations: { [annotation]: forged } } })
    }
    await (await operate('tenant-quota-pool', {}, { clock: fixedClock() })).settled()
    expect(await cpus(...all)).toEqual(['2', '2'])
  })

  test('with every function running, a new Pod makes no request beyond its own pool', async () => {
    await add(HelmRelease, release('tenant-root', 'tenant-root', 'Tenant'))
    await bound('tenant-root', { cpu: '100' })
    for (const name of ['tenant-s', 'tenant-t']) await tenant(name, { cpu: '4' })
    await tenant('tenant-s-a')
    const { settled, proxy, namespace: own } = await operate('', {}, { clock: fixedClock() })
    await expect.poll(() => cpus('tenant-root', 'tenant-s', 'tenant-s-a')).toEqual(['92', '4', '4'])
    for (const ns of ['tenant-root', 'tenant-s', 'tenant-s-a']) {
      await expect.poll(async () => (await get(ResourceQuota, ns, ALLOCATED)).status?.used?.cpu).toBe('0')
    }
    await expect.poll(async () => (await get(ResourceQuota, 'tenant-t', 'tenant-quota')).status?.used?.cpu).toBe('0')
    await settled()
    const before = proxy.calls.length
    await use('tenant-s', 'one', '1')
    await expect.poll(() => cpus('tenant-s-a')).toEqual(['3'])
    await settled()
    // The bridge keeps looking for the kinds that are not installed.
    const paths = proxy.calls
      .slice(before)
      .map(({ path }) => path)
      .filter((path) => !path.includes('/gpu.'))
      // The guard's reservations are kept in the set's own namespace.
      .filter((path) => !path.startsWith(`/api/v1/namespaces/${own}/configmaps`))
    expect(paths.length).toBeGreaterThan(0)
    expect(paths.filter((path) => !/\/namespaces\/tenant-s(-a)?(\/|$)/.test(path))).toEqual([])
  })
}
