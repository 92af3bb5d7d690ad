import type { FunctionSet } from '../api/function-set.ts'
import { UsageError } from '../util/errors.ts'
import { type CommandSet, programFor, runCommandLine } from './program.ts'
import { SERVICE_COMMANDS } from './service-commands.ts'

/** For `build`, which must name this file to the bundler wherever it is moved. */
export const BUNDLE_MAIN_MODULE: string = import.meta.url

function commandsOf(set: FunctionSet, version: string): CommandSet {
  return {
    version,
    setCommands: SERVICE_COMMANDS,
    async addCommands(program, args) {
      if (!set.tools || Object.hasOwn(SERVICE_COMMANDS, args[0] ?? '')) return
      await (await import('./set-tools.ts')).addOwnTools(program, set.name, set)
    },
    async loadSet(reference) {
      if (reference !== set.name) throw new UsageError(`this bundle holds the set ${set.name}, not "${reference}"`)
      return set
    },
  }
}

/** The entry point of a bundle: the commands that run a set, for the one set inside it. */
export function runBundle(set: FunctionSet, version: string): Promise<void> {
  return runCommandLine(process.argv.slice(2), commandsOf(set, version))
}

/** Does what `serve` does at first, so that its compiled code can be saved. */
export async function warmUpBundle(set: FunctionSet): Promise<void> {
  const { program, normalized } = await programFor(['serve', set.name], commandsOf(set, 'unused'))
  for (const command of program.commands) command.action(() => {})
  await program.parseAsync(normalized, { from: 'user' })
  const [{ rehearse }] = await Promise.all([import('./rehearsal.ts'), import('./services.ts')])
  await rehearse()
}
