import type { Command } from 'commander'
import { settingsOf } from '../api/function-set.ts'
import type { Tool } from '../api/tool.ts'
import { clusterSettings } from '../host/settings/cluster.ts'
import { logSettings } from '../host/settings/logging.ts'
import { JSON_OPTION, print, printJson } from './command.ts'
import { SettingFlags } from './flags.ts'
import { loadSet, type Shipped } from './load-set.ts'

/** Adds `ebbtide SET COMMAND`. A set's commands are loaded only when the line names that set. */
export async function addTools(program: Command, args: readonly string[], shipped: Shipped): Promise<void> {
  for (const [setName, load] of Object.entries(shipped.tools)) {
    const group = program.command(setName).description(`the commands of the ${setName} set`)
    if (!args.slice(0, 2).includes(setName) || ![setName, 'help'].includes(args[0] ?? '')) continue
    for (const [name, tool] of Object.entries((await load()).default))
      await addTool(group.command(name), setName, tool, shipped)
  }
}

async function addTool(command: Command, setName: string, tool: Tool, shipped: Shipped): Promise<void> {
  const { summary, argument, flags = [], readsAs, uses } = tool
  command.description(summary)
  if (argument) command.argument(...argument)
  for (const [flag, help] of [...flags, JSON_OPTION]) command.option(flag, help)
  const set = readsAs === undefined && !uses ? undefined : await loadSet(setName, shipped)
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
      ? (await import('./read-only.ts')).readFor(set, tool, settings, (c) => tool.run(call, c))
      : tool.run(call, undefined))
    if (options.json) printJson(json)
    else print(text)
    if (hasFailed) process.exitCode = 1
  })
}
