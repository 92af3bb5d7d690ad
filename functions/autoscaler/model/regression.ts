/** The weighted sums of products that a linear fit needs: a row for each feature, and a last column for the result. */
export type Moments = readonly (readonly number[])[]

const MOST_SWEEPS = 2000
const PRECISION = 1e-5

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
  const size = moments.length
  for (let [sweep, hasMoved] = [0, true]; sweep < MOST_SWEEPS && hasMoved; sweep++) {
    hasMoved = false
    for (let index = 0; index < size; index++) {
      const row = moments[index] ?? []
      let unexplained = row[size] ?? 0
      for (let column = 0; column < size; column++) unexplained -= (coefficients[column] ?? 0) * (row[column] ?? 0)
      const before = coefficients[index] ?? 0
      const after = Math.max(0, before + unexplained / (row[index] || Number.POSITIVE_INFINITY))
      hasMoved ||= Math.abs(after - before) > PRECISION * after
      coefficients[index] = after
    }
  }
  return coefficients
}
