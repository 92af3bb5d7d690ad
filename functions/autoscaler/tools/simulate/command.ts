import { appendFile, writeFile } from 'node:fs/promises'
import { duration, positiveDuration, type Tool, tool, UsageError } from 'ebbtide'
import { z } from 'zod'
import { alignColumns } from '../table.ts'
import { advise, USUAL_ATTAINMENT } from './advice.ts'
import { compare } from './compare.ts'
import { blame, INPUT_FLAGS, InputOptions, readInput } from './input.ts'
import type { Run } from './jobs.ts'
import { COMPARED } from './policies.ts'
import { renderReport } from './report.ts'
import { ROUTINGS } from './routing.ts'
import { describeExperiment, describeRivals, rivalTable, scoreTable, warningsIn } from './summary.ts'
import { inThreads } from './threads.ts'

const POLICY_NAMES = COMPARED.map(({ name }) => name)
const oneOf = <Name extends string>(names: readonly Name[]): z.ZodType<Name | undefined> =>
  z.enum(names, `expected one of ${names.join(', ')}`).optional()
const inSeconds = (ms: number): number => ms / 1000
const SHARE_EXPECTED = 'expected a share above 0 and below 1, such as 0.95'

export const simulate: Tool = tool({
  summary: 'replay requests against a simulated fleet under each policy; needs no cluster',
  flags: [
    ...INPUT_FLAGS,
    ['--routing <name>', `${ROUTINGS.join(', ')} (default: the fleet's, or least-requests)`],
    ['--slo <duration>', 'the goal for the time to the first token (default: 2s)'],
    ['--itl <duration>', "a goal for the mean time between a request's tokens"],
    ['--attainment <share>', 'give forecast the objective that this share of requests, such as 0.95, meets the goals'],
    ['--policy <name>', `run only this one of ${POLICY_NAMES.join(', ')}`],
    ['--warm-up <duration>', 'leave the start out of the score'],
    ['--curves', "also run fixed fleets, HPAs, llm-d's recipe and a clairvoyant schedule, and say what to choose"],
    ['--tune', 'also find the best threshold of each baseline'],
    ['--report <file>', 'write an HTML page with plots'],
  ],
  options: InputOptions.safeExtend({
    routing: oneOf(ROUTINGS),
    slo: positiveDuration.transform(inSeconds).default(2),
    itl: positiveDuration.transform(inSeconds).optional(),
    attainment: z.coerce.number(SHARE_EXPECTED).gt(0, SHARE_EXPECTED).lt(1, SHARE_EXPECTED).optional(),
    policy: oneOf(POLICY_NAMES),
    warmUp: duration.transform(inSeconds).optional(),
    curves: z.boolean().optional(),
    tune: z.boolean().optional(),
    report: z.string().optional(),
  }),
  async run({ options, progress }) {
    const { slo: ttftGoalSeconds, itl: itlGoalSeconds, attainment, warmUp: warmUpSeconds, report } = options
    const { name, load, fleet: given, taken } = await readInput(options, progress)
    const last = load.at.at(-1) ?? 0
    if (warmUpSeconds && warmUpSeconds >= last)
      throw new UsageError(`--warm-up leaves nothing to score: the last request comes after ${Math.floor(last)} s`)
    // Before the replay, which can take minutes.
    if (report !== undefined) await appendFile(report, '').catch(blame('report', report))
    const fleet = { ...given, routing: options.routing ?? given.routing }
    const setup = { fleet, ttftGoalSeconds, itlGoalSeconds, attainment, warmUpSeconds }
    const experiment = { ...setup, load }
    const comparison = await inThreads(experiment, (run) => compare(experiment, counting(run, progress), options))
    const { policies, direct, tuned, rivals } = comparison
    const advice = rivals && advise(comparison, rivals, attainment ?? USUAL_ATTAINMENT)
    if (report !== undefined) {
      await writeFile(report, await renderReport(name, experiment, comparison, advice))
      progress(`Wrote ${report}`)
    }
    const lines = [
      ...(taken?.lines ?? []),
      describeExperiment(experiment, comparison),
      '',
      ...alignColumns(scoreTable(comparison)),
    ]
    for (const warning of warningsIn(comparison)) lines.push('', warning)
    if (rivals && advice)
      lines.push('', describeRivals(rivals), '', ...alignColumns(rivalTable(comparison, rivals)), '', advice)
    return {
      text: lines.join('\n'),
      json: {
        simulated: true,
        input: taken?.json,
        ...setup,
        requests: load.at.length,
        policies,
        direct,
        tuned,
        ...rivals,
        advice,
      },
    }
  },
})

/** Some jobs wait for the results of others, so the total grows at first. */
function counting(run: Run, progress: (message: string) => void): Run {
  let [asked, done] = [0, 0]
  return async (name, ...given) => {
    if (asked++ === 0) progress('Replaying')
    const result = await run(name, ...given)
    progress(`Replayed ${++done} of ${asked}`)
    return result
  }
}
