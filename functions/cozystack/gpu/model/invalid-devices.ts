import type { KubeObject } from 'ebbtide'
import { z } from 'zod'
import type { Device } from '../../api/gpu.ts'

/** A placed device that fails its schema. It counts and is billed, and is never written. */
export type Frozen = Device & {
  /** Its class or its count cannot be read, so it may hold anything on its node. Its spec is the least that it can be. */
  readonly isUnsized: boolean
}

const Placement = z.object({
  status: z.object({
    nodeName: z.string().min(1),
    phase: z.enum(['Bound', 'Attached', 'Lost']).catch('Bound'),
    attachedTo: z.object({ vmi: z.string() }).optional().catch(undefined),
  }),
})
const Order = z.object({ spec: z.object({ className: z.string().min(1), count: z.int32().min(1) }) })
const Named = z.object({ spec: z.object({ className: z.string() }) })

/** What a GPUDevice that fails its schema still takes up. One that was never placed takes nothing. */
export function holdingOf(object: KubeObject): Frozen | undefined {
  const placement = Placement.safeParse(object).data
  if (!placement) return undefined
  const { apiVersion, metadata } = object
  const order = Order.safeParse(object).data
  return {
    apiVersion,
    kind: 'GPUDevice',
    metadata: { ...metadata, namespace: metadata.namespace ?? '' },
    spec: order?.spec ?? { className: Named.safeParse(object).data?.spec.className ?? '', count: 1 },
    ...placement,
    isUnsized: !order,
  }
}
