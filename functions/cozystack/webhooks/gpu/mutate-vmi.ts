import { mutator } from 'ebbtide'
import { Node } from 'ebbtide/kinds'
import { GPUNode } from '../../api/gpu.ts'
import { KubeVirt, VirtualMachineInstance } from '../../api/kubevirt.ts'
import { referencesIn } from '../../gpu/model/references.ts'
import { REFERENCE_LABEL } from '../../gpu/names.ts'
import { readHosts, readInventories } from '../../gpu/read.ts'
import { ORDER_KINDS, readOrderRules } from './order-rules.ts'
import { SCOPE } from './scope.ts'
import { bindingUses, VmiBinding } from './vmi-binding.ts'
import { checkVmi } from './vmi-check.ts'

/** Attaches the devices that a VMI lists, has them gathered on one node, and writes them into its spec. */
export const mutateVmi = mutator(VirtualMachineInstance, {
  ...SCOPE,
  ...bindingUses,
  path: '/gpu/mutate-vmi',
  objectSelector: { matchLabels: { [REFERENCE_LABEL]: 'true' } },
  reinvoke: true,
  timeout: '13s',
  reads: [...ORDER_KINDS, Node, GPUNode, KubeVirt.optional()],
  async mutate(vmi, c) {
    // The deadline counts from the start, so that slow reads do not use up the time for a rollback.
    const giveUp = AbortSignal.timeout(c.settings.bindTimeoutMs)
    const { name, labels, annotations } = vmi.metadata
    if (labels?.[REFERENCE_LABEL] !== 'true') return undefined
    if (!name) return c.deny('a VMI with GPUDevices needs metadata.name, as they are attached to it by name')
    const references = referencesIn(annotations)
    if (typeof references === 'string') return c.deny(references)

    const namespace = c.namespace ?? ''
    const [rules, sources] = await Promise.all([readOrderRules(c, namespace), readInventories(c)])
    const own = rules.devices.filter(({ metadata }) => metadata.namespace === namespace)
    const neighbours = new Map(own.map((device) => [device.metadata.name, device]))
    const facts = { ...rules, ...sources, neighbours, hosts: await readHosts(c, rules.classes) }
    const checked = checkVmi({ namespace, name, labels, references, spec: vmi.spec }, facts, c.settings.resourceNames)
    if (typeof checked === 'string') return c.deny(checked)

    if (!c.dryRun) await new VmiBinding(c, name, checked.members).bind(giveUp)
    const domain = { ...vmi.spec?.domain, devices: { ...vmi.spec?.domain?.devices, gpus: checked.gpus } }
    return { ...vmi, spec: { ...vmi.spec, domain } }
  },
})
