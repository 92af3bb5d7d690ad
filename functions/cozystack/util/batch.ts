import { ApiError, isConflict, mapConcurrently } from 'ebbtide'

export const AT_ONCE = 8

/** Writes that do not depend on each other. One that fails stops none of the rest, and fails the run at its end. */
export class Batch {
  readonly #errors: unknown[] = []

  async each<T>(items: Iterable<T>, write: (item: T) => Promise<unknown>): Promise<void> {
    await mapConcurrently([...items], AT_ONCE, (item) => this.attempt(() => write(item)))
  }

  async attempt(write: () => Promise<unknown>): Promise<void> {
    try {
      await write()
    } catch (error) {
      if (!isNamespaceGoing(error)) this.#errors.push(error)
    }
  }

  /** A conflict is retried silently, so any other failure is thrown in preference to one. */
  throwIfFailed(): void {
    if (this.#errors.length > 0) throw this.#errors.find((error) => !isConflict(error)) ?? this.#errors[0]
  }
}

export async function writeEach<T>(items: Iterable<T>, write: (item: T) => Promise<unknown>): Promise<void> {
  const batch = new Batch()
  await batch.each(items, write)
  batch.throwIfFailed()
}

export function isNamespaceGoing(error: unknown): boolean {
  return error instanceof ApiError && error.status === 403 && error.message.includes('because it is being terminated')
}
