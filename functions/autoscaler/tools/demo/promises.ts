/** The message of each expectation that was not met. */
export function broken(promises: readonly (readonly [kept: unknown, otherwise: string])[]): string[] {
  return promises.filter(([kept]) => !kept).map(([, otherwise]) => otherwise)
}
