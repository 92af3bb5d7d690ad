import { connect } from '../../../metrics/connect.ts'
import type { PrometheusSettings } from '../../../settings.ts'
import { type Fleet, fleetFor, fleetOf } from '../fleet.ts'
import type { Load } from '../load.ts'
import { quoted } from '../trace/table.ts'
import { describeDate, type Window } from '../window.ts'
import { chooseSubject, ofWorkloads, type Subject } from './choose.ts'
import { discover } from './discover.ts'
import { arrivalsOf, drawLoad } from './draw.ts'
import { gather, type History } from './gather.ts'
import { Scanner } from './grid.ts'
import { lengthsOf } from './lengths.ts'
import { type Range, rangeOf } from './range.ts'
import { describeRebuilt, type Rebuilt } from './taken.ts'
import { fitVariant } from './variant.ts'

export interface HistoryOptions extends Window {
  readonly model?: string | undefined
  readonly namespace?: string | undefined
  /** Takes the Pods of these workloads, whatever they serve, and calls them `model`. */
  readonly workloads?: readonly string[] | undefined
  readonly seed: number
  readonly nowMs: number
}

/** The longest that a fleet file takes. */
const LONGEST_SCRAPE_MS = 30_000
const SHORT_HISTORY_MS = 20 * 60_000

/** A short history is looked at again, more closely, as the first look is too coarse to show its scrape interval. */
async function findSubject(scanner: Scanner, options: HistoryOptions, range: Range): Promise<Subject> {
  const { workloads, namespace, model = '' } = options
  const all = await discover(scanner, range, namespace)
  const chosen = chooseSubject(workloads ? ofWorkloads(all, workloads, model) : all, options, range)
  const subject = { ...chosen, isAnyModel: workloads !== undefined }
  const spanMs = subject.toMs - subject.fromMs
  return spanMs <= Math.min(SHORT_HISTORY_MS, (range.toMs - range.fromMs) / 2) && spanMs > 4 * subject.scrapeMs
    ? findSubject(scanner, options, subject)
    : subject
}

function fitFleet(history: History, load: Load, firstStep: number): NonNullable<Rebuilt['fitted']> {
  const fallback = fleetFor(load).variants[0]?.gpu ?? ''
  const { workloads, scrapeMs } = history
  const fits = workloads.map((workload) => {
    const hasNamesake = workloads.some((other) => other !== workload && other.name === workload.name)
    const name = hasNamesake ? `${workload.name}-${workload.server.name}` : workload.name
    return fitVariant({ ...workload, name }, history, firstStep, fallback)
  })
  const scrapeInterval = `${Math.min(LONGEST_SCRAPE_MS, scrapeMs) / 1000}s`
  return { fits, file: { variants: fits.map(({ variant }) => variant), scrapeInterval } }
}

export interface Rebuilding extends Pick<Rebuilt, 'load' | 'fitted'> {
  readonly name: string
  readonly fleet: Fleet
  readonly taken: ReturnType<typeof describeRebuilt>
  /** When the load's first request arrived. */
  readonly startMs: number
}

/** Rebuilds a model's load from Prometheus, and its fleet unless one is given. */
export async function readHistory(
  connection: PrometheusSettings,
  options: HistoryOptions,
  given: Fleet | undefined,
  progress: (message: string) => void,
): Promise<Rebuilding> {
  const range = rangeOf(options, options.nowMs)
  const client = connect(connection)
  try {
    const scanner = new Scanner(client)
    const subject = await findSubject(scanner, options, range)
    progress(`Reading the history of ${quoted(subject.model)}`)
    const history = await gather(scanner, subject)
    const lengths = { prompt: lengthsOf(history, 'prompt'), output: lengthsOf(history, 'output') }
    const load = drawLoad(history, lengths, options.seed)
    if (load.at.length === 0 || history.finished.every((count) => count === 0))
      throw new Error(
        `${quoted(subject.model)} finished no requests from ${describeDate(subject.fromMs)} to ${describeDate(subject.toMs)}: take another time with --from and --to`,
      )
    const firstStep = arrivalsOf(history).findIndex((count) => count > 0)
    const startMs = history.steps.fromMs + firstStep * history.steps.stepMs
    const fitted = given ? undefined : fitFleet(history, load, firstStep)
    const warnings = [...scanner.warnings].slice(0, 3)
    const taken = describeRebuilt({ subject, history, lengths, seed: options.seed, load, warnings, fitted })
    return {
      name: subject.model,
      load,
      fleet: given ?? fleetOf(fitted?.file ?? { variants: [] }),
      taken,
      fitted,
      startMs,
    }
  } finally {
    await client.close()
  }
}
