import { expect, test } from 'vitest'
import { budgetOf, byTenant } from '../../../../functions/cozystack/gpu/model/budgets.ts'
import { Holdings } from '../../../../functions/cozystack/gpu/model/holdings.ts'
import { hostOf } from '../../../../functions/cozystack/gpu/model/nodes.ts'
import { referencesIn } from '../../../../functions/cozystack/gpu/model/references.ts'
import { pinnedTo } from '../../../../functions/cozystack/webhooks/gpu/pin-launcher.ts'
import { refuseOrder } from '../../../../functions/cozystack/webhooks/gpu/validate-device.ts'
import { VmiBinding } from '../../../../functions/cozystack/webhooks/gpu/vmi-binding.ts'
import { checkVmi } from '../../../../functions/cozystack/webhooks/gpu/vmi-check.ts'
import { device, G, gpuClass, inventory, listing, node, RESOURCE, tenant } from './objects.ts'

const NS = 'tenant-a'
const byName = (objects) => new Map(objects.map((object) => [object.metadata.name, object]))
const withMetadata = (object, metadata) => ({ ...object, metadata: { ...object.metadata, ...metadata } })
const held = (name, status = {}, className = 'a100') => ({
  ...device(NS, name, 1, className),
  status: { phase: 'Bound', nodeName: 'a', ...status },
})
const template = (metadata = {}, count = 1) =>
  withMetadata(device(NS, 'vm-gpu-0', count), { labels: { [`${G}/template-device`]: 'true' }, ...metadata })
const DELETED = { deletionTimestamp: '2030-01-01T00:00:00Z' }
const one = (className = 'a100', count = 1) => ({ className, count })

function factsOf({ devices = [], total = 9, inventories = [], table } = {}) {
  const all = [
    { ...gpuClass('a100', { maxCount: 5 }), status: { free: 4, maxFreePerNode: 3 } },
    ...['v1', 'v2'].map((name) => gpuClass(name, { mode: 'vgpu' })),
    gpuClass('elsewhere', { nodeSelector: { zone: 'b' } }),
    withMetadata(gpuClass('leaving'), DELETED),
  ]
  const classes = byName(all)
  return {
    classes,
    neighbours: byName(devices),
    hosts: new Map([['a', hostOf(node('a', 4), all)]]),
    inventories: byName(inventories),
    kubeVirt: table && { spec: { configuration: { permittedHostDevices: table } } },
    budgets: byTenant([budgetOf(tenant('tenant-root', 'a', { [`${G}/total`]: total }))]),
    entitled: new Set(),
    holdings: new Holdings({ classes, devices, vmis: new Map(), claims: [] }),
  }
}

const check = (entries, { labels, domain, ...given } = {}) =>
  checkVmi(
    { namespace: NS, name: 'vm', labels, references: referencesIn(listing(...entries)), spec: { domain } },
    factsOf(given),
    [],
  )

const short = {
  metadata: { name: 'a' },
  status: { ...inventory('a', false).status, conditions: [{ type: 'LostCapacity', status: 'True' }] },
}

test.each([
  ['does not exist', ['d'], {}],
  ['being deleted', ['d'], { devices: [withMetadata(held('d'), DELETED)] }],
  ['attached to the VMI other', ['d'], { devices: [held('d', { attachedTo: { vmi: 'other' } })] }],
  ['it is Lost', ['d'], { devices: [held('d', { phase: 'Lost' })] }],
  ['GPUClass none does not exist', ['d'], { devices: [held('d', {}, 'none')] }],
  ['node b is gone', ['d'], { devices: [held('d', { nodeName: 'b' })] }],
  ['does not serve GPUClass elsewhere', ['d'], { devices: [held('d', {}, 'elsewhere')] }],
  ['has lost capacity', ['d'], { devices: [held('d')], inventories: [short] }],
  ['is no template', [one()], { devices: [held('vm-gpu-0')] }],
  [
    'earlier VMI',
    [one()],
    { devices: [template({ ownerReferences: [{ apiVersion: 'kubevirt.io/v1', kind: 'VirtualMachineInstance' }] })] },
  ],
  ['exists for 2 of GPUClass a100', [one()], { devices: [template({}, 2)] }],
  ['GPUClass leaving is being deleted', [one('leaving')], {}],
  ['no node has more than 4', [one('a100', 3), one('a100', 2)], {}],
  ['listed twice', ['d', 'd'], { devices: [held('d')] }],
  ['GPUClass a100 is passthrough', [one()], { labels: { [`${G}/mode`]: 'vgpu' } }],
  ['v1 and v2', [one('v1'), one('v2')], {}],
  ['allows 1 for one VM', [one('v1'), one('v1')], {}],
  ['allows 5 for one VM', [one('a100', 3), one('a100', 3)], {}],
  [`lacks ${RESOURCE}`, [one()], { table: {} }],
  ['no node has more than 4', [one('a100', 5)], {}],
  ['no node has more than 0', [one('elsewhere', 2 ** 31 - 1)], {}],
  ['gpus[0]', [one()], { domain: { devices: { gpus: [{ name: 'gpudev-0-1', deviceName: RESOURCE }] } } }],
  ['asks for nvidia.com/v1', [one()], { domain: { devices: { hostDevices: [{ deviceName: 'nvidia.com/v1' }] } } }],
  [`asks for ${RESOURCE}`, [one()], { domain: { resources: { limits: { [RESOURCE]: 1 } } } }],
  ['malformed at domain.devices.gpus', [one()], { domain: { devices: { gpus: 'all' } } }],
  [
    `vm-gpu-2: 1 more of GPUClass a100 would exceed ${G}/total=2`,
    ['d', one(), one()],
    { devices: [held('d')], total: 2 },
  ],
])('a VMI is refused: %s', (cause, entries, given) => {
  expect(check(entries, given)).toContain(cause)
})

test('a VMI gets one entry for each unit, may already have them, and its named devices are not checked again', () => {
  const gpus = ['0-0', '1-0', '1-1'].map((end) => ({ name: `gpudev-${end}`, deviceName: RESOURCE }))
  expect(check(['d', one('a100', 2)], { devices: [held('d')], domain: { devices: { gpus } } }).gpus).toEqual(gpus)
  expect(check(['d'], { devices: [held('d')], total: 0 }).gpus).toHaveLength(1)
})

test.each([
  [undefined, 'is missing'],
  ['[{', 'is not JSON'],
  ['[]', 'at least one entry'],
  ['{"device": "d"}', 'must be a list'],
  ['[{"device": "d"}, {"device": "e", "count": 1}]', 'entry 1'],
  ['[{"device": "d", "deviceTemplate": {"className": "c", "count": 1}}]', 'entry 0'],
  ['[{"deviceTemplate": {"className": "c", "count": 0}}]', 'entry 0'],
])('the annotation %s is refused with its cause', (text, cause) => {
  expect(referencesIn({ [`${G}/devices`]: text })).toContain(cause)
})

test.each([
  [one('none'), 9, 'does not exist'],
  [one('leaving'), 9, 'being deleted'],
  [one('a100', 6), 1, 'allows 5 for one VM'],
  [one('v1'), 9, 'NotEntitled'],
  [one('a100', 5), 1, 'total=1'],
  [one('a100', 5), 9, 'has 4 free'],
  [one('a100', 4), 9, 'at most 3 free on one node'],
])('an order of %j under a budget of %i is refused: %s', (order, total, cause) => {
  expect(refuseOrder(NS, order, factsOf({ total }))).toContain(cause)
})

test('a class that has published no capacity yet refuses no order for it', () => {
  expect(refuseOrder(NS, one('elsewhere', 7), factsOf())).toBeUndefined()
})

test('every alternative of an affinity is pinned, once', () => {
  const zone = { matchExpressions: [{ key: 'zone', operator: 'Exists' }] }
  const other = { key: 'metadata.name', operator: 'In', values: ['b'] }
  const affinityOf = (...nodeSelectorTerms) => ({
    podAffinity: {},
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
  })
  const pin = { ...other, values: ['a'] }
  const pinned = pinnedTo('a', affinityOf(zone, { matchFields: [other] }))
  expect(pinned).toEqual(affinityOf({ ...zone, matchFields: [pin] }, { matchFields: [other, pin] }))
  expect(pinnedTo('a', pinned)).toEqual(pinned)
})

test.each([
  ['Bound', 'the same admission, asked again', 0],
  ['Attached', 'a VM that restarts within a minute, whose attachment the binder is about to clear', 1],
])('a %s device with a fresh answer belongs to %s', async (phase, _, requests) => {
  const now = new Date()
  const bindRequest = { id: 'old', vmi: 'vm', devices: ['d'], requestedAt: now.toISOString(), result: 'Succeeded' }
  let stored = held('d', { phase, attachedTo: { vmi: 'vm' }, bindRequest })
  const saved = []
  const c = {
    now: () => now,
    get: async () => stored,
    async saveStatus(object, status) {
      saved.push(status)
      stored = { ...object, status: { ...status, bindRequest: { ...status.bindRequest, result: 'Succeeded' } } }
      return stored
    },
  }
  await new VmiBinding(c, 'vm', [{ name: 'd', stored }]).bind(new AbortController().signal)
  expect(saved).toHaveLength(requests)
})
