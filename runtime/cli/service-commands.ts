import { clusterSettings } from '../host/settings/cluster.ts'
import { electionSettings } from '../host/settings/election.ts'
import { listenerSettings } from '../host/settings/listeners.ts'
import { logSettings } from '../host/settings/logging.ts'
import { queueSettings } from '../host/settings/queue.ts'
import { callerSettings, serveSettings } from '../host/settings/receiving.ts'
import {
  bridgeAddressSettings,
  eventSinkSettings,
  sinkSettings,
  sourceSettings,
  tokenSettings,
} from '../host/settings/sending.ts'
import { DEPLOYED_OPTION, LOCAL_BRIDGE, leaderLeaseSettings } from './bridge-flags.ts'
import { JSON_OPTION, type SetCommand } from './command.ts'

const CLUSTER = { Cluster: [clusterSettings], Logs: [logSettings] }
const EMITTING = { 'Emitted events': [eventSinkSettings] }
const BRIDGE = {
  Queue: [queueSettings],
  'Leader election': [electionSettings],
  Listeners: [listenerSettings, callerSettings],
}

/** The commands that run a set, which its bundle has too. */
export const SERVICE_COMMANDS: Readonly<Record<string, SetCommand>> = {
  run: {
    summary: 'run the bridge and the functions in one process',
    settings: { ...CLUSTER, ...BRIDGE, ...EMITTING },
    action: async (call) => (await import('./services.ts')).run(call),
  },
  serve: {
    summary: 'serve the functions on $PORT, at POST /FUNCTION',
    settings: {
      ...CLUSTER,
      Listener: [serveSettings, callerSettings],
      ...EMITTING,
      Bridge: [bridgeAddressSettings, tokenSettings],
    },
    action: async (call) => (await import('./services.ts')).serve(call),
  },
  bridge: {
    summary: 'watch the cluster and send events to the functions at --sink',
    settings: { Functions: [sinkSettings, tokenSettings], ...CLUSTER, ...BRIDGE },
    action: async (call) => (await import('./services.ts')).bridge(call),
  },
  sources: {
    summary: "run the set's outside sources, which send keys to the bridge at --sink",
    settings: { Bridge: [sourceSettings, tokenSettings], ...CLUSTER },
    action: async (call) => (await import('./services.ts')).sources(call),
  },
  invoke: {
    summary: 'run one function once, in this process or by an event to a bridge',
    takesFunction: true,
    takesKey: true,
    settings: { ...CLUSTER, ...EMITTING, 'With --url': [tokenSettings], 'With --deployed': [leaderLeaseSettings] },
    options: [
      ['--dry-run', 'print what the run would change, and change nothing'],
      ['--now <time>', 'fix the clock, as in 2030-01-31T09:00:00Z'],
      [
        '--save-test <file>',
        'write what the run read and wrote as a test that needs no cluster, with Secret values hidden',
      ],
      ['--url <url>', 'send the event to a bridge or to served functions instead'],
      DEPLOYED_OPTION,
      ['--wait', 'wait for the run that covers the event, and exit with 1 if it fails'],
      ['--wait-timeout <duration>', 'how long to wait before exiting with 1; by default 30m'],
      ['--tick', "send a schedule's tick, which is skipped while it is running, suspended or idle"],
      ['--tick-id <id>', 'makes it a repeat of the tick that had this id, which is not run again'],
      JSON_OPTION,
    ],
    action: async (call) => (await import('./invoke.ts')).invoke(call),
  },
  explain: {
    summary: 'ask the bridge why a key last ran, what it read and wrote, and when it runs next',
    takesFunction: true,
    takesKey: true,
    settings: { Bridge: [tokenSettings], 'With --deployed': [clusterSettings, leaderLeaseSettings] },
    options: [['--url <url>', "the bridge's events address", LOCAL_BRIDGE], DEPLOYED_OPTION, JSON_OPTION],
    action: async (call) => (await import('./explain.ts')).explain(call),
  },
  undeploy: {
    summary: "delete the set's webhook configurations and workloads, in order, and wait until its Pods have ended",
    settings: { Cluster: [clusterSettings] },
    action: async (call) => (await import('./undeploy.ts')).undeploy(call),
  },
  suspend: {
    summary: "skip a schedule's ticks from now on, and drop its run that has not started",
    takesFunction: true,
    settings: { Cluster: [clusterSettings] },
    options: [JSON_OPTION],
    action: async (call) => (await import('./suspend.ts')).setSuspended(call, true),
  },
  resume: {
    summary: 'let a suspended schedule run again, from its next tick',
    takesFunction: true,
    settings: { Cluster: [clusterSettings] },
    options: [JSON_OPTION],
    action: async (call) => (await import('./suspend.ts')).setSuspended(call, false),
  },
}
