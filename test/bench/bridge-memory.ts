import { waitFor } from 'ebbtide/testing'
import { seriesIn } from '../support/series.ts'
import { megabytesOf, stopAll, withArena } from './rivals/arena.ts'
import reader from './rivals/reader.ts'

/** Resident memory once every object of 4 KB has run with three reads, and that of an informer which holds the same. */
export default () =>
  withArena(async ({ rivals, backlog }) => {
    const figures = {}
    for (const count of [5000, 50_000]) {
      // Done already, so that the informer has nothing to write.
      const namespace = await backlog(count, { padding: 'x'.repeat(4096) }, { value: 'first' })
      const programs = await rivals.twoProcesses(namespace, 'reader.ts', reader)
      const [bridge] = programs
      const runs = async () =>
        seriesIn(await (await fetch(`${bridge.urls.metrics}/metrics`)).text(), 'ebbtide_runs_total')
      await waitFor(
        `${count} runs`,
        async () => (await runs()).some(({ outcome, value }) => outcome === 'done' && value >= count),
        '30m',
      )
      const ours = { bridgeMb: megabytesOf(bridge), bridgePeakMb: megabytesOf(bridge, 'VmHWM') }
      console.error(`${count} objects: ${JSON.stringify(ours)}`)
      await stopAll(programs)
      const [informer] = await rivals.informer(namespace)
      await waitFor('the informer to list', () => informer.output().includes('listed'), '30m')
      figures[count] = { ...ours, informerMb: megabytesOf(informer) }
      await informer.stop()
    }
    return { ...figures, growth: figures[50_000].bridgeMb / figures[5000].bridgeMb }
  })
