/** Judges grace periods at one time, and notes when the first of those still running ends. */
export class Timers {
  readonly now: number
  nextEnd = Number.POSITIVE_INFINITY

  constructor(now: number) {
    this.now = now
  }

  isOver(since: number, graceMs: number): boolean {
    if (since + graceMs <= this.now) return true
    this.nextEnd = Math.min(this.nextEnd, since + graceMs)
    return false
  }
}
