import { waitFor } from 'ebbtide/testing'
import { seriesIn } from '../support/series.ts'
import { megabytesOf, stopAll, withArena } from './rivals/arena.ts'
import reader from './rivals/reader.ts'

const [USUAL, LARGE] = [10_000, 100_000]

/** Resident memory once every object of 4 KB has run with three reads, and at the usual size that of an informer. */
export default () =>
  withArena(async ({ rivals, backlog }) => {
    const figures = {}
    for (const count of [USUAL, LARGE]) {
      // Done already, so that the informer has nothing to write.
      const namespace = await backlog(count, { padding: 'x'.repeat(4096) }, count === USUAL && { value: 'first' })
      const programs = await rivals.twoProcesses(namespace, 'reader.ts', reader)
      const [bridge] = programs
      const runs = async () =>
        seriesIn(await (await fetch(`${bridge.urls.metrics}/metrics`)).text(), 'ebbtide_runs_total')
      await waitFor(
        `${count} runs`,
        async () => (await runs()).some(({ outcome, value }) => outcome === 'done' && value >= count),
        '30m',
      )
      figures[count] = { bridgeMb: megabytesOf(bridge), bridgePeakMb: megabytesOf(bridge, 'VmHWM') }
      console.error(`${count} objects: ${JSON.stringify(figures[count])}`)
      await stopAll(programs)
      if (count === LARGE) continue
      const [informer] = await rivals.informer(namespace)
      await waitFor('the informer to list', () => informer.output().includes('listed'), '30m')
      figures[count].informerMb = megabytesOf(informer)
      await informer.stop()
    }
    return { ...figures, growth: figures[LARGE].bridgeMb / figures[USUAL].bridgeMb }
  })
