/** Numbers by key, each 0 until something is added. */
export class Tally<Key = string> extends Map<Key, number> {
  of(key: Key): number {
    return this.get(key) ?? 0
  }

  add(key: Key, amount: number): void {
    this.set(key, this.of(key) + amount)
  }
}
