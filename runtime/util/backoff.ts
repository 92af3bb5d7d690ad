/** `baseMs` doubled for each earlier failure, up to `maxMs`. */
export function exponentialDelay(earlierFailures: number, baseMs: number, maxMs: number): number {
  // The exponent is capped because 0 × Infinity is NaN.
  return Math.min(baseMs * 2 ** Math.min(earlierFailures, 62), maxMs)
}

/** Between half and all of `ms`, so that clients that failed together do not return together. */
export function jittered(ms: number, random: () => number = Math.random): number {
  return ms * (0.5 + random() / 2)
}
