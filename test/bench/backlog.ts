import { setTimeout as delay } from 'node:timers/promises'
import { waitFor } from 'ebbtide/testing'
import { seriesIn } from '../support/series.ts'
import { median, withArena } from './rivals/arena.ts'

const OBJECTS = 10_000
const IDLE_EDITS = 200

/** Single edits while a new bridge works through every key, and again once it is idle. */
export default () =>
  withArena(async ({ rivals, backlog, observe }) => {
    const namespace = await backlog(OBJECTS)
    const observer = await observe(namespace)
    const [bridge] = await rivals.twoProcesses(namespace)
    await waitFor('the backlog to start', () => observer.doneAt.size > 0)
    const [busy, idle] = [[], []]
    // From the far end of the backlog, in the order of the list.
    const names = Array.from({ length: OBJECTS }, (_, index) => `w${index}`).sort()
    while (observer.doneAt.size < 0.9 * OBJECTS) {
      busy.push(await observer.timeEdit(names.pop()))
      await delay(100)
    }
    await observer.all(OBJECTS)
    const depth = async () =>
      seriesIn(await (await fetch(`${bridge.urls.metrics}/metrics`)).text(), 'ebbtide_queue_depth')[0].value
    await waitFor('the queue to empty', async () => (await depth()) === 0)
    for (let edit = 0; edit < IDLE_EDITS; edit++) {
      idle.push(await observer.timeEdit(names.pop()))
      await delay(100)
    }
    observer.stop()
    return {
      editsInBacklog: busy.length,
      busyP50Ms: median(busy),
      idleP50Ms: median(idle),
      ratio: median(busy) / median(idle),
    }
  })
