import { access, constants, readFile, writeFile } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import { messageOf, positiveDuration, type Tool, tool, UsageError } from 'ebbtide'
import { z } from 'zod'
import { alignColumns } from '../table.ts'
import { compare } from './compare.ts'
import { type Fleet, fleetFor, parseFleet } from './fleet.ts'
import { renderReport } from './report.ts'
import { SCENARIO_NAMES, scenario } from './scenarios.ts'
import type { Request } from './server.ts'
import { describeExperiment, scoreTable } from './summary.ts'
import { parseTrace } from './trace.ts'

export const simulate: Tool = tool({
  summary: 'replay requests against a simulated fleet under each policy; needs no cluster',
  flags: [
    ['--trace <file>', 'CSV with a time, prompt tokens and generated tokens'],
    ['--scenario <name>', `${SCENARIO_NAMES.join(', ')} (default: step)`],
    ['--seed <number>', "for a scenario's requests (default: 1)"],
    ['--fleet <file>', 'YAML of variants, delays and settings (default: one that suits the load)'],
    ['--slo <duration>', 'the goal for the time to the first token (default: 2s)'],
    ['--tune', 'also find the best threshold of each baseline'],
    ['--report <file>', 'write an HTML page with plots'],
  ],
  options: z.object({
    trace: z.string().optional(),
    scenario: z.enum(SCENARIO_NAMES, `expected one of ${SCENARIO_NAMES.join(', ')}`).optional(),
    seed: z
      .string()
      .regex(/^\d{1,9}$/, 'expected a whole number of up to 9 digits')
      .transform(Number)
      .default(1),
    fleet: z.string().optional(),
    slo: positiveDuration.default(2000),
    tune: z.boolean().optional(),
    report: z.string().optional(),
  }),
  async run({ options, progress }) {
    const { trace, scenario: name = 'step', seed, slo, tune, report } = options
    if (trace !== undefined && options.scenario) throw new UsageError('give --trace or --scenario, not both')
    // Before the replay, which can take minutes.
    if (report !== undefined) await access(dirname(report), constants.W_OK).catch(blame('report', report))
    const given = options.fleet === undefined ? undefined : await readFleet(options.fleet)
    const { requests, fleet } = trace === undefined ? scenario(name, seed) : await readTrace(trace, progress)
    const experiment = { requests, fleet: given ?? fleet, ttftGoalSeconds: slo / 1000 }
    const comparison = compare(experiment, { tune, progress })
    if (report !== undefined) {
      await writeFile(report, await renderReport(trace === undefined ? name : basename(trace), experiment, comparison))
      progress(`Wrote ${report}`)
    }
    const { policies, direct, tuned } = comparison
    return {
      text: [describeExperiment(experiment), '', ...alignColumns(scoreTable(comparison))].join('\n'),
      json: { simulated: true, ...experiment, requests: requests.length, policies, direct, tuned },
    }
  },
})

function blame(flag: string, file: string): (cause: unknown) => never {
  return (cause) => {
    throw new Error(`could not use --${flag} ${file}`, { cause })
  }
}

async function readFleet(file: string): Promise<Fleet> {
  return parseFleet(await readFile(file, 'utf8').catch(blame('fleet', file)), file)
}

async function readTrace(
  file: string,
  progress: (message: string) => void,
): Promise<{ requests: Request[]; fleet: Fleet }> {
  const bytes = await readFile(file).catch(blame('trace', file))
  try {
    const requests = parseTrace(bytes, progress)
    return { requests, fleet: fleetFor(requests) }
  } catch (error) {
    throw new Error(`${file}: ${messageOf(error)}`)
  }
}
