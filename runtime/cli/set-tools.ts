import type { Command } from 'commander'
import { type FunctionSet, settingsOf } from '../api/function-set.ts'
import type { Tool, Tools } from '../api/tool.ts'
import { clusterSettings } from '../host/settings/cluster.ts'
import { logSettings } from '../host/settings/logging.ts'
import { UsageError } from '../util/errors.ts'
import { JSON_OPTION, print, printJson } from './command.ts'
import { SettingFlags } from './flags.ts'

/** The first word of the line, or the one that it asks for help with. */
export function subjectOf(args: readonly string[]): string {
  return args[args[0] === 'help' ? 1 : 0] ?? ''
}

/** Adds `REFERENCE COMMAND` for the tools that a set declares. */
export async function addOwnTools(program: Command, reference: string, set: FunctionSet): Promise<void> {
  const tools = typeof set.tools === 'function' ? (await set.tools()).default : set.tools
  if (!tools)
    throw new UsageError(`${set.name} has no commands of its own. To act on it, try: ebbtide dev ${reference}`)
  await addTools(program.command(reference).description(`the commands of the ${set.name} set`), tools, async () => set)
}

export async function addTools(group: Command, tools: Tools, loadSet: () => Promise<FunctionSet>): Promise<void> {
  for (const [name, tool] of Object.entries(tools)) {
    if (typeof tool?.run !== 'function') throw new TypeError(`the command ${name} must be made by tool()`)
    addTool(group.command(name), tool, tool.readsAs === undefined && !tool.uses ? undefined : await loadSet())
  }
}

function addTool(command: Command, tool: Tool, set: FunctionSet | undefined): void {
  const { summary, argument, flags = [], uses } = tool
  command.description(summary)
  if (argument) command.argument(...argument)
  for (const [flag, help] of [...flags, JSON_OPTION]) command.option(flag, help)
  const own = uses ? [uses.settings ?? []].flat() : set && settingsOf(set)
  const settings = set && new SettingFlags(command, set, { Cluster: [clusterSettings], Logs: [logSettings] }, own)
  command.action(async () => {
    const options = command.opts()
    const call = {
      options,
      argument: command.args[0],
      progress: (message: string) => void process.stderr.write(`${message}\n`),
    }
    const { text, json, hasFailed } = await (set && settings
      ? (await import('./tool-context.ts')).withToolContext(set, tool, settings, (c) => tool.run(call, c))
      : tool.run(call, undefined))
    if (options.json) printJson(json === undefined ? { text } : json)
    else print(text)
    if (hasFailed) process.exitCode = 1
  })
}
