import { type KubeObject, PermanentError } from 'ebbtide'
import { z } from 'zod'
import type { Device } from '../kinds.ts'

const Placement = z.object({
  status: z.object({
    nodeName: z.string().min(1),
    phase: z.enum(['Bound', 'Attached', 'Lost']).catch('Bound'),
    attachedTo: z.object({ vmi: z.string() }).optional().catch(undefined),
  }),
})
const Order = z.object({ spec: z.object({ className: z.string(), count: z.int().min(1) }) })

/** Leaving such an object out could free GPUs that are in use. */
export function stopBooking({ kind, metadata }: KubeObject, problem: string): never {
  throw new PermanentError('InvalidObject', `${kind} ${metadata.name} is invalid, so no GPU is booked: ${problem}`)
}

/** What a GPUDevice that fails its schema still takes up. One that was never placed takes nothing. */
export function holdingOf(object: KubeObject, problem: string): Device | undefined {
  const placement = Placement.safeParse(object).data
  if (!placement) return undefined
  const { apiVersion, metadata } = object
  const order = Order.safeParse(object).data ?? stopBooking(object, problem)
  const namespace = metadata.namespace ?? ''
  return { apiVersion, kind: 'GPUDevice', metadata: { ...metadata, namespace }, ...order, ...placement }
}
