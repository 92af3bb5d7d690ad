import { randomUUID } from 'node:crypto'

const VOLUME_GROUP = 'vmm.v4.ahv.config.ADSFVolumeGroupReference'
const entity = (fields) => ({ extId: randomUUID(), ...fields })

/** What the fake holds, and its tasks. Time is whatever `now` says: a task ends when it is next looked at. */
export class Model {
  /** How long a task runs; how long lists, and reads by id, take to show a new VM; how long until it has an address. */
  taskMs = 3000
  listLagMs = 0
  readLagMs = 0
  addressMs = 0
  /** Tasks stay queued until this time. */
  heldUntil = 0
  recognisesRequestIds = true
  hasV3 = true
  /** The next task of an operation fails with this, by operation. */
  failing = {}

  elements = [
    entity({ name: 'pe', config: { clusterFunction: ['PRISM_CENTRAL'] } }),
    entity({ name: 'pe', config: { clusterFunction: ['AOS'] } }),
  ]
  element = this.elements[1].extId
  subnets = [entity({ name: 'net', subnetType: 'VLAN', clusterReference: this.element })]
  images = [entity({ name: 'ubuntu', createTime: '2029-01-01T00:00:00Z' })]
  categories = []
  projects = []
  containers = []
  physicalGpus = []
  virtualGpus = []
  vms = []
  tasks = []
  /** The name of each VM that a create ever made. */
  made = []
  #addresses = 0

  constructor(now) {
    this.now = now
  }

  add(collection, fields) {
    const added = entity(fields)
    this[collection].push(added)
    return added
  }

  addVm(fields) {
    const createTime = new Date(this.now()).toISOString()
    const nics = [{ networkInfo: {} }]
    return this.add('vms', { powerState: 'OFF', createTime, nics, disks: [], version: 1, madeAt: -Infinity, ...fields })
  }

  named(name) {
    this.advance()
    return this.vms.filter((vm) => vm.name === name)
  }

  /** `finish` does the task's work, and returns an error if it cannot. */
  startTask(operation, affected, finish) {
    const task = { extId: `ZXJnb24=:${randomUUID()}`, operation, status: 'QUEUED', entitiesAffected: affected }
    const createdTime = new Date(this.now()).toISOString()
    this.tasks.push(Object.assign(task, { createdTime, acceptedAt: this.now(), finish }))
    return task
  }

  advance() {
    for (const task of this.tasks) {
      if (!task.finish) continue
      const startsAt = Math.max(task.acceptedAt, this.heldUntil)
      task.status = this.now() < startsAt ? 'QUEUED' : 'RUNNING'
      if (this.now() < startsAt + this.taskMs) continue
      const injected = this.failing[task.operation]
      delete this.failing[task.operation]
      const error = injected && !injected.isLate ? injected : (task.finish(startsAt + this.taskMs, task) ?? injected)
      Object.assign(task, {
        status: error ? 'FAILED' : 'SUCCEEDED',
        errorMessages: error && [error],
        finish: undefined,
      })
    }
  }

  create(body) {
    // Only a finished task names the VM.
    return this.startTask('CreateVm', [{ extId: this.element, rel: 'clustermgmt:config:cluster' }], (madeAt, task) => {
      const { guestCustomization: _, ...kept } = structuredClone(body)
      const { extId } = this.addVm({ ...kept, madeAt })
      this.made.push(body.name)
      task.entitiesAffected.push({ extId, rel: 'vmm:ahv:config:vm' })
    })
  }

  /** The version is checked again when the task runs. */
  change(operation, vm, work, version) {
    return this.startTask(operation, [{ extId: vm.extId, rel: 'vmm:ahv:config:vm' }], (at) => {
      if (!this.vms.includes(vm)) return { code: 'VMM-30100', errorGroup: 'VM_NOT_FOUND', message: 'no such VM' }
      if (version && version !== vm.version) {
        return { code: 'VMM-30303', errorGroup: 'VM_ETAG_MISMATCH', message: 'the VM has changed' }
      }
      const error = work(at)
      if (!error) vm.version++
      return error
    })
  }

  powerOn(vm) {
    const work = (at) => {
      if (vm.powerState === 'ON') return { message: 'the VM is on already' }
      Object.assign(vm, { powerState: 'ON', onAt: at })
    }
    return this.change('PowerOnVm', vm, work, vm.version)
  }

  remove(vm) {
    const work = () => {
      if (vm.disks.some(({ backingInfo }) => backingInfo.$objectType === VOLUME_GROUP)) {
        return { message: 'the VM has a volume group attached' }
      }
      this.vms.splice(this.vms.indexOf(vm), 1)
    }
    return this.change('DeleteVm', vm, work, vm.version)
  }

  detach(vm, group) {
    return this.change('DetachVolumeGroup', vm, () => {
      vm.disks = vm.disks.filter(({ backingInfo }) => backingInfo.volumeGroupExtId !== group)
    })
  }

  attach(vm, volumeGroupExtId = randomUUID()) {
    vm.disks.push({ backingInfo: { $objectType: VOLUME_GROUP, volumeGroupExtId } })
    return volumeGroupExtId
  }

  /** The VMs as the API shows them, to a caller whose view is this far behind. */
  shownVms(lagMs) {
    return this.vms
      .filter(({ madeAt }) => madeAt + lagMs <= this.now())
      .map((vm) => {
        const { version: _, madeAt: __, onAt = -Infinity, ...shown } = vm
        if (vm.powerState === 'ON' && onAt + this.addressMs <= this.now()) {
          for (const { networkInfo = {} } of vm.nics) {
            networkInfo.ipv4Info ??= { learnedIpAddresses: [{ value: `192.0.2.${(this.#addresses++ % 250) + 1}` }] }
          }
        }
        return { $objectType: 'vmm.v4.ahv.config.Vm', ...shown }
      })
  }
}
