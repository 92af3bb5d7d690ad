import { Quantity } from 'ebbtide'
import type { Amount } from '../tortoise.ts'

function quantityOf(amount: Amount): Quantity {
  const quantity = Quantity.parse(amount)
  if (!quantity) throw new RangeError(`"${amount}" is not a quantity such as 500m or 1Gi`)
  return quantity
}

/** Thousandths of a core or a byte. An absent amount is 0. */
export function milli(amount: Amount | undefined): number {
  return amount === undefined ? 0 : Number(quantityOf(amount).milliValue)
}

/** Writes thousandths with the family of suffixes that `like` has. */
export function amountLike(like: Amount, thousandths: number): string {
  return quantityOf(like).withMilliValue(thousandths).toString()
}
