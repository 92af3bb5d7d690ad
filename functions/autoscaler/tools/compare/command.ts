import { appendFile, writeFile } from 'node:fs/promises'
import { formatDuration, messageOf, type Tool, tool } from 'ebbtide'
import { PrometheusError } from 'ebbtide/prometheus'
import { z } from 'zod'
import type { Model } from '../../api/model-autoscaler.ts'
import type { Gatherer } from '../../cycle/gather.ts'
import { readFleet } from '../../declarations/fleet.ts'
import { connect } from '../../metrics/connect.ts'
import type { Variant } from '../../model/variant.ts'
import { findModel, MODEL_ARGUMENT, nameOf } from '../models/find.ts'
import { Scanner } from '../simulate/history/grid.ts'
import { rangeOf } from '../simulate/history/range.ts'
import { type Rebuilding, readHistory } from '../simulate/history/read.ts'
import { blame } from '../simulate/input.ts'
import { Bound, describeDate } from '../simulate/window.ts'
import { alignColumns } from '../table.ts'
import { type Course, type Courses, readCourses } from './courses.ts'
import { renderComparison } from './page.ts'
import { simulateCourse, startupOf, USUAL_START_MS } from './simulated.ts'
import { type Comparison, comparisonTable, describeComparison, type Side, verdictOn } from './summary.ts'
import { measuredAttainment, useOf } from './tally.ts'

type Progress = (message: string) => void

export const compare: Tool = tool({
  summary: "compare a ModelAutoscaler's course in shadow with the one that ran; writes nothing to the cluster",
  argument: MODEL_ARGUMENT,
  readsAs: 'evaluate',
  flags: [
    ['--from <time>', 'a date, or a time before now such as 7d (default: 1d)'],
    ['--to <time>', 'where to stop, likewise'],
    ['--report <file>', 'write an HTML page with plots'],
  ],
  options: z.object({ from: Bound.optional(), to: Bound.optional(), report: z.string().optional() }),
  async run({ argument, options, progress }, c: Gatherer) {
    const { report } = options
    const range = rangeOf(options, c.now().getTime())
    const model = await findModel(c, argument)
    // Before the replay, which can take minutes.
    if (report !== undefined) await appendFile(report, '').catch(blame('report', report))
    const client = connect(c.settings, c.signal)
    const scanner = new Scanner(client)
    const courses = await readCourses(scanner, model, c.settings.instance, range).finally(client.close)
    const comparison = await compareCourses(c, model, courses, progress)
    if (report !== undefined) {
      await writeFile(report, await renderComparison(comparison))
      progress(`Wrote ${report}`)
    }
    const { actual, own, measured, notes } = comparison
    const { fromMs, stepMs, count } = courses.grid
    const facts = ({ gpuHours, cost, mostGpus, changes, simulated }: Side): object => ({
      ...{ gpuHours, cost, mostGpus, changes },
      simulatedAttainment: simulated?.attainment,
    })
    const table = alignColumns(comparisonTable(comparison))
    return {
      text: [describeComparison(comparison), '', ...table, '', verdictOn(comparison), '', ...notes].join('\n'),
      json: {
        ...{ model: nameOf(model), from: describeDate(fromMs), to: describeDate(fromMs + count * stepMs) },
        ...{
          objective: model.spec.objective,
          actual: { ...facts(actual), measuredAttainment: measured },
          own: facts(own),
          notes,
        },
      },
    }
  },
})

/** The variants as they are now, which gives each replica's GPUs and cost. */
async function readVariants(c: Gatherer, model: Model, { actual }: Courses): Promise<Variant[]> {
  const { members } = await readFleet(c)
  const variants = members.flatMap(
    ({ declaration, variant }) => (declaration.object.metadata.uid === model.metadata.uid && variant) || [],
  )
  const unknown = [...actual.keys()].find((name) => !variants.some((variant) => variant.name === name))
  if (unknown === undefined) return variants
  throw new Error(
    `${unknown} was a variant in that time, and its GPUs and cost are no longer known: take a later time with --from`,
  )
}

async function compareCourses(c: Gatherer, model: Model, courses: Courses, progress: Progress): Promise<Comparison> {
  const variants = await readVariants(c, model, courses)
  const prices = new Map(variants.map(({ name, cost, target }) => [name, { cost, gpus: target.gpus }]))
  const answering = variants.filter(({ target }) => target.role !== 'prefill').map(({ name }) => name)
  const rebuilt = await rebuild(c, model, answering, courses, progress)
  const sideOf = (course: Course): Side => ({
    ...useOf(course, courses, prices),
    simulated: typeof rebuilt === 'string' ? undefined : simulateCourse(model, answering, course, courses, rebuilt),
  })
  if (typeof rebuilt !== 'string') progress('Replaying both courses')
  const notes = typeof rebuilt === 'string' ? [`Nothing is simulated: ${rebuilt}.`] : notesOn(model, variants, rebuilt)
  return {
    model,
    courses,
    actual: sideOf(courses.actual),
    own: sideOf(courses.own),
    measured: measuredAttainment(courses),
    notes,
  }
}

/** Or why there are no requests to replay. The courses can be compared all the same. */
function rebuild(
  c: Gatherer,
  model: Model,
  workloads: string[],
  { grid }: Courses,
  progress: Progress,
): Promise<Rebuilding | string> {
  const [from, to] = [grid.fromMs, grid.fromMs + grid.count * grid.stepMs].map(
    (value) => ({ kind: 'date', value }) as const,
  )
  const { namespace, name } = model.metadata
  const options = { model: name, namespace, workloads, from, to, seed: 1, nowMs: c.now().getTime() }
  return readHistory(c.settings, options, undefined, progress).catch((error: unknown) => {
    if (error instanceof PrometheusError) throw error
    return messageOf(error)
  })
}

function notesOn(model: Model, variants: readonly Variant[], { fitted, load }: Rebuilding): string[] {
  const fits = fitted?.fits ?? []
  const ofVariant = ({ name, target }: Variant): (string | false)[] => {
    if (target.role === 'prefill') return [`${name} only prefills, and is not simulated: the others do both roles.`]
    const fit = fits.find(({ variant }) => variant.name === name)
    const isAssumed = fit && Object.values(fit.toldBy).includes('assumption')
    return [
      !fit && `${name} served nothing in that time, so it has the speeds of ${fits[0]?.variant.name}.`,
      !!isAssumed && `The history cannot tell all the speeds of ${name}, so some are assumed from an ${fit.like}.`,
      startupOf(model, name) === undefined &&
        `No start of ${name} has been timed, so ${formatDuration(USUAL_START_MS)} is assumed: its startupTime can give another.`,
    ]
  }
  return [
    `Simulated attainment replays ${load.at.length} requests, drawn from the servers' metrics, on replicas whose speeds are fitted to the same.`,
    ...variants.flatMap(ofVariant).filter((note) => note !== false),
  ]
}
