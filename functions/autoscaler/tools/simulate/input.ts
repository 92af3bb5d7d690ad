import { readFile } from 'node:fs/promises'
import { basename } from 'node:path'
import { messageOf, UsageError } from 'ebbtide'
import { z } from 'zod'
import { type Fleet, fleetFor, parseFleet } from './fleet.ts'
import { type Load, loadOf } from './load.ts'
import { SCENARIO_NAMES, scenario } from './scenarios.ts'
import { parseTrace } from './trace.ts'

/** The flags that say what to replay, and on which fleet. */
export const INPUT_FLAGS = [
  ['--trace <file>', 'CSV with a time, prompt tokens and generated tokens'],
  ['--scenario <name>', `${SCENARIO_NAMES.join(', ')} (default: step)`],
  ['--seed <number>', "for a scenario's requests (default: 1)"],
  ['--fleet <file>', 'YAML of variants, delays and settings (default: one that suits the load)'],
] as const

export const InputOptions = z.object({
  trace: z.string().optional(),
  scenario: z.enum(SCENARIO_NAMES, `expected one of ${SCENARIO_NAMES.join(', ')}`).optional(),
  seed: z
    .string()
    .regex(/^\d{1,9}$/, 'expected a whole number of up to 9 digits')
    .transform(Number)
    .default(1),
  fleet: z.string().optional(),
})

export interface Input {
  /** For the report's title. */
  readonly name: string
  readonly load: Load
  readonly fleet: Fleet
  /** What was taken from the user's data: sentences for people, and the same for `--json`. */
  readonly taken?: { readonly lines: readonly string[]; readonly json: unknown }
}

export async function readInput(
  options: z.output<typeof InputOptions>,
  progress: (message: string) => void,
): Promise<Input> {
  const { trace, scenario: name = 'step', seed } = options
  if (trace !== undefined && options.scenario) throw new UsageError('give --trace or --scenario, not both')
  const given = options.fleet === undefined ? undefined : await readFleet(options.fleet)
  if (trace === undefined) {
    const { load, fleet } = scenario(name, seed)
    return { name, load, fleet: given ?? fleet }
  }
  const bytes = await readFile(trace).catch(blame('trace', trace))
  try {
    const load = loadOf(parseTrace(bytes, progress))
    return { name: basename(trace), load, fleet: given ?? fleetFor(load) }
  } catch (error) {
    throw new Error(`${trace}: ${messageOf(error)}`)
  }
}

export function blame(flag: string, file: string): (cause: unknown) => never {
  return (cause) => {
    throw new Error(`could not use --${flag} ${file}`, { cause })
  }
}

async function readFleet(file: string): Promise<Fleet> {
  return parseFleet(await readFile(file, 'utf8').catch(blame('fleet', file)), file)
}
