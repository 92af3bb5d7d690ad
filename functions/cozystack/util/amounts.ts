import { Quantity } from 'ebbtide'

/** Quantities by resource name. */
export type Amounts = ReadonlyMap<string, Quantity>
export type AmountTexts = Readonly<Record<string, string | number>>

/** Leaves out what is no quantity. */
export function parseAmounts(texts: AmountTexts | undefined): Map<string, Quantity> {
  const amounts = new Map<string, Quantity>()
  for (const [name, text] of Object.entries(texts ?? {})) {
    const amount = Quantity.parse(text)
    if (amount) amounts.set(name, amount)
  }
  return amounts
}

export function sumOf(all: Iterable<Amounts>): Map<string, Quantity> {
  return fold(all, (sum, next) => sum.plus(next))
}

export function maximumOf(all: Iterable<Amounts>): Map<string, Quantity> {
  return fold(all, (most, next) => (next.compare(most) > 0 ? next : most))
}

export function minimumOf(all: Iterable<Amounts>): Map<string, Quantity> {
  return fold(all, (least, next) => (next.compare(least) < 0 ? next : least))
}

function fold(all: Iterable<Amounts>, join: (soFar: Quantity, next: Quantity) => Quantity): Map<string, Quantity> {
  const result = new Map<string, Quantity>()
  for (const amounts of all) {
    for (const [name, next] of amounts) {
      const soFar = result.get(name)
      result.set(name, soFar ? join(soFar, next) : next)
    }
  }
  return result
}

/** As text. A stored amount of the same value keeps its spelling, so that it does not look like a change. */
export function spell(amounts: Amounts, stored?: AmountTexts): Record<string, string> {
  const earlier = parseAmounts(stored)
  const texts = [...amounts].map(([name, amount]) => [
    name,
    earlier.get(name)?.compare(amount) === 0 ? stored?.[name] : amount.toString(),
  ])
  return Object.fromEntries(texts)
}
