import { hash } from 'node:crypto'

/** Lets admission find the Tortoise of a Deployment without reading the others. */
export const TARGET_LABEL = 'tortoise.ebbtide.dev/v1-target'

/** A name can be longer than a label's value. */
export function targetLabelOf(deployment: string): string {
  return /^[a-z0-9]([-.a-z0-9]{0,61}[a-z0-9])?$/.test(deployment) ? deployment : hash('sha256', deployment).slice(0, 40)
}
