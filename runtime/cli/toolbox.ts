import { Option } from 'commander'
import { ownPackage } from '../support/package-root.ts'
import { logSettings } from '../wiring/log-level.ts'
import { callerSettings } from '../wiring/settings/receiving.ts'
import { JSON_OPTION } from './command.ts'
import { loadSet } from './load-set.ts'
import { MANIFEST_SETTINGS } from './manifest-settings.ts'
import type { Toolbox } from './program.ts'
import { SERVICE_COMMANDS } from './service-commands.ts'
import { loadDemo } from './shipped.ts'
import { shutdownSignal } from './signals.ts'
import { addTools } from './tools.ts'

/** The whole `ebbtide` command. */
export const TOOLBOX: Toolbox = {
  version: ownPackage().version,
  loadSet,
  setCommands: {
    dev: {
      summary: 'run the set on a throwaway local cluster, and reload it on save',
      settings: { Logs: [logSettings] },
      options: [['--events-bind-address <address>', 'where explain and invoke --url find it', '127.0.0.1:8082']],
      action: async (call) => (await import('./dev.ts')).dev(call),
    },
    build: {
      summary: 'make the bundle that the image runs',
      settings: {},
      ignoresSetSettings: true,
      options: [['--out <directory>', 'where to write it', 'bundle'], JSON_OPTION],
      action: async (call) => (await import('./build.ts')).build(call),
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
        ['--crds', 'print only the CustomResourceDefinitions'],
        ['--rights-for <account>', 'print only the rights with which an existing ServiceAccount can run the set'],
        ['--mode <mode>', 'knative (the default), or deployment, which needs no Knative'],
        ['--trigger <trigger>', 'what sends schedules their ticks: bridge (the default), pingsource or cronjob'],
        ['--service-monitor', 'add a ServiceMonitor for the Prometheus Operator'],
        JSON_OPTION,
      ],
      action: async (call) => (await import('./manifests.ts')).manifests(call),
    },
    ...SERVICE_COMMANDS,
  },
  async addCommands(program, args) {
    await addTools(program, args)
    program
      .command('demo')
      .description('scale LLM servers on a throwaway local cluster')
      .addOption(
        new Option('--server <server>', 'what each Pod runs; llama.cpp is real, and installs about 1 GB on first use')
          .choices(['simulated', 'llama.cpp'])
          .default('simulated'),
      )
      .option('--keep', 'print the kubeconfig and the settings, and leave everything running afterwards until Ctrl-C')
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
  },
}
