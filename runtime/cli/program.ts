import { Command, CommanderError } from 'commander'
import { type FunctionSet, settingsOf } from '../author/function-set.ts'
import type { Settings } from '../author/settings.ts'
import { messageOf, UsageError } from '../support/errors.ts'
import { logSettings } from '../wiring/log-level.ts'
import * as runtime from '../wiring/settings.ts'
import type { FunctionCall, SetCall } from './command.ts'
import { SettingFlags } from './flags.ts'
import { loadSet } from './load-set.ts'
import { loadDemo } from './shipped.ts'
import { shutdownSignal } from './signals.ts'
import { VERSION } from './version.ts'

interface SetCommand {
  readonly summary: string
  /** It names one function and takes a key. */
  readonly takesKey?: boolean
  readonly settings: Readonly<Record<string, readonly Settings[]>>
  readonly options?: readonly (readonly [flags: string, help: string, fallback?: string])[]
  action(call: SetCall<never> & FunctionCall<never>): Promise<void>
}

const JSON_OPTION = ['--json', 'print the result as JSON'] as const
const CLUSTER = { Cluster: [runtime.clusterSettings], Logs: [logSettings] }
const BRIDGE = {
  Queue: [runtime.queueSettings],
  'Leader election': [runtime.electionSettings],
  Listeners: [runtime.listenerSettings, runtime.callerSettings],
}

const SET_COMMANDS: Readonly<Record<string, SetCommand>> = {
  run: {
    summary: 'run the bridge and the functions in one process',
    settings: { ...CLUSTER, ...BRIDGE },
    action: async (call) => (await import('./services.ts')).run(call),
  },
  serve: {
    summary: 'serve the functions on $PORT, at POST /FUNCTION',
    settings: { ...CLUSTER, Listener: [runtime.serveSettings, runtime.callerSettings] },
    action: async (call) => (await import('./services.ts')).serve(call),
  },
  bridge: {
    summary: 'watch the cluster and send events to the functions at --sink',
    settings: { Functions: [runtime.sinkSettings, runtime.tokenSettings], ...CLUSTER, ...BRIDGE },
    action: async (call) => (await import('./services.ts')).bridge(call),
  },
  sources: {
    summary: "run the set's outside sources, which send keys to the bridge at --sink",
    settings: { Bridge: [runtime.sourceSettings, runtime.tokenSettings], ...CLUSTER },
    action: async (call) => (await import('./services.ts')).sources(call),
  },
  dev: {
    summary: 'run the set on a throwaway local cluster, and reload it on save',
    settings: { Logs: [logSettings] },
    options: [['--events-bind-address <address>', 'where explain and invoke --url find it', '127.0.0.1:8082']],
    action: async (call) => (await import('./dev.ts')).dev(call),
  },
  invoke: {
    summary: 'run one function once, in this process',
    takesKey: true,
    settings: { ...CLUSTER, 'With --url': [runtime.tokenSettings] },
    options: [
      ['--dry-run', 'print what the run would change, and change nothing'],
      ['--now <time>', 'fix the clock, as in 2030-01-31T09:00:00Z'],
      ['--url <url>', 'send the event to a bridge or to served functions instead'],
      JSON_OPTION,
    ],
    action: async (call) => (await import('./invoke.ts')).invoke(call),
  },
  explain: {
    summary: 'ask the bridge why a key last ran, what it read and wrote, and when it runs next',
    takesKey: true,
    settings: { Bridge: [runtime.tokenSettings] },
    options: [['--url <url>', "the bridge's events address", 'http://127.0.0.1:8082'], JSON_OPTION],
    action: async (call) => (await import('./explain.ts')).explain(call),
  },
}

/** Runs the command line and ends the process: 0 for success, 1 for a failure, 2 for wrong usage. */
export async function runCommandLine(args: readonly string[]): Promise<void> {
  // As when the output is piped to `head`.
  process.stdout.on('error', () => process.exit(process.exitCode))
  try {
    await dispatch(args)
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

async function dispatch(args: readonly string[]): Promise<void> {
  const program = new Command('ebbtide')
    .description(
      'Kubernetes controllers as stateless functions. SET is a shipped name, or the path of a TypeScript module.',
    )
    .version(VERSION)
    .exitOverride()
  program
    .command('demo')
    .description('scale simulated LLM servers on a throwaway local cluster')
    .option('--keep', 'print the kubeconfig, and leave everything running afterwards until Ctrl-C')
    .option('--json', 'print each change and the result as a line of JSON')
    .action(async (options) => {
      const signal = shutdownSignal()
      await (await loadDemo()).runDemo({ ...options, signal })
    })
  program
    .command('init')
    .description('write a new operator, with a test')
    .argument('<directory>', 'new or empty; its name becomes the name of the set')
    .option(...JSON_OPTION)
    .action(async (directory, options) => (await import('./init.ts')).init(directory, options))
  let normalized = args
  for (const [name, definition] of Object.entries(SET_COMMANDS)) {
    const command = program.command(name).description(definition.summary)
    command.argument(definition.takesKey ? '<set/function>' : '<set>')
    if (definition.takesKey) command.argument('[key]', 'NAMESPACE/NAME, for a function that reconciles objects')
    if (args[0] === name) normalized = await prepare(command, definition, args)
  }
  await program.parseAsync(normalized, { from: 'user' })
}

/** A set brings flags of its own, so it is loaded before the rest of the line is parsed, and must come first. */
async function prepare(command: Command, definition: SetCommand, args: readonly string[]): Promise<string[]> {
  const named = args[1]?.startsWith('-') ? undefined : args[1]
  const slash = definition.takesKey && named ? named.lastIndexOf('/') : named?.length
  if (slash === -1) throw new UsageError(`expected SET/FUNCTION, as in autoscaler/evaluate, and got "${named}"`)
  const reference = named?.slice(0, slash)
  const set: FunctionSet | undefined = reference === undefined ? undefined : await loadSet(reference)
  if (!set && !args.includes('--help') && !args.includes('-h')) {
    throw new UsageError(
      `name the set first: ebbtide ${command.name()} ${definition.takesKey ? 'SET/FUNCTION' : 'SET'} [flags]`,
    )
  }
  for (const [flags, help, fallback] of definition.options ?? []) command.option(flags, help, fallback)
  const own = set ? { [`The ${set.name} set`]: settingsOf(set) } : {}
  const flags = new SettingFlags(command, set, { ...definition.settings, ...own })
  command.action(async () => {
    if (!set || reference === undefined) return
    const values = flags.values(process.env)
    // All at once, before anything starts or connects.
    for (const group of Object.values(definition.settings).flat()) values.of(group)
    const functionName = named?.slice(reference.length + 1) ?? ''
    await definition.action({
      set,
      reference,
      values,
      functionName,
      key: command.args[1] ?? '',
      options: command.opts() as never,
    })
  })
  return flags.normalize(args)
}
