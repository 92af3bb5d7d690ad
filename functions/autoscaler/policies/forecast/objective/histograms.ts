import { type Reason, reasons } from '../../../model/reason.ts'
import type { Sample, Signal } from '../../../model/sample.ts'
import type { ServerTraits } from '../../../model/server.ts'

/* What `explain` and `doctor` say when attainment cannot be read from a histogram. */

const because = reasons({
  MissesFromQueue: () =>
    'with no histogram of the time to the first token, a request counts as missed when its queue would take longer than the objective',
  MissesFromMean: () =>
    "with no histogram of the time between tokens, a replica's requests count as missed when its mean is over the objective",
})

const HISTOGRAMS = [
  { signal: 'ttftBuckets', metric: 'timeToFirstToken', assumed: because.MissesFromQueue },
  { signal: 'itlBuckets', metric: 'timeBetweenTokens', assumed: because.MissesFromMean },
] as const

/** A server may export a histogram only once it has served a request. */
function lacking(sample: Sample, signals: readonly Signal[]): (typeof HISTOGRAMS)[number][] {
  return HISTOGRAMS.filter(({ signal }) => signals.includes(signal) && sample.served && !sample[signal])
}

/** The series that this server has, and that Prometheus lacks for a replica. */
export function lackedHistograms(sample: Sample, { histograms }: ServerTraits, signals: readonly Signal[]): string[] {
  return lacking(sample, signals).flatMap(({ metric }) => (histograms[metric] ? `${histograms[metric]}_bucket` : []))
}

export function assumedWithoutHistograms(
  samples: readonly Sample[],
  { histograms }: ServerTraits,
  signals: readonly Signal[],
): Reason[] {
  const lacked = samples.flatMap((sample) => lacking(sample, signals))
  return HISTOGRAMS.filter(
    (each) => signals.includes(each.signal) && (!histograms[each.metric] || lacked.includes(each)),
  ).map(({ assumed }) => assumed())
}
