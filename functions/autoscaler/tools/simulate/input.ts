import { readFile } from 'node:fs/promises'
import { basename } from 'node:path'
import { messageOf, UsageError } from 'ebbtide'
import { z } from 'zod'
import { type Fleet, fleetFor, parseFleet } from './fleet.ts'
import { CONNECTION_FLAGS, ConnectionOptions, connectionOf } from './history/connection.ts'
import { readHistory } from './history/read.ts'
import type { Load } from './load.ts'
import { SCENARIO_NAMES, scenario } from './scenarios.ts'
import { TRACE_FLAGS, TraceOptions } from './trace/options.ts'
import { readTrace } from './trace/read.ts'
import { Bound } from './window.ts'

const SELECTION_FLAGS = [
  ['--model <name>', 'one model among several, in a trace or in Prometheus'],
  ['--from <time>', 'a date, a time after the start (2h), or one before the end (-7d)'],
  ['--to <time>', 'where to stop, likewise'],
] as const

const HISTORY_FLAGS = [['--namespace <name>', "of the model's Pods, in Prometheus"], ...CONNECTION_FLAGS] as const

/** The flags that say what to replay, and on which fleet. */
export const INPUT_FLAGS = [
  ['--trace <file>', 'CSV or JSON Lines, plain or in gzip, with a time, prompt tokens and generated tokens'],
  ['--from-prometheus [url]', "rebuild the load and the fleet from a model's history [PROMETHEUS_BASE_URL]"],
  ['--scenario <name>', `${SCENARIO_NAMES.join(', ')} (default: step)`],
  ['--seed <number>', 'for the requests of a scenario or a history (default: 1)'],
  ['--fleet <file>', 'YAML of variants, delays and settings (default: one that suits the load)'],
  ...SELECTION_FLAGS,
  ...TRACE_FLAGS,
  ...HISTORY_FLAGS,
] as const

export const InputOptions = z.object({
  trace: z.string().optional(),
  fromPrometheus: z.union([z.literal(true), z.string()]).optional(),
  scenario: z.enum(SCENARIO_NAMES, `expected one of ${SCENARIO_NAMES.join(', ')}`).optional(),
  seed: z
    .string()
    .regex(/^\d{1,9}$/, 'expected a whole number of up to 9 digits')
    .transform(Number)
    .default(1),
  fleet: z.string().optional(),
  model: z.string().min(1, 'expected the name of a model').optional(),
  from: Bound.optional(),
  to: Bound.optional(),
  namespace: z.string().min(1, 'expected the name of a namespace').optional(),
  ...TraceOptions.shape,
  ...ConnectionOptions.shape,
})

type Options = z.output<typeof InputOptions>

export interface Input {
  /** For the report's title. */
  readonly name: string
  readonly load: Load
  readonly fleet: Fleet
  /** What was taken from the user's data: sentences for people, and the same for `--json`. */
  readonly taken?: { readonly lines: readonly string[]; readonly json: unknown }
}

/** A flag that would do nothing is a mistake that the result would not show. */
function checkFlags(options: Options): void {
  const given = Object.entries(options).flatMap(([name, value]) =>
    value === undefined ? [] : `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`,
  )
  for (const rivals of [
    ['--trace', '--scenario', '--from-prometheus'],
    ['--model', '--all-models'],
  ]) {
    const [one, other] = rivals.filter((flag) => given.includes(flag))
    if (other) throw new UsageError(`give ${one} or ${other}, not both`)
  }
  for (const [flags, sources] of [
    [SELECTION_FLAGS, ['--trace', '--from-prometheus']],
    [TRACE_FLAGS, ['--trace']],
    [HISTORY_FLAGS, ['--from-prometheus']],
  ] as const) {
    const stray = given.find((flag) => flags.some(([usage]) => usage.split(' ')[0] === flag))
    if (stray && !sources.some((source) => given.includes(source)))
      throw new UsageError(`${stray} needs ${sources.join(' or ')}`)
  }
  const { from, to } = options
  if (from && to && from.kind === to.kind && (to.value - from.value) * (to.kind === 'before' ? -1 : 1) <= 0)
    throw new UsageError('--from must be earlier than --to')
}

export async function readInput(options: Options, progress: (message: string) => void): Promise<Input> {
  checkFlags(options)
  const given = options.fleet === undefined ? undefined : await readFleet(options.fleet)
  const input = await readSource(options, given, progress)
  // The replay can take minutes, and a misread should not have to wait for it.
  for (const line of input.taken?.lines ?? []) progress(line)
  return input
}

async function readSource(
  options: Options,
  given: Fleet | undefined,
  progress: (message: string) => void,
): Promise<Input> {
  const { trace, fromPrometheus, scenario: name = 'step', seed } = options
  if (fromPrometheus !== undefined) {
    const connection = connectionOf(fromPrometheus === true ? undefined : fromPrometheus, options, process.env)
    return readHistory(connection, { ...options, nowMs: Date.now() }, given, progress)
  }
  if (trace === undefined) {
    const { load, fleet } = scenario(name, seed)
    return { name, load, fleet: given ?? fleet }
  }
  const { load, taken } = await readTrace(trace, options, progress).catch((error: unknown) => {
    if (error instanceof Error && 'syscall' in error) return blame('trace', trace)(error)
    throw new Error(`${trace}: ${messageOf(error)}`)
  })
  return { name: basename(trace), load, fleet: given ?? fleetFor(load), taken }
}

export function blame(flag: string, file: string): (cause: unknown) => never {
  return (cause) => {
    throw new Error(`could not use --${flag} ${file}`, { cause })
  }
}

async function readFleet(file: string): Promise<Fleet> {
  return parseFleet(await readFile(file, 'utf8').catch(blame('fleet', file)), file)
}
