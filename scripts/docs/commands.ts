import { Command } from 'commander'
import type { Tool } from '../../runtime/api/tool.ts'
import { JSON_OPTION, type SetCommand } from '../../runtime/cli/command.ts'
import type { Shipped } from '../../runtime/cli/load-set.ts'
import type { CommandSet } from '../../runtime/cli/program.ts'
import { code, page, prose, table } from './markdown.ts'

type OptionRow = readonly [flags: string, help: string, fallback?: string]

interface Entry {
  readonly name: string
  readonly usage: string
  readonly summary: string
  /** Its arguments, then its flags. */
  readonly options: readonly OptionRow[]
  readonly note?: string
}

const RUNTIME_SETTINGS = "[the runtime's settings](settings/runtime.md)"

export async function commandsPage(commands: CommandSet, shipped: Shipped): Promise<string> {
  const entries = [
    ...(await plainCommands(commands, shipped)),
    ...Object.entries(commands.setCommands).map(([name, command]) => setCommand(name, command)),
    ...(await tools(shipped)),
  ]
  return page('Commands', [
    '`SET` is a shipped name or the path of a TypeScript module, and comes before any flag. `KEY` is `NAMESPACE/NAME`,\n' +
      'for a function that reconciles objects. [Running a set](runtime.md#commands) has the output and the exit codes.',
    ...entries.flatMap(({ name, usage, summary, options, note = '' }) => [
      `## ${name}`,
      `${code(`ebbtide ${name} ${usage}`.trim())}: ${prose(summary)}.`,
      table(
        ['Option', 'Default', 'Meaning'],
        options.map(([flags, help, fallback]) => [code(flags), fallback ? code(fallback) : '', prose(help)]),
      ),
      note,
    ]),
  ])
}

function setCommand(name: string, command: SetCommand): Entry {
  const { summary, takesFunction, takesKey, options = [], ignoresSetSettings } = command
  const note = ignoresSetSettings ? '' : `It also takes some of ${RUNTIME_SETTINGS}, and the set's own.`
  return { name, usage: `SET${takesFunction ? '/FUNCTION' : ''}${takesKey ? ' [KEY]' : ''}`, summary, options, note }
}

/** Those that take no set are declared on the parser itself. */
async function plainCommands(commands: CommandSet, shipped: Shipped): Promise<Entry[]> {
  const program = new Command()
  await commands.addCommands?.(program, [])
  return program.commands
    .filter((command) => !(command.name() in shipped.tools))
    .map((command) => {
      const given = command.registeredArguments.map((each): OptionRow => [each.name().toUpperCase(), each.description])
      const flags = command.options.map(({ flags, description, argChoices, defaultValue }): OptionRow => {
        const choices = argChoices?.map(code).join(' or ')
        return [flags, choices ? `${choices}: ${description}` : description, defaultValue]
      })
      const usage = given.map(([name]) => name).join(' ')
      return { name: command.name(), usage, summary: command.description(), options: [...given, ...flags] }
    })
}

async function tools(shipped: Shipped): Promise<Entry[]> {
  const entries: Entry[] = []
  for (const [setName, load] of Object.entries(shipped.tools)) {
    for (const [name, tool] of Object.entries((await load()).default)) entries.push(toolCommand(setName, name, tool))
  }
  return entries
}

function toolCommand(setName: string, name: string, { summary, argument, flags = [], readsAs }: Tool): Entry {
  const given: OptionRow[] = argument ? [[argument[0].replace(/\W/g, '').toUpperCase(), argument[1]]] : []
  return {
    name: `${setName} ${name}`,
    usage: argument?.[0].replace(/[<>]/g, '').toUpperCase() ?? '',
    summary,
    options: [...given, ...flags, JSON_OPTION],
    note:
      readsAs &&
      `It also takes [the set's settings](settings/${setName}.md), and the runtime's for the cluster and logs.`,
  }
}
