import { hash } from 'node:crypto'

export const GROUP = 'gpu.cozystack.io'
export const TEMPLATE_LABEL = `${GROUP}/template-device`
export const REFERENCE_LABEL = `${GROUP}/device-reference`
export const MODE_LABEL = `${GROUP}/mode`
export const DEVICES_ANNOTATION = `${GROUP}/devices`
export const CLASS_FINALIZER = `${GROUP}/class-protection`
export const DEVICE_FINALIZER = `${GROUP}/device-protection`
export const TOTAL_KEY = `${GROUP}/total`
export const VGPU_LABEL = 'namespace.cozystack.io/vgpu'
export const USAGE_MONITOR = 'gpu-devices'
export const USAGE_KIND = 'gpu-device'

export const SETTINGS_MAP = { namespace: 'cozy-system', name: 'cozystack-gpu-settings' } as const
export const STATE_MAP = { namespace: 'cozy-system', name: 'cozystack-gpu-state' } as const
export const KUBEVIRT = { namespace: 'cozy-kubevirt', name: 'kubevirt' } as const

const LONGEST_NAME = 253

/** The key of a class in a budget and in a usage record. */
export function classKey(className: string): string {
  return `${GROUP}/${className}`
}

export function addressOf({
  namespace,
  name,
}: {
  readonly namespace?: string | undefined
  readonly name: string
}): string {
  return `${namespace}/${name}`
}

export function resourceAt(resource: string, node: string): string {
  return `${resource}@${node}`
}

export function usageRecordName(device: string): string {
  const plain = `gpu-${device}`
  return plain.length <= LONGEST_NAME ? plain : `gpuh-${shortened(device, 215, 32)}`
}

export function templateName(vmi: string, index: number): string {
  const suffix = `-gpu-${index}`
  const room = LONGEST_NAME - suffix.length
  return `${vmi.length <= room ? vmi : shortened(vmi, room - 11, 10)}${suffix}`
}

function shortened(name: string, kept: number, digits: number): string {
  return `${name.slice(0, kept).replace(/[-.]+$/, '')}-${hash('sha256', name).slice(0, digits)}`
}
