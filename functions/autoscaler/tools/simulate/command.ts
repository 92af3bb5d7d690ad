import { access, constants, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { positiveDuration, type Tool, tool } from 'ebbtide'
import { z } from 'zod'
import { alignColumns } from '../table.ts'
import { compare } from './compare.ts'
import { blame, INPUT_FLAGS, InputOptions, readInput } from './input.ts'
import { renderReport } from './report.ts'
import { describeExperiment, scoreTable } from './summary.ts'

export const simulate: Tool = tool({
  summary: 'replay requests against a simulated fleet under each policy; needs no cluster',
  flags: [
    ...INPUT_FLAGS,
    ['--slo <duration>', 'the goal for the time to the first token (default: 2s)'],
    ['--tune', 'also find the best threshold of each baseline'],
    ['--report <file>', 'write an HTML page with plots'],
  ],
  options: InputOptions.safeExtend({
    slo: positiveDuration.default(2000),
    tune: z.boolean().optional(),
    report: z.string().optional(),
  }),
  async run({ options, progress }) {
    const { slo, tune, report } = options
    // Before the replay, which can take minutes.
    if (report !== undefined) await access(dirname(report), constants.W_OK).catch(blame('report', report))
    const { name, load, fleet, taken } = await readInput(options, progress)
    const experiment = { load, fleet, ttftGoalSeconds: slo / 1000 }
    const comparison = compare(experiment, { tune, progress })
    if (report !== undefined) {
      await writeFile(report, await renderReport(name, experiment, comparison))
      progress(`Wrote ${report}`)
    }
    const { policies, direct, tuned } = comparison
    return {
      text: [...(taken?.lines ?? []), describeExperiment(experiment), '', ...alignColumns(scoreTable(comparison))].join(
        '\n',
      ),
      json: {
        simulated: true,
        input: taken?.json,
        fleet,
        ttftGoalSeconds: slo / 1000,
        requests: load.at.length,
        policies,
        direct,
        tuned,
      },
    }
  },
})
