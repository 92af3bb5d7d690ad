import { validator } from 'ebbtide'
import { type Device, GPUDevice } from '../../api/gpu.ts'
import { checkOrder, classRefusal, type OrderRules } from '../../gpu/model/budgets.ts'
import { isTemplate, perVmLimit } from '../../gpu/model/device.ts'
import { TEMPLATE_LABEL } from '../../gpu/names.ts'
import { gpuSettings } from '../../gpu/settings.ts'
import { ORDER_KINDS, readOrderRules } from './order-rules.ts'
import { SCOPE } from './scope.ts'

/** Refuses at admission a GPUDevice that the binder would leave pending. The binder checks again. */
export const validateDevice = validator(GPUDevice, {
  ...SCOPE,
  path: '/gpu/validate-gpudevice',
  reads: ORDER_KINDS,
  settings: gpuSettings,
  async validate({ metadata, spec }, c) {
    const subject = `GPUDevice ${metadata.name ?? metadata.generateName}`
    if (isTemplate({ metadata })) {
      const { templateCreator } = c.settings
      const isOurs = templateCreator ? c.userInfo.username === templateCreator : await c.isOwnRequest()
      return isOurs ? undefined : c.deny(`${subject}: only the admission of a VMI may set the label ${TEMPLATE_LABEL}`)
    }
    const namespace = c.namespace ?? ''
    const refusal = refuseOrder(namespace, spec, await readOrderRules(c, namespace))
    return refusal === undefined ? undefined : c.deny(`${subject}: ${refusal}`)
  },
})

export function refuseOrder(namespace: string, order: Device['spec'], rules: OrderRules): string | undefined {
  const { className, count } = order
  const ordered = rules.classes.get(className)
  const missing = classRefusal(className, ordered)
  if (missing || !ordered) return missing?.message
  const over = (limit: number | undefined, what: string): string | undefined =>
    limit !== undefined && count > limit ? `it asks for ${count}, and GPUClass ${className} ${what}` : undefined
  const { free, maxFreePerNode } = ordered.status ?? {}
  const refusal = checkOrder(namespace, order, rules)
  return (
    over(perVmLimit(ordered), `allows ${perVmLimit(ordered)} for one VM`) ??
    (refusal && `${refusal.message} (${refusal.reason})`) ??
    over(free, `has ${free} free`) ??
    over(maxFreePerNode, `has at most ${maxFreePerNode} free on one node`)
  )
}
