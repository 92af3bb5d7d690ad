import { setTimeout as delay } from 'node:timers/promises'
import { cpuMsOf, installPeers, median, percentile, stopAll, withArena } from './rivals/arena.ts'

const OBJECTS = Number(process.env.OBJECTS ?? 2000)
const ROUNDS = Number(process.env.ROUNDS ?? 7)
const EDITS = 300
/** The peers are several times slower, and their rate is as steady over fewer objects. */
const PEERS = ['informer', 'fluent']

/** Each rival works off a backlog from its first status to its last, and then answers single edits. Medians of rounds. */
export default () =>
  withArena(async ({ rivals, backlog, observe }) => {
    installPeers()
    const names = process.env.RIVALS?.split(',') ?? Object.keys(rivals)
    const rounds = Object.fromEntries(names.map((name) => [name, []]))
    for (let round = 0; round < ROUNDS; round++) {
      // In another order each round, as the API server slows while it fills.
      for (const name of [...names.slice(round % names.length), ...names.slice(0, round % names.length)]) {
        const count = PEERS.includes(name) ? OBJECTS / 4 : OBJECTS
        const namespace = await backlog(count)
        const observer = await observe(namespace)
        const programs = await rivals[name](namespace)
        const crashed = Promise.race(programs.map(async (each) => each.exited.then(() => each.tail(10))))
        const done = (statuses) =>
          Promise.race([
            observer.all(statuses),
            crashed.then((log) => Promise.reject(new Error(`${name} ended: ${log}`))),
          ])
        await done(1)
        const [cpuBefore, doneBefore] = [cpuMsOf(programs), observer.doneAt.size]
        await done(count)
        const cpuMsEach = (cpuMsOf(programs) - cpuBefore) / (count - doneBefore)
        const times = [...observer.doneAt.values()]
        const perSecond = (1000 * (count - 1)) / (Math.max(...times) - Math.min(...times))
        const latencies = []
        for (let edit = 0; edit < (PEERS.includes(name) ? EDITS / 4 : EDITS); edit++) {
          latencies.push(await observer.timeEdit(`w${edit % count}`))
          await delay(5)
        }
        rounds[name].push({ perSecond, cpuMsEach, p50Ms: median(latencies), p99Ms: percentile(latencies, 0.99) })
        console.error(`Round ${round + 1}, ${name}: ${JSON.stringify(rounds[name].at(-1))}`)
        observer.stop()
        await stopAll(programs)
      }
    }
    const of = (name, field) => median(rounds[name].map((round) => round[field]))
    /** Taken within each round, because a shared machine's speed drifts from one round to the next. */
    function over(name, other, field = 'perSecond') {
      if (!rounds[name] || !rounds[other]) return undefined
      const ratios = rounds[name].map((round, index) => round[field] / rounds[other][index][field])
      return { median: median(ratios), least: Math.min(...ratios), most: Math.max(...ratios) }
    }
    const [fasterPeer] = PEERS.filter((peer) => rounds[peer]).sort((a, b) => of(b, 'perSecond') - of(a, 'perSecond'))
    return {
      ...Object.fromEntries(
        names.map((name) => [
          name,
          Object.fromEntries(['perSecond', 'cpuMsEach', 'p50Ms', 'p99Ms'].map((field) => [field, of(name, field)])),
        ]),
      ),
      ratios: {
        overFloor: over('twoProcesses', 'floor'),
        overSameRequests: over('twoProcesses', 'sameRequests'),
        overFasterPeer: over('twoProcesses', fasterPeer),
        oneProcessOverFloor: over('oneProcess', 'floor'),
        p50OverFloor: over('twoProcesses', 'floor', 'p50Ms'),
        p99OverFloor: over('twoProcesses', 'floor', 'p99Ms'),
      },
    }
  })
