import { type KeyedFunction, singleton } from 'ebbtide'
import { Decided } from '../api/decided.ts'
import { readFleet, variantsOf } from '../declarations/fleet.ts'
import { scalings } from '../publish/announce.ts'
import { groupsToWatch } from '../scale-from-zero/choose.ts'
import { findListeners } from '../scale-from-zero/listeners.ts'
import { START_WRITES } from '../scale-from-zero/scale.ts'
import { WAKE_KINDS, watchQueues } from '../scale-from-zero/watch.ts'
import { LONGEST_POLLING_MS, wakeSettings } from '../settings.ts'
import { History } from '../store/history.ts'
import { Decisions } from '../store/in-document.ts'

/**
 * Scales variants from zero when requests wait for them. A run finds the endpoint pickers once, polls them for a while,
 * and asks to run again only if something is still at zero. Whichever function sees a variant at zero queues it.
 */
export const wake: KeyedFunction = singleton({
  // Otherwise every change to a Pod or a workload would start a run that reads the whole fleet.
  reads: WAKE_KINDS.map((kind) => kind.wakes('never') as (typeof WAKE_KINDS)[number]),
  writes: START_WRITES,
  settings: wakeSettings,
  state: [Decisions, History],
  metrics: [scalings],
  emits: [Decided],
  // With no endpoint picker to poll a run ends at once, and each change to a variant at zero would queue another.
  minInterval: '1s',
  timeout: 2 * LONGEST_POLLING_MS,
  async run(c) {
    const fleet = await readFleet(c)
    const atZero = groupsToWatch(variantsOf(fleet), c.settings.policy)
    if (atZero.length === 0) return c.done()
    const listeners = await findListeners(c, atZero, variantsOf(fleet))
    if (listeners.length === 0) return c.done({ after: c.settings.refreshMs })
    await watchQueues(c, listeners, fleet)
    // As soon as possible, but not 0, which the bridge treats as a hot loop.
    return c.done({ after: '1ms' })
  },
})
