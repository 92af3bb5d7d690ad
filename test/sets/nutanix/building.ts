import { expect, test } from 'vitest'
import { NutanixCluster } from '../../../functions/nutanix/api/index.ts'
import { condition } from '../../support/sandbox.ts'
import { JOIN_TOKEN, named } from './objects.ts'

const type = (name) => ({ $objectType: `vmm.v4.ahv.config.${name}` })
const byId = ({ extId }) => ({ type: 'uuid', uuid: extId })
const ref = ({ extId }) => ({ extId })
const from = ({ extId }) => ({ dataSource: { reference: { ...type('ImageReference'), imageExtId: extId } } })
const device = (busType, index, backing) => ({
  diskAddress: { busType, index },
  backingInfo: { ...type('VmDisk'), ...backing },
})
const GiB = 2 ** 30

async function sentFor(site, name, options) {
  await site.add(name, options)
  await site.run(name)
  expect(condition(await site.machine(name), 'VMProvisioned')).toMatchObject({ reason: 'VMCreating' })
  return site.prism.calls.findLast(({ operation }) => operation === 'create VM')
}

export function buildingTests(world) {
  test('sends all that a full spec asks for', async () => {
    const site = await world.site()
    const { prism } = site
    for (let index = 0; index < 230; index++) {
      prism.add('images', { name: `filler-${index}` })
      prism.add('projects', { name: `filler-${index}` })
    }
    const image = prism.add('images', { name: 'capx-rocky-1.30.1-a', createTime: '2029-01-01T00:00:00Z' })
    prism.add('images', { name: 'capx-rocky-1.30.10-a', createTime: '2029-06-01T00:00:00Z' })
    const data = prism.add('images', { name: "Tom's data & more" })
    prism.add('subnets', { name: 'net', subnetType: 'VLAN', clusterReference: crypto.randomUUID() })
    const overlay = prism.add('subnets', { name: 'VPC', subnetType: 'OVERLAY' })
    const shared = prism.add('subnets', { name: 'shared', subnetType: 'VLAN', clusterReferenceList: [prism.element] })
    const [red, blue] = ['red', 'blue'].map((value) => prism.add('categories', { key: 'Team', value }))
    const project = prism.add('projects', { name: 'Platform' })
    const containerExtId = crypto.randomUUID()
    prism.containers.push(
      { name: 'fast', containerExtId: crypto.randomUUID(), clusterExtId: crypto.randomUUID() },
      { name: 'Fast', containerExtId, clusterExtId: prism.element },
    )
    const card = { deviceId: 8757, deviceName: 'A40', vendorName: 'kNvidia' }
    prism.add('physicalGpus', { physicalGpuConfig: { ...card, type: 'PASSTHROUGH_GRAPHICS', isInUse: true } })
    prism.add('physicalGpus', { physicalGpuConfig: card })
    prism.add('virtualGpus', { virtualGpuConfig: { deviceId: 557, deviceName: 'A40-4Q', vendorName: 'kOther' } })
    const spec = {
      memorySize: '4200M',
      image: undefined,
      imageLookup: { baseOS: 'rocky' },
      subnet: [named('net'), named('vpc'), named('shared'), { ...named('ignored'), uuid: overlay.extId }],
      additionalCategories: [red, blue, red].map(({ key, value }) => ({ key, value })),
      project: named('platform'),
      bootType: 'uefi',
      gpus: [{ type: 'deviceID', deviceID: 8757 }, named('A40-4Q')],
      dataDisks: [
        { diskSize: '1Gi', dataSource: named(data.name) },
        { diskSize: 2 * GiB, storageConfig: { diskMode: 'Flash', storageContainer: named('fast') } },
        { diskSize: '1Gi', deviceProperties: { adapterType: 'SPAPR' } },
        { diskSize: '1Gi', dataSource: byId(data), deviceProperties: { deviceType: 'CDRom', adapterType: 'SATA' } },
      ],
    }
    const { body, headers } = await sentFor(site, 'm', { spec, machine: { version: 'v1.30.1' } })
    const id = headers['ntnx-request-id']
    expect(body).toEqual({
      name: 'm-vm',
      description: `capi-request:${id}`,
      numSockets: 2,
      numCoresPerSocket: 1,
      memorySizeBytes: 4005 * 2 ** 20,
      hardwareClockTimezone: 'UTC',
      cluster: { extId: prism.element },
      project: ref(project),
      categories: [prism.categories.at(-1), red, blue].map(ref),
      nics: [prism.subnets[0], overlay, shared, overlay].map((subnet) => ({ networkInfo: { subnet: ref(subnet) } })),
      disks: [
        device('SCSI', 0, { diskSizeBytes: 40 * GiB, ...from(image) }),
        device('SCSI', 1, { diskSizeBytes: GiB, ...from(data) }),
        device('SCSI', 2, {
          diskSizeBytes: 2 * GiB,
          storageConfig: { isFlashModeEnabled: true },
          storageContainer: { extId: containerExtId },
        }),
        device('SPAPR', 0, { diskSizeBytes: GiB }),
      ],
      cdRoms: [device('SATA', 0, { diskSizeBytes: GiB, ...from(data) })],
      gpus: [
        { name: 'A40', deviceId: 8757, mode: 'PASSTHROUGH_COMPUTE', vendor: 'NVIDIA' },
        { name: 'A40-4Q', deviceId: 557, mode: 'VIRTUAL' },
      ],
      bootConfig: { ...type('UefiBoot'), bootOrder: ['CDROM', 'DISK', 'NETWORK'] },
      guestCustomization: {
        config: {
          ...type('CloudInit'),
          datasourceType: 'CONFIG_DRIVE_V2',
          metadata: btoa(JSON.stringify({ hostname: 'm-vm', uuid: id })),
          cloudInitScript: {
            ...type('Userdata'),
            value: btoa(`#cloud-config\nhostname: m-vm\ntoken: ${JOIN_TOKEN}\n`),
          },
        },
      },
    })
    expect(condition(await site.machine(), 'ProjectAssigned').status).toBe('True')
  })

  test('takes its place from a failure domain, boots from an image, and finds a project without v3', async () => {
    const site = await world.site()
    const { prism } = site
    const far = prism.add('elements', { name: 'far', config: { clusterFunction: ['AOS'] } })
    const net = prism.add('subnets', { name: 'net', subnetType: 'VLAN', clusterReference: far.extId })
    const [iso, project] = [prism.add('images', { name: 'iso' }), prism.add('projects', { name: 'p' })]
    prism.hasV3 = false
    const failureDomains = [{ name: 'b', cluster: byId(far), subnets: [named('net')] }]
    await site.patch(NutanixCluster, 'infra', { spec: { failureDomains } })
    const spec = { bootstrapRef: { kind: 'Image', name: 'iso' }, project: byId(project), bootType: 'legacy' }
    const { body } = await sentFor(site, 'm', { spec, machine: { failureDomain: 'b' } })
    expect(body).toMatchObject({
      cluster: ref(far),
      nics: [{ networkInfo: { subnet: ref(net) } }],
      project: ref(project),
      bootConfig: type('LegacyBoot'),
    })
    expect([body.cdRoms, body.guestCustomization]).toEqual([[device('IDE', 0, from(iso))], undefined])
  })

  test('what can never work fails the machine, names the cause, and makes no VM', async () => {
    const site = await world.site()
    const { prism } = site
    for (const name of ['twin', 'twin']) prism.add('images', { name })
    prism.startTask('kImageDelete', [ref(prism.add('images', { name: 'going' }))], () => {})
    const cases = [
      [{ image: named('nope') }, 'no image has the name "nope"'],
      [{ image: byId({ extId: crypto.randomUUID() }) }, 'no image has the UUID'],
      [{ image: byId({ extId: '../vms' }) }, 'not well formed'],
      [{ image: { type: 'uuid', name: 'ubuntu' } }, 'neither a name nor a UUID'],
      [{ image: named('twin') }, 'more than one image'],
      [{ image: named('going') }, 'is being deleted'],
      [{ image: undefined, imageLookup: { baseOS: 'x' } }, 'no spec.version'],
      [{ subnet: [named("x' or name eq 'net")] }, /no subnet of the cluster \S+ has the name "x' or/],
      [{ subnet: undefined }, 'needs both spec.cluster and spec.subnet'],
      [{ cluster: named('nope') }, 'no Prism Element cluster'],
      [{ additionalCategories: [{ key: 'a', value: 'b' }] }, 'no category has the key "a"'],
      [{ gpus: [named('H100')] }, 'no free GPU'],
      [{ memorySize: '1Gi' }, 'memorySize is 1Gi'],
      [{ bootstrapRef: { kind: 'Secret', name: 'login' } }, 'has no key "value"'],
      [{ project: named('nope') }, 'no project has the name'],
    ]
    const check = async ([spec, cause], index) => {
      await site.add(`m${index}`, { spec })
      const object = await site.settle(`m${index}`)
      const { failureReason, failureMessage: message } = object.status
      expect([failureReason, message]).toEqual(['CreateError', expect.stringMatching(cause)])
      expect(condition(object, 'VMProvisioned')).toMatchObject({ reason: 'VMConfigInvalid', message })
      return object
    }
    const failed = await Promise.all(cases.map(check))
    expect(condition(failed.at(-1), 'ProjectAssigned').reason).toBe('ProjectAssignationFailed')
    prism.add('images', { name: 'nope' })
    await site.run('m0')
    expect(prism.count('create VM')).toBe(0)
    await sentFor(site, 'next', { spec: { image: named('nope') } })
  })
}
