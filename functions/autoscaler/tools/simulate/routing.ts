import { seeded } from './random.ts'
import type { Replica } from './replica.ts'

export const ROUTINGS = ['least-requests', 'least-prefill', 'round-robin', 'random'] as const
export type Routing = (typeof ROUTINGS)[number]

/** Picks one of the ready replicas. */
export type Router = (ready: readonly Replica[]) => Replica | undefined

/** Requests for the size of the cache. */
const fullnessOf = ({ server, variant }: Replica): number => (server.running + server.waiting + 1) / variant.kvTokens

function least(measure: (replica: Replica) => number): Router {
  return (ready) => {
    let [best, lowest] = [ready[0], Number.POSITIVE_INFINITY]
    for (const replica of ready) {
      const value = measure(replica)
      if (value < lowest) {
        best = replica
        lowest = value
      }
    }
    return best
  }
}

export function routerFor(routing: Routing): Router {
  const random = seeded(1)
  let turn = 0
  switch (routing) {
    case 'least-requests':
      return least(fullnessOf)
    case 'least-prefill':
      // Fullness is far below one millisecond of prefill, and so only breaks ties.
      return least((each) => each.server.pendingPrefill * each.variant.prefillMsPerToken + fullnessOf(each))
    case 'round-robin':
      return (ready) => ready[turn++ % ready.length]
    case 'random':
      return (ready) => ready[Math.floor(random() * ready.length)]
  }
}
