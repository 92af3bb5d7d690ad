import { stringify } from 'yaml'
import { ASSUMED_OUTPUT_TOKENS } from '../../../metrics/servers/traits.ts'
import type { Load } from '../load.ts'
import { listed, quoted } from '../trace/table.ts'
import { counted, describeDate, describeSpan } from '../window.ts'
import type { Subject } from './choose.ts'
import { scrapedSteps } from './draw.ts'
import type { History } from './gather.ts'
import { ASSUMED_LENGTHS, ASSUMED_SPREAD, type Lengths, type Side } from './lengths.ts'
import { SPEEDS } from './speeds.ts'
import type { FleetFile, VariantFit } from './variant.ts'

/** All that was made of a history. */
export interface Rebuilt {
  readonly subject: Subject
  readonly history: History
  readonly lengths: Readonly<Record<Side, Lengths>>
  readonly seed: number
  readonly load: Load
  readonly warnings: readonly string[]
  /** Nothing where the user gave a fleet. */
  readonly fitted: { readonly fits: readonly VariantFit[]; readonly file: FleetFile } | undefined
}

const POOR_FIT = 0.15

function describeLengths(side: Side, { from }: Lengths): string {
  if (from === 'histogram') return `${side} lengths follow the servers' histograms`
  const mean = from === 'mean' ? "the servers' means" : `an assumed mean of ${ASSUMED_LENGTHS[side]}`
  return `${side} lengths have ${mean} and an assumed log-normal spread of ${ASSUMED_SPREAD}`
}

function describeFit({ variant, toldBy, kvToldBy, error, points, like, engines }: VariantFit): string[] {
  const by = (source: string): string => SPEEDS.filter((speed) => toldBy[speed] === source).join(', ')
  const told = ['time between tokens', 'time to first token'].filter(by).map((each) => `${by(each)} from the ${each}`)
  if (kvToldBy === 'server') told.push('kvTokens as the servers state it')
  if (kvToldBy === 'use of the cache') told.push('kvTokens estimated from the use of the cache')
  const lines = [`${quoted(variant.name)}: ${told.join('; ') || 'nothing was fitted'}.`]
  if (error !== undefined) {
    const verdict = error > POOR_FIT ? ' That is a poor fit: its Pods may have different GPUs.' : ''
    lines.push(
      `  These speeds miss the time between tokens by ${(100 * error).toFixed(1)} % on average, over ${counted(points, 'replica period')}.${verdict}`,
    )
  }
  if (by('assumption')) {
    const rest =
      error === undefined
        ? `no replica has a time between tokens and lengths for a whole busy period. Assumed: the ${like}'s`
        : `the load varied too little, or for too short a time. Assumed: the ${like}'s, scaled to the times seen`
    lines.push(`  The history cannot tell ${by('assumption')}: ${rest}.`)
  }
  if (kvToldBy === 'assumption')
    lines.push(`  The history cannot tell kvTokens: it has no size or use of the cache. Assumed: the ${like}'s.`)
  if (engines > 1) lines.push(`  Each Pod has ${engines} engines, and each engine is simulated as a replica.`)
  return lines
}

/** What was taken and assumed, for people and for `--json`. */
export function describeRebuilt(rebuilt: Rebuilt): { lines: string[]; json: object } {
  const { subject, history, lengths, seed, load, warnings, fitted } = rebuilt
  const { model, namespace, replicas, ignored } = subject
  const { fromMs: gridMs, stepMs } = history.steps
  const isScraped = scrapedSteps(history)
  const [first, end] = [isScraped.indexOf(true), isScraped.lastIndexOf(true) + 1]
  const [fromMs, toMs] = [gridMs + first * stepMs, gridMs + end * stepMs]
  const gapMs = stepMs * isScraped.slice(first, end).filter((isKnown) => !isKnown).length
  const servers = [...new Set(replicas.map(({ server }) => server))]
  const notes = [
    gapMs > 0 && `No replica was scraped for ${describeSpan(gapMs)} of it, which is replayed with no requests.`,
    ...servers.flatMap(({ name, metrics, modelLabel }) => [
      !modelLabel && `The series of ${name} name no model, so the workload ${quoted(model)} stands for it.`,
      !metrics.finished &&
        `${name} counts no requests, so ${ASSUMED_OUTPUT_TOKENS} generated tokens are assumed to be one.`,
    ]),
    ignored > 0 && `Left out ${counted(ignored, 'target')} with no pod label, which may be the same Pods again.`,
    history.prefilling.length > 0 &&
      `Left out ${listed(history.prefilling)}, whose answers have one token, as a prefill role's do. The other replicas are simulated as doing both roles.`,
    ...warnings.map((warning) => `Prometheus warned, so the history may be incomplete: ${warning.slice(0, 300)}`),
  ].filter((note) => typeof note === 'string')
  const fleetFile = fitted && stringify(fitted.file)
  return {
    lines: [
      `Took the history of ${quoted(model)}${namespace && ` in ${quoted(namespace)}`} from Prometheus: ${counted(replicas.length, 'replica')} of ${servers.map(({ name }) => name).join(' and ')}, ${describeDate(fromMs)} to ${describeDate(toMs)} (${describeSpan(toMs - fromMs)}).`,
      `Its ${counted(load.at.length, 'request')} are drawn with --seed ${seed}, and not recorded. They follow the count in each ${describeSpan(stepMs)}, so shorter bursts are lost; ${describeLengths('prompt', lengths.prompt)}; ${describeLengths('output', lengths.output)}.`,
      ...notes,
      ...(fitted?.fits.flatMap(describeFit) ?? []),
      ...(fleetFile
        ? [
            'To save as a file for --fleet, where you can add gpus, cost and loadTime, which are defaults here:',
            '',
            fleetFile,
          ]
        : []),
    ],
    json: {
      source: 'prometheus',
      model,
      namespace,
      servers: servers.map(({ name }) => name),
      requests: load.at.length,
      isDrawn: true,
      seed,
      from: describeDate(fromMs),
      to: describeDate(toMs),
      spanSeconds: (toMs - fromMs) / 1000,
      stepSeconds: stepMs / 1000,
      unscrapedSeconds: gapMs / 1000,
      lengthsFrom: { prompt: lengths.prompt.from, output: lengths.output.from },
      notes,
      fits: fitted?.fits.map(({ variant, toldBy, kvToldBy, error, points }) => ({
        variant: variant.name,
        toldBy: { ...toldBy, kvTokens: kvToldBy },
        meanError: error,
        points,
      })),
      fleetFile,
    },
  }
}
