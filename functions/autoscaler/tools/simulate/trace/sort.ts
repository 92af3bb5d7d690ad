import type { Load } from '../load.ts'
import { seeded } from '../random.ts'

const SHORT_RANGE = 24
/** Past this many moves for each request, the rows are not nearly in order. */
const MOVES_PER_REQUEST = 12

/**
 * Sorts by arrival, and then by lengths so that the order of a file's rows changes nothing. It works in place, as an
 * index and a copy would more than double the memory that a long trace takes.
 */
export function sortLoad({ at, prompt, output }: Load): void {
  const compare = (index: number, time: number, input: number, generated: number): number =>
    (at[index] ?? 0) - time || (prompt[index] ?? 0) - input || (output[index] ?? 0) - generated
  const put = (index: number, time: number, input: number, generated: number): void => {
    at[index] = time
    prompt[index] = input
    output[index] = generated
  }
  const copy = (to: number, from: number): void => put(to, at[from] ?? 0, prompt[from] ?? 0, output[from] ?? 0)

  /** Gives up after so many moves. */
  function insertEach(low: number, high: number, moves: number): boolean {
    let left = moves
    for (let next = low + 1; next <= high; next++) {
      const time = at[next] ?? 0
      const input = prompt[next] ?? 0
      const generated = output[next] ?? 0
      let index = next
      for (; index > low && compare(index - 1, time, input, generated) > 0; index--) copy(index, index - 1)
      put(index, time, input, generated)
      left -= next - index
      if (left < 0) return false
    }
    return true
  }

  function swap(a: number, b: number): void {
    const time = at[a] ?? 0
    const input = prompt[a] ?? 0
    const generated = output[a] ?? 0
    copy(a, b)
    put(b, time, input, generated)
  }

  const random = seeded(1)
  function quicksort(low: number, high: number): void {
    if (high - low < SHORT_RANGE) return void insertEach(low, high, Number.POSITIVE_INFINITY)
    const pivot = low + Math.floor(random() * (high - low))
    const [time, input, generated] = [at[pivot] ?? 0, prompt[pivot] ?? 0, output[pivot] ?? 0]
    let [left, right] = [low, high]
    while (left <= right) {
      while (compare(left, time, input, generated) < 0) left++
      while (compare(right, time, input, generated) > 0) right--
      if (left <= right) swap(left++, right--)
    }
    quicksort(low, right)
    quicksort(left, high)
  }

  if (!insertEach(0, at.length - 1, MOVES_PER_REQUEST * at.length)) quicksort(0, at.length - 1)
}
