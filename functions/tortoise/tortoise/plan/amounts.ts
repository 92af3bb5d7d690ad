import { Quantity } from 'ebbtide'
import type { Amount } from '../../api/tortoise.ts'

function quantityOf(amount: Amount | number): Quantity {
  const quantity = Quantity.parse(amount)
  if (!quantity) throw new RangeError(`"${amount}" is not a quantity such as 500m or 1Gi`)
  return quantity
}

/** Thousandths of a core or a byte. An absent amount is 0. */
export function milli(amount: Amount | number | undefined): number {
  return amount === undefined ? 0 : Number(quantityOf(amount).milliValue)
}

/** Writes thousandths with the family of suffixes that `like` has. */
export function amountLike(like: Amount, thousandths: number): string {
  return quantityOf(like).withMilliValue(thousandths).toString()
}

/** The least step of a resource, in thousandths: a millicore, or a whole byte. */
export function unitOf(resource: string): number {
  return resource === 'cpu' ? 1 : 1000
}

export function roundedUp(resource: string, thousandths: number): number {
  return Math.ceil(thousandths / unitOf(resource)) * unitOf(resource)
}

export function roundedDown(resource: string, thousandths: number): number {
  return Math.floor(thousandths / unitOf(resource)) * unitOf(resource)
}
