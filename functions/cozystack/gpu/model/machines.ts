import type { ObjectOf } from 'ebbtide'
import type { VirtualMachine, Vmi } from '../../api/kubevirt.ts'
import { addressOf } from '../names.ts'
import { referencesIn } from './references.ts'

export interface Machine {
  readonly uid: string
  /** The addresses of the devices that it names. */
  readonly devices: readonly string[]
  /** KubeVirt makes its VMI again if that is deleted before it runs. */
  readonly restarts: boolean
}

export function machineOf({ metadata: { namespace, uid }, spec }: ObjectOf<typeof VirtualMachine>): Machine {
  const references = referencesIn(spec?.template?.metadata?.annotations)
  const names =
    typeof references === 'string' ? [] : references.flatMap((each) => ('device' in each ? each.device : []))
  const strategy = spec?.running ? 'Always' : spec?.runStrategy
  return {
    uid,
    devices: names.map((name) => addressOf({ namespace, name })),
    restarts: strategy === 'Always' || strategy === 'Once',
  }
}

/** Only what the binder reads of a VMI. */
export function slimVmi({ apiVersion, kind, metadata, status }: Vmi): Vmi {
  const { managedFields: _, annotations: __, ...kept } = metadata
  const { phase, nodeName, activePods } = status ?? {}
  return { apiVersion, kind, metadata: kept, status: { phase, nodeName, activePods } }
}

/** Names each device's set: devices that one VM lists together, or that are linked through such lists, share a name. */
export function setNamer(machines: readonly Machine[]): (device: string) => string {
  const parents = new Map<string, string>()
  function rootOf(device: string): string {
    let root = device
    for (let parent = parents.get(root); parent !== undefined; parent = parents.get(root)) root = parent
    if (root !== device) parents.set(device, root)
    return root
  }
  for (const {
    devices: [first = '', ...others],
  } of machines) {
    for (const other of others) if (rootOf(other) !== rootOf(first)) parents.set(rootOf(other), rootOf(first))
  }
  return rootOf
}
