import { sum } from './sum.ts'

/** The weighted sums of products that a linear fit needs: a row for each feature, and a last column for the result. */
export type Moments = readonly (readonly number[])[]

const SWEEPS = 200

/** Adds one observation. The earlier ones count `kept` times as much as they did. */
export function observe(
  moments: Moments | undefined,
  features: readonly number[],
  result: number,
  { weight = 1, kept = 1 }: { readonly weight?: number; readonly kept?: number } = {},
): number[][] {
  return features.map((feature, row) =>
    [...features, result].map((other, column) => kept * (moments?.[row]?.[column] ?? 0) + weight * feature * other),
  )
}

/** The least-squares coefficients, none below 0, by coordinate descent. */
export function solve(moments: Moments, start: readonly number[] = moments.map(() => 0)): number[] {
  const coefficients = [...start]
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const [index, row] of moments.entries()) {
      const explained = sum([...coefficients.entries()], ([column, value]) => value * (row[column] ?? 0))
      const step = ((row.at(-1) ?? 0) - explained) / (row[index] || Number.POSITIVE_INFINITY)
      coefficients[index] = Math.max(0, (coefficients[index] ?? 0) + step)
    }
  }
  return coefficients
}
