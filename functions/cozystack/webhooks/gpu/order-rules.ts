import type { Context } from 'ebbtide'
import { Namespace, Pod } from 'ebbtide/kinds'
import { HelmRelease } from '../../api/flux.ts'
import { type Device, GPUClass, GPUDevice } from '../../api/gpu.ts'
import { VirtualMachineInstance } from '../../api/kubevirt.ts'
import { budgetsOver, type OrderRules, rawLimit } from '../../gpu/model/budgets.ts'
import { isReleased, resourceOf } from '../../gpu/model/device.ts'
import { Holdings } from '../../gpu/model/holdings.ts'
import { readBudgets, readClaims, readClasses, readDevices, readEntitled, readVmis } from '../../gpu/read.ts'

export const ORDER_KINDS = [
  GPUClass,
  GPUDevice,
  HelmRelease.optional(),
  Namespace,
  Pod,
  VirtualMachineInstance.optional(),
] as const

type Reader = Pick<Context<(typeof ORDER_KINDS)[number]>, 'get' | 'collect' | 'listMetadata'>

/** Reads what is needed to check a new GPUDevice from this namespace against its entitlements and budgets. */
export async function readOrderRules(c: Reader, namespace: string): Promise<OrderRules & { devices: Device[] }> {
  const [classes, { devices: listed, frozen }, budgets, entitled] = await Promise.all([
    readClasses(c),
    readDevices(c),
    readBudgets(c),
    readEntitled(c),
  ])
  // Reading every Pod is slow, and they matter only under a budget that names a resource.
  const countsPods = budgetsOver(namespace, budgets).some((budget) =>
    [...classes.values()].some((each) => Number.isFinite(rawLimit(budget, resourceOf(each)))),
  )
  const [vmis, claims] = countsPods ? await Promise.all([readVmis(c), readClaims(c, classes)]) : [new Map(), []]
  const holdings = new Holdings({
    classes,
    devices: listed.filter((device) => !isReleased(device)),
    frozen,
    vmis,
    claims,
  })
  return { classes, devices: listed, budgets, entitled, holdings }
}
