import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import * as shipped from '../../functions/index.ts'
import { allCommands } from '../../runtime/cli/commands.ts'
import { programFor } from '../../runtime/cli/program.ts'
import { groupBy } from '../../runtime/util/collections.ts'
import { expectAsReleased, SETS, section } from './snapshot.ts'

const ALL_COMMANDS = allCommands(shipped)

/** The command that the line's words name, as the real parser is given it. */
async function commandFor(args, ...path) {
  const { program } = await programFor(args, ALL_COMMANDS)
  return path.reduce((parent, name) => parent.commands.find((each) => each.name() === name), program)
}

const usageOf = (command) =>
  [command.name(), ...command.registeredArguments.map((each) => `<${each.name()}>${each.required ? '' : '?'}`)].join(
    ' ',
  )

/** Each flag with its default and variable, and the secret settings. The wording of the help is no promise. */
function optionsOf(command) {
  const factsIn = (help) => /(\(default: .*\) )?\[[A-Z][A-Z0-9_]*\]$|^stands for .*/.exec(help)?.[0]
  let help = ''
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp()
  return [
    ...command.options.map(({ flags, description, defaultValue }) =>
      [flags, defaultValue && `(default: ${defaultValue})`, factsIn(description)].filter(Boolean).join(' '),
    ),
    ...[...help.matchAll(/^Without a flag.*/gm)].map(([line]) => `no flag ${factsIn(line)}`),
  ].sort()
}

/** Each option once, under the commands that take it. */
function byCommands(options) {
  const pairs = Object.entries(options).flatMap(([command, lines]) => lines.map((line) => ({ command, line })))
  const takers = [...groupBy(pairs, ({ line }) => line)].map(([line, all]) => ({
    line,
    heading: all.map(({ command }) => command).join(', '),
  }))
  return [...groupBy(takers, ({ heading }) => heading)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([heading, all]) => section(heading, all.map(({ line }) => line).sort()))
}

/** By command, for a set, or for none. */
async function setOptions(setName) {
  const options = {}
  for (const [name, { takesFunction }] of Object.entries(ALL_COMMANDS.setCommands)) {
    const argument = setName ? `${setName}${takesFunction ? '/function' : ''}` : '--help'
    options[name] = optionsOf(await commandFor([name, argument], name))
  }
  return options
}

test('the commands, and the flags that they take for any set, are as released', async () => {
  const program = await commandFor([])
  const others = program.commands.filter((each) => !(each.name() in ALL_COMMANDS.setCommands))
  await expectAsReleased('flags', [
    ...section('Commands', program.commands.map(usageOf).sort()),
    ...byCommands({
      ...Object.fromEntries([program, ...others].map((each) => [each.name(), optionsOf(each)])),
      ...(await setOptions()),
    }),
  ])
})

test.each(SETS)('the flags that $name adds or gives another default are as released', async ({ name }) => {
  const [common, all] = [await setOptions(), await setOptions(name)]
  const flagOf = (line) => line.split(' ')[0]
  const differences = Object.entries(all).map(([command, lines]) => [
    command,
    [
      ...lines.filter((line) => !common[command].includes(line)),
      ...common[command].filter((line) => !lines.map(flagOf).includes(flagOf(line))).map((line) => `lacks ${line}`),
    ],
  ])
  const tools = name in shipped.tools ? (await commandFor([name], name)).commands : []
  await expectAsReleased(`flags.${name}`, [
    ...byCommands(Object.fromEntries(differences)),
    ...byCommands(Object.fromEntries(tools.map((tool) => [`${name} ${usageOf(tool)}`, optionsOf(tool)]))),
  ])
})

test("a set's default replaces the one that a flag's help describes", async () => {
  const helpOf = async (set) =>
    (await commandFor(['run', set], 'run')).options.find(({ long }) => long === '--log-level').description
  expect(await helpOf('nutanix')).toMatch(/silent; by default info \[/)
  expect(await helpOf('tortoise')).toMatch(/silent \(default: debug\) \[/)
})

test("a set's help lists its own flags first, and other programs' only where its users know them", async () => {
  const helpOf = async (set) => (await commandFor(['run', set], 'run')).helpInformation()
  const headingsIn = (help) => help.match(/^\S.*(?=:$)/gm)
  const [autoscaler, nutanix, modelmesh] = await Promise.all(['autoscaler', 'nutanix', 'modelmesh'].map(helpOf))
  expect(headingsIn(autoscaler).slice(0, 3)).toEqual(['Options', 'The autoscaler set', 'Cluster'])
  expect(headingsIn(nutanix).slice(-2)).toEqual(["Logs, by klog's and zap's flags", "Metrics, by Cluster API's flags"])
  expect(autoscaler).not.toMatch(/--diagnostics-address|--webhook-/)
  expect(modelmesh).not.toMatch(/--zap-|--v /)
  expect(modelmesh).toContain('--webhook-cert-path')
})

test('the variables that are read by name, outside the settings, are as released', () => {
  const found = ['runtime', 'functions'].flatMap((directory) =>
    readdirSync(directory, { recursive: true })
      .filter((file) => /(?<!\.test)\.ts$/.test(file))
      .flatMap((file) => readFileSync(`${directory}/${file}`, 'utf8').match(/(?<=\benv\.)[A-Z][A-Z0-9_]*/g) ?? []),
  )
  return expectAsReleased('variables', [...new Set(found)].sort())
})
