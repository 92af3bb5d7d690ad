import { isDeepStrictEqual } from 'node:util'
import type { Context, InputOf, ObjectOf } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'

export const SECRET_WRITES = { create: [Secret], patch: [Secret], delete: [Secret] } as const

export type StoredSecret = ObjectOf<typeof Secret>

export function valueIn({ data = {} }: StoredSecret, key: string): string | undefined {
  return Object.hasOwn(data, key) ? Buffer.from(data[key] ?? '', 'base64').toString() : undefined
}

/**
 * Creates or repairs a Secret that is known to be ours. Its data and any owners given are replaced; labels and
 * annotations are merged, less `droppedLabel`. One whose type or immutability forbids the repair is made anew.
 */
export async function putSecret(
  c: Pick<Context<never, typeof SECRET_WRITES>, 'create' | 'patch' | 'delete'>,
  wanted: InputOf<typeof Secret>,
  stored: StoredSecret | undefined,
  droppedLabel?: string,
): Promise<void> {
  const isFrozen = stored?.immutable && !isDeepStrictEqual(stored.data, wanted.data)
  if (!stored || isFrozen || stored.type !== wanted.type) {
    if (stored) await c.delete(stored)
    await c.create(Secret, wanted)
    return
  }
  await c.patch(stored, (copy) => {
    const { metadata } = copy
    copy.data = wanted.data
    metadata.labels = { ...metadata.labels, ...wanted.metadata.labels }
    metadata.annotations = { ...metadata.annotations, ...wanted.metadata.annotations }
    metadata.ownerReferences = wanted.metadata.ownerReferences ?? metadata.ownerReferences
    if (droppedLabel) delete metadata.labels[droppedLabel]
  })
}
