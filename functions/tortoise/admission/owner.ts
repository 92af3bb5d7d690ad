import { byteOrder } from 'ebbtide'
import { Tortoise } from '../tortoise.ts'

/** Without the definition there is no Tortoise, and nothing to hold up anyone's HPAs for. */
export const AnyTortoise = Tortoise.optional()

/** Of several Tortoises that claim an object, the first by name has it. */
export function firstClaiming(tortoises: Tortoise[], claims: (tortoise: Tortoise) => boolean): Tortoise | undefined {
  return tortoises.filter(claims).sort((a, b) => byteOrder(a.metadata.name, b.metadata.name))[0]
}
