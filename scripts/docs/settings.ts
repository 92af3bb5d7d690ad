import { type FunctionSet, settingsOf } from '../../runtime/api/function-set.ts'
import { flagOf, type Setting, type Settings } from '../../runtime/api/settings.ts'
import type { CommandSet } from '../../runtime/cli/program.ts'
import { groupBy } from '../../runtime/util/collections.ts'
import { code, codeList, page, prose, table } from './markdown.ts'

/** One command's offer of one setting, under a heading of its help. */
interface Offer {
  readonly command: string
  readonly heading: string
  readonly setting: Setting
}

const HEADINGS = ['Flag', 'Variable', 'Default', 'Meaning']
const PRECEDENCE = '[Running a set](../runtime.md#settings) says how flags, variables and `--config-file` combine.'

const fieldsOf = (groups: readonly Settings[]): Setting[] => groups.flatMap(({ fields }) => Object.values(fields))

function flagCell(setting: Setting): string {
  const flag = flagOf(setting)
  return flag ? code(`--${flag}`) : 'None: it is secret'
}

function row(setting: Setting): string[] {
  const isRequired = setting.default === undefined && !setting.schema.safeParse(undefined).success
  const fallback = setting.default ? code(setting.default) : ''
  return [flagCell(setting), code(setting.name), isRequired ? 'Required' : fallback, prose(setting.help ?? '')]
}

/** The commands with the most settings come first, so that a shared setting is listed under their headings. */
function offersOf({ setCommands }: CommandSet): Offer[] {
  return Object.entries(setCommands)
    .map(([command, { settings }]) =>
      Object.entries(settings).flatMap(([heading, groups]) =>
        fieldsOf(groups).map((setting) => ({ command, heading, setting })),
      ),
    )
    .sort((a, b) => b.length - a.length)
    .flat()
}

export function runtimeSettingsPage(commands: CommandSet): string {
  const listed = [...groupBy(offersOf(commands), ({ setting }) => row(setting).join()).values()].flatMap((offers) => {
    const takers = codeList([...new Set(offers.map(({ command }) => command))].sort())
    return offers.slice(0, 1).map((first) => ({ ...first, takers }))
  })
  return page("The runtime's settings", [
    `These hold for every set, though a set can give one another default.\n${PRECEDENCE}`,
    ...[...groupBy(listed, ({ heading }) => heading)].flatMap(([heading, under]) => [
      `## ${heading}`,
      ...[...groupBy(under, ({ takers }) => takers)].flatMap(([takers, all]) => [
        `For ${takers}:`,
        table(
          HEADINGS,
          all.map(({ setting }) => row(setting)),
        ),
      ]),
    ]),
  ])
}

export function setSettingsPage(set: FunctionSet, commands: CommandSet): string {
  const runtime = offersOf(commands).map(({ setting }) => setting)
  // A set declares a setting of the runtime's again in order to read it, and then gives it no help.
  const own = fieldsOf(settingsOf(set)).filter(({ name, help }) => help || !runtime.some((each) => each.name === name))
  const flagFor = (name: string): string => {
    const setting = [...runtime, ...own].find((each) => each.name === name)
    if (!setting) throw new Error(`${set.name} has a default or an alias for ${name}, which is no setting`)
    return flagCell(setting)
  }
  const defaults = Object.entries(set.defaults ?? {}).map(([name, text]) => [flagFor(name), code(name), code(text)])
  const aliases = Object.entries(set.aliases ?? {}).map(([alias, { of }]) => [code(`--${alias}`), flagFor(of)])
  return page(`Settings of the ${code(set.name)} set`, [
    `It takes these and [the runtime's](runtime.md).\n${PRECEDENCE}`,
    table(HEADINGS, [...new Map(own.map((setting) => [setting.name, row(setting)])).values()]),
    ...titled("Its defaults for the runtime's settings", table(['Flag', 'Variable', 'Default'], defaults)),
    ...titled('Flags of the program that it replaces', table(['Flag', 'Stands for'], aliases)),
  ])
}

const titled = (heading: string, block: string): string[] => (block ? [`## ${heading}`, block] : [])
