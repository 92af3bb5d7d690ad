import { Command, CommanderError, Option } from 'commander'
import { type FunctionSet, settingsOf } from '../api/function-set.ts'
import { flagBeside } from '../api/settings.ts'
import { selectFunctions } from '../host/selection.ts'
import { messageOf, UsageError } from '../util/errors.ts'
import type { SetCommand } from './command.ts'
import { SettingFlags } from './flags.ts'

/** What a command line can do. A bundle's has only the commands that run its one set. */
export interface CommandSet {
  readonly version: string
  readonly setCommands: Readonly<Record<string, SetCommand>>
  loadSet(reference: string): Promise<FunctionSet>
  /** Adds the commands that take no set. */
  addCommands?(program: Command, args: readonly string[]): Promise<void>
}

/** Runs the command line and ends the process: 0 for success, 1 for a failure, 2 for wrong usage. */
export async function runCommandLine(args: readonly string[], commandSet: CommandSet): Promise<void> {
  // As when the output is piped to `head`.
  process.stdout.on('error', () => process.exit(process.exitCode))
  try {
    const { program, normalized } = await programFor(args, commandSet)
    await program.parseAsync(normalized, { from: 'user' })
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2
    } else {
      process.stderr.write(`ebbtide: ${messageOf(error)}\n`)
      process.exitCode = error instanceof UsageError ? 2 : 1
    }
  }
  // A function's own timers and sockets must not keep a finished command alive.
  process.stdout.write('', () => process.stderr.write('', () => process.exit()))
}

/**
 * The commands, with the flags of the set that the arguments name, and the arguments in the form that commander takes.
 */
export async function programFor(
  given: readonly string[],
  commandSet: CommandSet,
): Promise<{ readonly program: Command; readonly normalized: readonly string[] }> {
  // A command gets its flags only when the line starts with it, so `help run` would list none.
  const asksForHelp = given[0] === 'help' && Object.hasOwn(commandSet.setCommands, given[1] ?? '')
  const args = asksForHelp ? [...given.slice(1), '--help'] : given
  const program = new Command('ebbtide')
    .description(
      'Kubernetes controllers as stateless functions. SET is a shipped name, or the path of a TypeScript module.',
    )
    .version(commandSet.version)
    .exitOverride()
  await commandSet.addCommands?.(program, args)
  let normalized = args
  for (const [name, setCommand] of Object.entries(commandSet.setCommands)) {
    const command = program.command(name).description(setCommand.summary)
    command.argument(setCommand.takesFunction ? '<set/function>' : '<set>')
    if (setCommand.takesKey) command.argument('[key]', 'NAMESPACE/NAME, for a function that reconciles objects')
    if (args[0] === name) normalized = await prepare(command, setCommand, args, commandSet)
  }
  return { program, normalized }
}

/** A set brings flags of its own, so it is loaded before the rest of the line is parsed, and must come first. */
async function prepare(
  command: Command,
  setCommand: SetCommand,
  args: readonly string[],
  commandSet: CommandSet,
): Promise<string[]> {
  const named = args[1]?.startsWith('-') ? undefined : args[1]
  const slash = setCommand.takesFunction && named ? named.lastIndexOf('/') : named?.length
  // A function's name has no dot, so this is a module's path with nothing after it.
  if (slash === -1 || named?.slice(slash).includes('.')) {
    throw new UsageError(`expected SET/FUNCTION, as in autoscaler/evaluate or operator.ts/site, and got "${named}"`)
  }
  const reference = named?.slice(0, slash)
  const set = reference === undefined ? undefined : await commandSet.loadSet(reference)
  if (!set && !args.includes('--help') && !args.includes('-h')) {
    throw new UsageError(
      `name the set first: ebbtide ${command.name()} ${setCommand.takesFunction ? 'SET/FUNCTION' : 'SET'} [flags]`,
    )
  }
  const own = set && !setCommand.ignoresSetSettings ? settingsOf(set) : []
  const taken = [...own, ...Object.values(setCommand.settings).flat()].flatMap(({ fields }) => Object.values(fields))
  // An alias exists only in the commands that take its setting.
  const isAlias = (flag: string): boolean => taken.some(({ name }) => name === set?.aliases?.[flag]?.of)
  const options = (setCommand.options ?? []).map(([usual, help, fallback]) => {
    const offered = usual.replace(/(?<=--)[-a-z]+/, (flag) =>
      isAlias(flag) ? `ebbtide-${flag}` : flagBeside(own, flag),
    )
    command.option(offered, help, fallback)
    return [new Option(usual).attributeName(), new Option(offered).attributeName()] as const
  })
  const flags = new SettingFlags(command, set, setCommand.settings, own)
  command.action(async () => {
    if (!set || reference === undefined) return
    const values = flags.values(setCommand.ignoresEnvironment ? {} : process.env)
    // Every setting is checked before anything starts or connects.
    for (const group of Object.values(setCommand.settings).flat()) values.of(group)
    const functionName = named?.slice(reference.length + 1) ?? ''
    await setCommand.action({
      set: setCommand.ignoresSetSettings || setCommand.selectsFunctions ? set : selectFunctions(set, values),
      reference,
      values,
      functionName,
      key: command.args[1] ?? '',
      options: Object.fromEntries(options.map(([name, offered]) => [name, command.getOptionValue(offered)])) as never,
    })
  })
  return flags.normalize(args)
}
