/** The words for each promise that was not kept. */
export function broken(promises: readonly (readonly [kept: unknown, otherwise: string])[]): string[] {
  return promises.filter(([kept]) => !kept).map(([, otherwise]) => otherwise)
}
