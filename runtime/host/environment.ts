import type { FunctionSet } from '../api/function-set.ts'
import type { SettingValues } from '../api/setting-values.ts'
import { KubeClient } from '../kube/client.ts'
import { findCluster } from '../kube/cluster.ts'
import { connect } from '../kube/transport.ts'
import { warningLogger } from '../kube/warnings.ts'
import { installationName } from '../protocol/names.ts'
import type { Host } from '../server/run/host.ts'
import { type Clock, systemClock } from '../util/clock.ts'
import { createLogger, type Logger } from '../util/logger.ts'
import { clusterSettings } from './settings/cluster.ts'
import { logLevelOf, logSettings } from './settings/logging.ts'

export interface Surroundings {
  readonly env: Readonly<Record<string, string | undefined>>
  /** The time that functions and schedules go by. The system's by default. */
  readonly calendar?: Clock | undefined
  readonly log?: Logger | undefined
}

/** A set with its settings and its connection to a cluster: the one place where the real clock and network come in. */
export interface Environment extends Host {
  readonly calendar: Clock
  readonly kube: KubeClient
  readonly env: Surroundings['env']
  /** Aborts on `close`. */
  readonly signal: AbortSignal
  close(): Promise<void>
}

export async function openEnvironment(
  set: FunctionSet,
  settings: SettingValues,
  surroundings: Surroundings,
): Promise<Environment> {
  const { kubeconfig, namespace, watchNamespace, instance, requestTimeoutMs } = settings.of(clusterSettings)
  const {
    env,
    calendar = systemClock,
    log = createLogger(logLevelOf(settings.of(logSettings))).child({ set: set.name }),
  } = surroundings
  const clock = systemClock
  const cluster = await findCluster({ kubeconfig, env, clock })
  const connection = connect(cluster, {
    clock,
    timeoutMs: requestTimeoutMs,
    userAgent: `ebbtide/${set.name}`,
    onWarning: warningLogger(log),
  })
  const lifetime = new AbortController()
  return {
    set,
    settings,
    env,
    clock,
    calendar,
    log,
    now: () => calendar.now(),
    send: connection.send,
    cluster,
    kube: new KubeClient(connection.send, `${set.name}/bridge`),
    namespace: namespace ?? cluster.namespace,
    installation: installationName(set.name, instance),
    watchNamespace,
    build: env.EBBTIDE_BUILD,
    signal: lifetime.signal,
    close() {
      lifetime.abort()
      return connection.close()
    },
  }
}
