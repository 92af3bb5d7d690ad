import { isConflict } from 'ebbtide'

/** Repeats an attempt that loses a race to another writer, and throws the last conflict. Each must read afresh. */
export async function despiteConflicts<T>(attempt: () => Promise<T>, maxTries = 5): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt()
    } catch (error) {
      if (!isConflict(error) || tries === maxTries) throw error
    }
  }
}
