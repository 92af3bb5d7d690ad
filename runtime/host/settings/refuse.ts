export function refuseFirst(faults: readonly (readonly [isFault: boolean, message: string])[]): void {
  const fault = faults.find(([isFault]) => isFault)
  if (fault) throw new RangeError(fault[1])
}
