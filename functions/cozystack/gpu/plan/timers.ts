/** Checks grace periods against one instant, and records when the next one ends. */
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
