import { Namespace, PersistentVolume, PersistentVolumeClaim, Pod, Service } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { BucketClaim } from '../../../functions/cozystack/api/cosi.ts'
import { Workload, WorkloadMonitor } from '../../../functions/cozystack/api/workloads.ts'
import { serve } from '../../support/http.ts'
import { MONITOR, monitor, pod } from './objects.ts'

const BOTH = 'workload-monitor,workload'
const labels = { app: 'db' }

export function workloadTests({ add, get, names, namespace, operate, patch, setStatus, warnings, ...cluster }) {
  test('Pods get Workloads, which follow changes and drift, rest, and go with their Pod or monitor', async () => {
    const ns = await namespace('pods')
    const { settled, expectRest, unserve } = await operate(BOTH)
    unserve(/pods\/bucketclaims/)
    await add(WorkloadMonitor, monitor(ns, 'db', { minReplicas: 2 }))
    await settled()
    const status = async () => (await get(WorkloadMonitor, ns, 'db')).status
    expect(await status()).toEqual({ observedReplicas: 0, availableReplicas: 0, operational: false })

    const { metadata } = await add(Pod, pod(ns, 'one'))
    for (const name of ['two', 'stuck']) await add(Pod, pod(ns, name))
    await add(Pod, pod(ns, 'other', { app: 'web' }))
    await expect.poll(status).toEqual({ observedReplicas: 3, availableReplicas: 2, operational: true })
    const wanted = { kind: 'postgres', type: 'main', resources: { cpu: '100m' }, operational: true }
    expect(await get(Workload, ns, 'pod-one')).toMatchObject({
      metadata: {
        labels: { app: 'db', [MONITOR]: 'db' },
        ownerReferences: [{ kind: 'Pod', uid: metadata.uid, controller: false, blockOwnerDeletion: true }],
      },
      status: wanted,
    })
    expect((await get(Workload, ns, 'pod-stuck')).status.operational).toBe(false)
    await expectRest('workload-monitor', `${ns}/db`)

    await patch(Workload, ns, 'pod-one', {
      metadata: { labels: { billed: 'yes' } },
      status: { resources: { gpu: '1' } },
    })
    await cluster.delete(Workload, ns, 'pod-two')
    await settled()
    const repaired = await get(Workload, ns, 'pod-one')
    expect([repaired.status, repaired.metadata.labels.billed]).toEqual([wanted, 'yes'])
    expect(await names(Workload, ns)).toEqual(['pod-one', 'pod-stuck', 'pod-two'])

    await patch(Pod, ns, 'two', { metadata: { labels: { app: 'web' } } })
    await cluster.delete(Pod, ns, 'stuck')
    await add(Workload, { metadata: { namespace: ns, name: 'stray' } })
    await settled()
    expect(await names(Workload, ns)).toEqual(['pod-one'])
    await cluster.delete(WorkloadMonitor, ns, 'db')
    await settled()
    expect(await names(Workload, ns)).toEqual([])
  })

  test('a PVC with no class and a Service with no annotations are billed, and the garbage collector ends that', async () => {
    const ns = await namespace('volumes')
    const { settled, expectRest, stop } = await operate(BOTH)
    await add(WorkloadMonitor, monitor(ns, 'db'))
    await settled()
    const [accessModes, capacity] = [['ReadWriteOnce'], { storage: '2Gi' }]
    await add(PersistentVolume, {
      metadata: { name: 'disk' },
      spec: { accessModes, capacity, hostPath: { path: '/none' } },
    })
    const metadata = { namespace: ns, name: 'db', labels }
    await add(PersistentVolumeClaim, { metadata, spec: { accessModes, resources: { requests: { storage: '1Gi' } } } })
    await add(Service, { metadata, spec: { type: 'LoadBalancer', ports: [{ port: 80 }] } })
    await setStatus(Service, ns, 'db', { loadBalancer: { ingress: [{ ip: '192.0.2.1' }, { hostname: 'db.example' }] } })
    await expect
      .poll(async () => (await get(Workload, ns, 'pvc-db'))?.status)
      .toMatchObject({
        resources: { 'default.storageclass.storage.k8s.io/requests.storage': '2Gi' },
        operational: true,
      })
    await expectRest('workload-monitor', `${ns}/db`)
    expect((await get(Workload, ns, 'svc-db')).status).toMatchObject({
      resources: { 'default.ipaddresspool.metallb.io/requests.ipaddresses': '1' },
      operational: true,
    })
    await patch(Service, ns, 'db', { spec: { type: 'NodePort' } })
    await settled()
    expect(await names(Workload, ns)).toEqual(['pvc-db'])
    await stop()
    await cluster.delete(PersistentVolumeClaim, ns, 'db')
    await expect.poll(() => names(Workload, ns)).toEqual([])
  })

  test("two monitors of one Pod do not fight, and the binder's monitor and records are left to it", async () => {
    const ns = await namespace('rivals')
    const { settled, expectRest } = await operate(BOTH)
    for (const name of ['b', 'z']) await add(WorkloadMonitor, monitor(ns, name, { type: name }))
    await add(WorkloadMonitor, monitor(ns, 'gpu-devices', { kind: 'gpu-device', selector: {} }))
    const status = { kind: 'gpu-device', resources: {} }
    await add(Workload, { metadata: { namespace: ns, name: 'gpu-a', labels: { [MONITOR]: 'gpu-devices' } }, status })
    await add(Pod, pod(ns, 'stuck'))
    await add(Pod, pod(ns, 'web', { app: 'web' }))
    await expectRest('workload-monitor', `${ns}/z`)
    const first = await get(Workload, ns, 'pod-stuck')
    expect(first.status.type).toBe('b')

    await patch(WorkloadMonitor, ns, 'b', { spec: { selector: { app: 'none' } } })
    await settled()
    expect(await get(Workload, ns, 'pod-stuck')).toMatchObject({
      metadata: { uid: first.metadata.uid, labels: { [MONITOR]: 'z' } },
      status: { type: 'z' },
    })
    expect(await names(Workload, ns)).toEqual(['gpu-a', 'pod-stuck'])

    const writer = async () => {
      await settled()
      return (await get(Workload, ns, 'pod-stuck')).status.type
    }
    await add(WorkloadMonitor, monitor(ns, 'a', { type: 'a' }))
    expect(await writer()).toBe('a')
    await patch(WorkloadMonitor, ns, 'a', { spec: { selector: { 'not a key': 'x' } } })
    expect(await writer()).toBe('z')
    await patch(WorkloadMonitor, ns, 'b', { spec: { selector: { app: 'db' } } })
    expect(await writer()).toBe('b')
    await cluster.delete(WorkloadMonitor, ns, 'b')
    expect(await writer()).toBe('z')
  })

  test('a Workload keeps its other owners, in the order of their UIDs', async () => {
    const ns = await namespace('owners')
    const others = await Promise.all(['a', 'b', 'c'].map((name) => add(Pod, pod(ns, name, {}))))
    const ownerReferences = others
      .map(({ apiVersion, kind, metadata: { name, uid } }) => ({ apiVersion, kind, name, uid }))
      .sort((a, b) => (a.uid < b.uid ? 1 : -1))
    await add(Workload, { metadata: { namespace: ns, name: 'pod-db', ownerReferences } })
    const source = await add(Pod, pod(ns, 'db'))
    await add(WorkloadMonitor, monitor(ns, 'db'))
    await (await operate('workload-monitor')).settled()
    expect((await get(Workload, ns, 'pod-db')).metadata.ownerReferences.map(({ uid }) => uid)).toEqual(
      [...others, source].map(({ metadata }) => metadata.uid).sort(),
    )
  })

  test('a new monitor costs the same however many others its namespace has', async () => {
    const ns = await namespace('crowded')
    const { settled, proxy } = await operate(BOTH)
    const addMonitor = (name) => add(WorkloadMonitor, monitor(ns, name, { selector: { app: name } }))
    for (const [size, count] of [
      ['few', 3],
      ['many', 27],
    ]) {
      await Promise.all(Array.from({ length: count }, (_, index) => addMonitor(`${size}-${index}`)))
      await settled()
      proxy.calls.length = 0
      await addMonitor(size)
      await settled()
      const requests = proxy.calls.flatMap(({ method, path }) => {
        const [, rest] = path.split(`/namespaces/${ns}/`)
        return rest ? `${method} ${rest}` : []
      })
      expect(requests.sort()).toEqual([
        'GET bucketclaims',
        'GET persistentvolumeclaims',
        'GET pods',
        'GET services',
        `GET workloadmonitors/${size}`,
        'GET workloads',
        `PATCH workloadmonitors/${size}/status`,
      ])
    }
  })

  test('a malformed monitor or Pod gets an Event and holds up nothing else, and a failed write is tried again', async () => {
    const [bad, good] = [await namespace('malformed'), await namespace('well-formed')]
    const { settled, refuse } = await operate(BOTH)
    const long = 'm'.repeat(64)
    await add(WorkloadMonitor, monitor(bad, 'a', { selector: { 'not a key': 'x' } }))
    await add(WorkloadMonitor, { metadata: { namespace: bad, name: 'b' } })
    await add(WorkloadMonitor, monitor(bad, long))
    await add(WorkloadMonitor, monitor(bad, 'z'))
    await add(WorkloadMonitor, monitor(good, 'db'))
    const odd = pod(bad, 'odd')
    await add(Pod, {
      ...odd,
      metadata: { ...odd.metadata, annotations: { 'kubevirt.io/cluster-instancetype-name': '?!' } },
    })
    await add(Pod, pod(bad, 'fine'))
    for (const name of ['one', 'two']) await add(Pod, pod(good, name))
    await settled()
    expect([await names(Workload, bad), await names(Workload, good)]).toEqual([['pod-fine'], ['pod-one', 'pod-two']])
    const from = 'workloadmonitor-controller'
    expect(await warnings(bad, 'a')).toEqual([
      { type: 'Warning', reason: 'InvalidSelector', message: expect.stringContaining('not a key'), from },
    ])
    expect(await warnings(bad, 'b')).toMatchObject([{ reason: 'InvalidObject' }])
    expect(await warnings(bad, long)).toMatchObject([{ reason: 'WorkloadRejected' }])
    expect(await warnings(bad, 'z')).toMatchObject([
      { reason: 'WorkloadRejected', message: expect.stringContaining('pod-odd') },
    ])

    const allow = refuse(/pod-one$/)
    await patch(WorkloadMonitor, good, 'db', { spec: { type: 'replica' } })
    const typeOf = async (name) => (await get(Workload, good, name)).status.type
    await expect.poll(() => typeOf('pod-two')).toBe('replica')
    expect(await typeOf('pod-one')).toBe('main')
    allow()
    await expect.poll(() => typeOf('pod-one')).toBe('replica')
  })

  test('a metrics outage keeps the bucket sizes, and a true zero is stored', async () => {
    const ns = await namespace('buckets')
    const asked = []
    const sample = (metric, value) => ({
      metric: { __name__: `SeaweedFS_s3_bucket_${metric}_bytes`, bucket: 'b.1' },
      value: [0, value],
    })
    const vector = (...result) => JSON.stringify({ status: 'success', data: { resultType: 'vector', result } })
    let answer = [200, vector(sample('size', '1.5e+3'), sample('physical_size', '3000.9'))]
    const url = await serve(({ url, headers }, response) => {
      asked.push({ url: decodeURIComponent(url), login: headers.authorization })
      response.writeHead(answer[0]).end(answer[1])
    })
    const clock = fixedClock()
    const endpoint = `${url.replace('//', '//me:hunter2@')}/select/0/`
    const { settled, logs, expectRest } = await operate(BOTH, { SEAWEEDFS_METRICS_ENDPOINT: endpoint }, { clock })
    await add(WorkloadMonitor, monitor(ns, 'db'))
    await add(BucketClaim, { metadata: { namespace: ns, name: 'files', labels }, spec: { protocols: ['s3'] } })
    await settled()
    const status = async () => (await get(Workload, ns, 'bucket-files')).status
    expect([await status(), asked]).toEqual([{ kind: 'postgres', type: 'main', resources: {}, operational: false }, []])

    await setStatus(BucketClaim, ns, 'files', { bucketName: 'b.1', bucketReady: true })
    await expectRest('workload-monitor', `${ns}/db`)
    expect(asked[0]).toEqual({
      url: String.raw`/select/0/api/v1/query?query={__name__=~"SeaweedFS_s3_bucket_(size|physical_size)_bytes",bucket=~"b\\.1"}`,
      login: `Basic ${btoa('me:hunter2')}`,
    })
    const resources = { 's3-storage-bytes': '1500', 's3-physical-storage-bytes': '3k' }
    expect(await status()).toMatchObject({ resources, operational: true })

    const outages = [
      [503, 'down', 'answered 503'],
      [200, '{', 'not valid JSON'],
      [200, '{"status":"error","error":"busy"}', 'busy'],
      [200, vector(sample('size', '0')) + ' '.repeat(4 * 1024 * 1024), '4 MiB'],
    ]
    for (const [index, outage] of outages.entries()) {
      answer = outage
      await patch(WorkloadMonitor, ns, 'db', { spec: { type: `try-${index}` } })
      await expect
        .poll(() => warnings(ns, 'db'))
        .toMatchObject([{ reason: 'BucketMetricsUnavailable', message: expect.stringContaining(outage[2]) }])
      await expect.poll(status).toMatchObject({ type: `try-${index}`, resources })
    }

    answer = [200, vector(sample('size', '0'), sample('physical_size', 'NaN'))]
    await expect.poll(async () => (await status()).resources).toEqual({ ...resources, 's3-storage-bytes': '0' })
    await settled()
    answer = [200, vector(sample('size', '7'))]
    clock.advance('60s')
    await expect.poll(async () => (await status()).resources['s3-storage-bytes']).toBe('7')
    expect(JSON.stringify(logs)).not.toContain('hunter2')
  })

  test('nothing is created for a terminating Pod or in a terminating namespace, and that is no failure', async () => {
    const ns = await namespace('leaving')
    const hold = (object) => ({ ...object, metadata: { ...object.metadata, finalizers: ['example.com/hold'] } })
    await add(Pod, hold(pod(ns, 'going')))
    await cluster.delete(Pod, ns, 'going')
    await add(WorkloadMonitor, monitor(ns, 'db'))
    const { settled, proxy } = await operate('workload-monitor')
    await settled()
    expect((await get(WorkloadMonitor, ns, 'db')).status.observedReplicas).toBe(1)
    expect(await names(Workload, ns)).toEqual([])

    const creating = proxy.once(
      ({ method, path }) => method === 'POST' && path.endsWith('/workloads'),
      async (call) => {
        await cluster.delete(Namespace, undefined, ns)
        const attempt = () =>
          cluster.sandbox.kube.create(Workload, { metadata: { namespace: ns, generateName: 'probe-' } })
        await expect.poll(() => attempt().catch(({ status }) => status)).toBe(403)
        return call.relay()
      },
    )
    await add(BucketClaim, { metadata: { namespace: ns, name: 'files', labels }, spec: { protocols: ['s3'] } })
    expect((await creating).status).toBe(403)
    await settled()
    expect(proxy.writes().filter(({ path }) => path.includes('/events'))).toEqual([])
    await patch(Pod, ns, 'going', { metadata: { finalizers: null } })
  })
}
