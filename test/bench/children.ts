import { setTimeout as delay } from 'node:timers/promises'
import { mapConcurrently } from 'ebbtide'
import { waitFor } from 'ebbtide/testing'
import { seriesIn } from '../support/series.ts'
import { cpuMsOf, median, megabytesOf, stopAll, withArena } from './rivals/arena.ts'
import five from './rivals/five.ts'
import { Widget } from './rivals/ours.ts'

const OBJECTS = Number(process.env.OBJECTS ?? 400)
const ROUNDS = Number(process.env.ROUNDS ?? 3)
const SINGLE_EDITS = 200
const AT_ONCE = 16
const RATE = 'perSecond'
const COMPARED = { firstObjects: RATE, newObjects: RATE, edits: RATE, coldEdits: RATE, single: 'p50Ms' }

const namesOf = (prefix) => Array.from({ length: OBJECTS }, (_, index) => `${prefix}${index}`)

/** What the rivals have asked so far, by the API server's own count. It leaves out the benchmark's writes to Widgets. */
async function requestsTo({ plane }) {
  const { body } = await plane.kube.send({ method: 'GET', path: '/metrics', headers: { accept: 'text/plain' } })
  const series = seriesIn(await body.text(), 'apiserver_request_total').filter(
    ({ resource, subresource, verb }) =>
      verb !== 'WATCH' &&
      (resource === 'configmaps' || (resource === 'widgets' && (subresource || ['GET', 'LIST'].includes(verb)))),
  )
  const sum = (some) => some.reduce((total, { value }) => total + value, 0)
  return { all: sum(series), writes: sum(series.filter(({ verb }) => !['GET', 'LIST'].includes(verb))) }
}

async function hasRunAll([program]) {
  if (!program.urls) return program.output().includes('listed')
  const runs = seriesIn(await (await fetch(`${program.urls.metrics}/metrics`)).text(), 'ebbtide_runs_total')
  return runs.some(({ outcome, value }) => outcome === 'done' && value >= 2 * OBJECTS)
}

async function takeTurn({ sandbox, backlog, observe }, start) {
  const namespace = await backlog(0)
  const observer = await observe(namespace)
  let programs = await start(namespace)
  const create = (name) => sandbox.kube.create(Widget, { metadata: { namespace, name }, spec: { value: 'first' } })
  const edit = (name) => sandbox.kube.patch(Widget, { namespace, name }, { spec: { value: crypto.randomUUID() } })
  /** From the first write until every status is seen. */
  async function phase(names, write) {
    const [before, cpuMs] = [await requestsTo(sandbox), cpuMsOf(programs)]
    observer.doneAt.clear()
    const startedAt = performance.now()
    await mapConcurrently(names, AT_ONCE, write)
    await observer.all(OBJECTS)
    return {
      perSecond: (1000 * OBJECTS) / (Math.max(...observer.doneAt.values()) - startedAt),
      cpuMs: (cpuMsOf(programs) - cpuMs) / OBJECTS,
      requests: ((await requestsTo(sandbox)).all - before.all) / OBJECTS,
    }
  }
  await create('first')
  await observer.all(1)
  const firstObjects = await phase(namesOf('a'), create)
  for (let warmUp = 0; warmUp < 2; warmUp++) await phase(namesOf('a'), edit)
  const edits = await phase(namesOf('a'), edit)
  const latencies = []
  for (const name of namesOf('a').slice(0, SINGLE_EDITS)) {
    latencies.push(await observer.timeEdit(name))
    await delay(5)
  }
  const megabytes = programs.reduce((sum, program) => sum + megabytesOf(program), 0)
  // The rest is mostly Node's own code, which processes on one machine share.
  const privateMegabytes = programs.reduce((sum, program) => sum + megabytesOf(program, 'RssAnon'), 0)
  const newObjects = await phase(namesOf('b'), create)
  await programs.replaceFunctions?.()
  const coldEdits = await phase(namesOf('a'), edit)

  await stopAll(programs)
  const before = await requestsTo(sandbox)
  programs = await start(namespace)
  await waitFor('every key to run', () => hasRunAll(programs), '5m')
  const after = await requestsTo(sandbox)
  const restart = { requests: (after.all - before.all) / (2 * OBJECTS + 1), writes: after.writes - before.writes }
  observer.stop()
  await stopAll(programs)
  return {
    firstObjects,
    newObjects,
    edits,
    coldEdits,
    single: { p50Ms: median(latencies) },
    restart,
    at400: { megabytes, privateMegabytes },
  }
}

/** An operator with five ConfigMaps, as bridge and function, beside the smallest controller with a full cache. */
export default () =>
  withArena(async (arena) => {
    const rivals = {
      ours: (namespace) => arena.rivals.twoProcesses(namespace, 'five.ts', five),
      cached: arena.rivals.cached,
      sameRequests: arena.rivals.cachedWithSameRequests,
    }
    const [names, rounds] = [Object.keys(rivals), []]
    while (rounds.length < ROUNDS) {
      const round = {}
      // In another order each round, as the API server slows while it fills.
      for (const name of [
        ...names.slice(rounds.length % names.length),
        ...names.slice(0, rounds.length % names.length),
      ])
        round[name] = await takeTurn(arena, rivals[name])
      console.error(
        `Round ${rounds.push(round)}: ${JSON.stringify(round, (_, value) => Number(value?.toPrecision?.(3)) || value)}`,
      )
    }
    const mapValues = (object, map) => Object.fromEntries(Object.keys(object).map((key) => [key, map(key)]))
    const medians = (name) =>
      mapValues(rounds[0][name], (phase) =>
        mapValues(rounds[0][name][phase], (field) => median(rounds.map((round) => round[name][phase][field]))),
      )
    /** Taken within each round, because a shared machine's speed drifts from one round to the next. */
    function ratio(name, phase, field) {
      const ratios = rounds.map((round) => round[name][phase][field] / round.cached[phase][field])
      return { median: median(ratios), least: Math.min(...ratios), most: Math.max(...ratios) }
    }
    const ratios = (name) => mapValues(COMPARED, (phase) => ratio(name, phase, COMPARED[phase]))
    return { ...mapValues(rivals, medians), ratios: { ours: ratios('ours'), sameRequests: ratios('sameRequests') } }
  })
