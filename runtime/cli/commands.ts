import { Option } from 'commander'
import { logSettings } from '../host/settings/logging.ts'
import { callerSettings } from '../host/settings/receiving.ts'
import { CHOICES, type Choice, flagOfOption } from '../manifests/choices.ts'
import { ownPackage } from '../util/package-root.ts'
import { JSON_OPTION } from './command.ts'
import { loadSet, type Shipped } from './load-set.ts'
import { MANIFEST_SETTINGS } from './manifest-settings.ts'
import type { CommandSet } from './program.ts'
import { SERVICE_COMMANDS } from './service-commands.ts'
import { addOwnTools, addTools, subjectOf } from './set-tools.ts'
import { shutdownSignal } from './signals.ts'

function choiceOption([name, { argument, help, fallback }]: [string, Choice]): readonly [flags: string, help: string] {
  const isShown = typeof fallback === 'number' || (typeof fallback === 'string' && fallback !== '')
  return [`${flagOfOption(name)}${argument ? ` <${argument}>` : ''}`, isShown ? `${help} (default: ${fallback})` : help]
}

/** The whole `ebbtide` command. */
export const allCommands = (shipped: Shipped): CommandSet => ({
  version: ownPackage().version,
  loadSet: (reference) => loadSet(reference, shipped),
  setCommands: {
    dev: {
      summary: 'run the set on a throwaway local cluster, and reload it on save',
      settings: { Logs: [logSettings] },
      options: [['--events-bind-address <address>', 'where explain and invoke --url find it', '127.0.0.1:8082']],
      action: async (call) => (await import('./dev.ts')).dev(call, shipped),
    },
    build: {
      summary: 'make the bundle that the image runs',
      settings: {},
      ignoresSetSettings: true,
      options: [['--out <directory>', 'where to write it', 'bundle'], JSON_OPTION],
      action: async (call) => (await import('./build.ts')).build(call, shipped),
    },
    manifests: {
      summary:
        'print what installs the set in a cluster; the settings in its flags and config file are written into its Pods',
      settings: { Installation: [...MANIFEST_SETTINGS.shared, callerSettings], Bridge: MANIFEST_SETTINGS.bridge },
      selectsFunctions: true,
      // What it prints is installed, and a shell or a CI Pod has variables that were never meant for that.
      ignoresEnvironment: true,
      options: [
        ['--image <image>', 'the image of the set'],
        ['--chart <directory>', 'write a Helm chart there instead, with the other flags as its default values'],
        ['--chart-version <version>', "the chart's own version and appVersion; by default Ebbtide's"],
        ['--crds', 'print only the CustomResourceDefinitions'],
        ['--rights-for <account>', 'print only the RBAC with which an existing ServiceAccount can run the set'],
        ...Object.entries<Choice>(CHOICES).map(choiceOption),
        JSON_OPTION,
      ],
      action: async (call) => (await import('./manifests.ts')).manifests(call, shipped),
    },
    ...SERVICE_COMMANDS,
  },
  async addCommands(program, args) {
    // A set's commands are loaded only when the line names that set.
    const subject = subjectOf(args)
    for (const [name, load] of Object.entries(shipped.tools)) {
      const group = program.command(name).description(`the commands of the ${name} set`)
      if (name === subject) await addTools(group, (await load()).default, () => loadSet(name, shipped))
    }
    if (/\.[cm]?[jt]s$/.test(subject)) await addOwnTools(program, subject, await loadSet(subject, shipped))
    program
      .command('demo')
      .description('scale LLM servers on a throwaway local cluster')
      .addOption(
        new Option('--server <server>', 'what each Pod runs; llama.cpp is real, and installs about 1 GB on first use')
          .choices(['simulated', 'llama.cpp'])
          .default('simulated'),
      )
      .option('--keep', 'print the kubeconfig and the settings, and leave everything running afterwards until Ctrl-C')
      .option('--manual', 'only start the cluster and the servers: you write the ModelAutoscaler and set the load')
      .option('--json', 'print each change and the result as a line of JSON')
      .action(async (options) => {
        const signal = shutdownSignal()
        await (await shipped.demo()).runDemo({ ...options, signal })
      })
    program
      .command('init')
      .description('write a new operator, with tests, a sample object, and scripts for its image and chart')
      .argument('<directory>', 'new or empty; its name becomes the name of the set')
      .option(...JSON_OPTION)
      .action(async (directory, options) => (await import('./init.ts')).init(directory, options))
  },
})
