import { z } from 'zod'
import { groupOf, type KindRef } from './kind-ref.ts'
import type { Transport } from './transport.ts'

const ResourceList = z.object({ resources: z.array(z.object({ name: z.string() })) })

/** Whether discovery shows that a custom kind is not served. False whenever discovery gives no clear answer. */
export async function isKnownUnserved(send: Transport, { apiVersion, plural }: KindRef): Promise<boolean> {
  if (!groupOf(apiVersion).includes('.')) return false
  try {
    const { status, body } = await send({ method: 'GET', path: `/apis/${apiVersion}` })
    const text = await body.text()
    return status === 404 || ResourceList.parse(JSON.parse(text)).resources.every(({ name }) => name !== plural)
  } catch {
    return false
  }
}
