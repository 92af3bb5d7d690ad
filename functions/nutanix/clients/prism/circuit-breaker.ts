/**
 * Whether a Prism Central has stopped answering. Each call to one holds a worker until its time is up, so a few clusters
 * behind it could hold them all. While it is silent one call at a time finds out whether it is back.
 */
export class CircuitBreaker {
  #isSilent = false
  #underWay = 0

  get isOpen(): boolean {
    return this.#isSilent && this.#underWay > 0
  }

  begin(): void {
    this.#underWay++
  }

  end(how: 'answered' | 'timed out' | 'failed'): void {
    this.#underWay--
    if (how !== 'failed') this.#isSilent = how === 'timed out'
  }
}
