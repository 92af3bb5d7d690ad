import { groupBy } from 'ebbtide'
import { MODEL_SERVERS } from '../../../metrics/servers/index.ts'
import type { ModelServer } from '../../../metrics/servers/server.ts'
import { listed, quoted } from '../trace/table.ts'
import { describeDate } from '../window.ts'
import type { Labels } from './grid.ts'
import type { Range } from './range.ts'

/** One replica, and when it was scraped. */
export interface Sighting extends Range {
  readonly server: ModelServer
  readonly namespace: string
  /** Its address, where the scrape names no Pod. */
  readonly pod: string
  readonly isPod: boolean
  readonly workload: string
  /** The workload, where the server's series name no model. */
  readonly model: string
  readonly scrapeMs: number
}

/** One model's replicas. */
export interface Subject extends Range {
  readonly model: string
  readonly namespace: string
  readonly replicas: readonly Sighting[]
  readonly scrapeMs: number
  /** Targets that name no Pod beside others that do. They may be the same replicas, scraped twice. */
  readonly ignored: number
  /** The replicas were chosen by their workloads, so all their series count, whichever model those name. */
  readonly isAnyModel?: boolean
}

export const podIn = (labels: Labels): string | undefined => labels.pod || labels.pod_name

/** Without the endings that a Deployment, a StatefulSet or a LeaderWorkerSet gives its Pods. */
export function workloadOf(pod: string): string {
  return pod.replace(/(-[bcdfghjklmnpqrstvwxz\d]{6,10}-[a-z\d]{5}|-\d+-\d+|-[^-]+)$/, '') || pod
}

export function sightingOf(server: ModelServer, labels: Labels): Omit<Sighting, keyof Range | 'scrapeMs'> {
  const pod = podIn(labels)
  const workload = pod ? workloadOf(pod) : (labels.job ?? server.name)
  const model = server.modelLabel ? (labels[server.modelLabel] ?? '') : workload
  return { server, namespace: labels.namespace ?? '', pod: pod ?? labels.instance ?? '', isPod: !!pod, workload, model }
}

/** The API server cuts the prefix of a generated name to this length. */
const LONGEST_PREFIX = 58

/** The replicas of these workloads, as one model of this name. */
export function ofWorkloads(all: readonly Sighting[], workloads: readonly string[], model: string): Sighting[] {
  return all.flatMap((sighting) => {
    const { pod, workload: guessed, isPod } = sighting
    const isCut = (name: string): boolean =>
      pod.length > LONGEST_PREFIX && pod.startsWith(`${name}-`.slice(0, LONGEST_PREFIX))
    const workload = workloads.includes(guessed) ? guessed : workloads.find(isCut)
    return isPod && workload ? { ...sighting, workload, model } : []
  })
}

export const median = (values: readonly number[]): number | undefined =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) / 2)]

export function chooseSubject(
  all: readonly Sighting[],
  { model, namespace }: { readonly model?: string | undefined; readonly namespace?: string | undefined },
  range: Range,
): Subject {
  const when = `from ${describeDate(range.fromMs)} to ${describeDate(range.toMs)}`
  const distinct = (sightings: readonly Sighting[], of: 'model' | 'namespace'): string[] =>
    [...new Set(sightings.map((each) => each[of]))].sort()
  if (all.length === 0)
    throw new Error(
      `Prometheus has no series of ${MODEL_SERVERS.map(({ name }) => name).join(', ')} ${when}${namespace ? ` in the namespace ${quoted(namespace)}` : ''}: check that it scrapes the servers, or take another time with --from and --to`,
    )
  const models = distinct(all, 'model')
  // Azure's Prometheus keeps label values in lower case.
  const inAnyCase = models.filter((each) => model === undefined || each.toLowerCase() === model.toLowerCase())
  const [name, other] = model !== undefined && models.includes(model) ? [model] : inAnyCase
  if (name === undefined)
    throw new Error(`--model is ${quoted(model ?? '')}, but the models ${when} are ${listed(models)}`)
  if (other !== undefined) throw new Error(`Prometheus has the models ${listed(models)}: choose one with --model`)
  const ofModel = all.filter((each) => each.model === name)
  const replicas = ofModel.some(({ isPod }) => isPod) ? ofModel.filter(({ isPod }) => isPod) : ofModel
  const namespaces = distinct(replicas, 'namespace')
  if (namespaces.length > 1)
    throw new Error(`${quoted(name)} is served in the namespaces ${listed(namespaces)}: choose one with --namespace`)
  // A short-lived Pod seems to be scraped seldom. A rate needs two samples of the workload that really is.
  const intervals = [...groupBy(replicas, ({ workload }) => workload).values()].map((pods) =>
    pods.reduce((least, { scrapeMs }) => Math.min(least, scrapeMs), Number.POSITIVE_INFINITY),
  )
  const usual = intervals.filter((ms) => ms <= Math.max(SLOWEST_USUAL_SCRAPE_MS, Math.min(...intervals)))
  return {
    model: name,
    namespace: namespaces[0] ?? '',
    replicas,
    fromMs: replicas.reduce((first, { fromMs }) => Math.min(first, fromMs), range.toMs),
    toMs: replicas.reduce((last, { toMs }) => Math.max(last, toMs), range.fromMs),
    scrapeMs: roundedInterval(Math.max(...usual)),
    ignored: ofModel.length - replicas.length,
  }
}

const SLOWEST_USUAL_SCRAPE_MS = 60_000
const USUAL_SCRAPE_SECONDS = [1, 2, 3, 4, 5, 10, 15, 20, 30, 60, 120]

/** A window can hold one sample more than its length gives, so a count understates the interval. */
function roundedInterval(ms: number): number {
  const seconds = ms / 1000
  return (
    1000 * (USUAL_SCRAPE_SECONDS.find((each) => each >= 0.95 * seconds && each <= 1.21 * seconds) ?? Math.ceil(seconds))
  )
}
