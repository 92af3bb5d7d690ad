import type { Experiment } from '../experiment.ts'
import type { Fleet } from '../fleet.ts'
import { replay } from '../replay.ts'
import { boundsOf, byValue, type Point, pointOf, spread, startingAt } from './rival.ts'

const MOST_SIZES = 64

/** Every total that the fleet allows. A larger range gets sizes that grow by equal factors, and so keeps the small ones. */
export function sizesOf(fleet: Fleet): number[] {
  const { min, max } = boundsOf(fleet)
  const sizes = [min]
  for (let size = min; size < max; sizes.push(size)) {
    const stepsLeft = Math.max(1, MOST_SIZES - sizes.length)
    size = max - size <= stepsLeft ? size + 1 : Math.max(size + 1, Math.round(size * (max / size) ** (1 / stepsLeft)))
  }
  return sizes
}

/** Each size, once with each variant filled first. The last has every variant at its maximum. */
export function fixedFleets(experiment: Experiment): Record<string, number>[] {
  const order = byValue(experiment)
  const orders = order.map((first) => [first, ...order.filter((each) => each !== first)])
  const all = sizesOf(experiment.fleet).flatMap((size) => orders.map((each) => spread(size, each)))
  const named = all.map((counts) => Object.fromEntries(order.map(({ name }) => [name, counts.get(name) ?? 0])))
  return [...new Map(named.map((counts) => [JSON.stringify(counts), counts])).values()]
}

export function replayFixed(experiment: Experiment, counts: Readonly<Record<string, number>>): Point {
  const { score } = replay(startingAt(experiment, new Map(Object.entries(counts))), () => undefined, true)
  return pointOf(score, counts)
}
