import type { ObjectRef } from '../kube/objects.ts'
import type { ExecResult, execInPod } from '../kube/pod-exec.ts'
import type { Duration } from '../util/duration.ts'

interface OutputOptions {
  /** Needed for a Pod that has several. */
  readonly container?: string | undefined
  /** How much of each output is kept. 1 MiB by default, and at most 64 MiB. */
  readonly limitBytes?: number
}

export interface ExecOptions extends OutputOptions {
  /** The place for a secret, since the API server's audit log has the arguments. Needs Kubernetes 1.30. */
  readonly stdin?: string | Uint8Array
}

export interface LogOptions extends OutputOptions {
  readonly tailLines?: number
  /** Only what was logged within this time. */
  readonly since?: Duration
  /** The log of the container before its last restart. */
  readonly previous?: boolean
  /** Starts each line with its time. */
  readonly timestamps?: boolean
}

export interface PodLog {
  readonly text: string
  /** It passed `limitBytes`, and only its start is here. */
  readonly truncated: boolean
}

export interface PodMethods {
  /**
   * Runs a program in a container, with no shell, and waits for it to exit. An exit code other than 0 is returned, not
   * thrown. Refused in a dry run.
   */
  exec(pod: string | ObjectRef, command: readonly string[], options?: ExecOptions): Promise<ExecResult>
  /** Reads a container's log as it stands. New lines trigger nothing. */
  logs(pod: string | ObjectRef, options?: LogOptions): Promise<PodLog>
}

export type PodUse = keyof PodMethods

/** What `pods` adds to a function's `c`. A helper can ask for just that: `PodContext<'exec'>`. */
export type PodContext<Use extends PodUse> = Pick<PodMethods, Use>

export interface PodAccess<Use extends PodUse = PodUse> {
  readonly use: Use
  /** Here and not in the server, so that only a set which declares `podExec` bundles the library. */
  readonly exec?: typeof execInPod
}

/**
 * In a function's `pods`, allows `c.exec`.
 *
 * @example
 * ```ts
 * const flush = schedule('1h', {
 *   pods: [podExec],
 *   async run(c) {
 *     const { exitCode, stderr } = await c.exec({ namespace: 'shop', name: 'redis-0' }, ['redis-cli', 'save'])
 *     if (exitCode !== 0) throw new Error(stderr)
 *   },
 * })
 * ```
 */
export const podExec: PodAccess<'exec'> = {
  use: 'exec',
  exec: async (cluster, request) => (await import('../kube/pod-exec.ts')).execInPod(cluster, request),
}

/** In a function's `pods`, allows `c.logs`. */
export const podLogs: PodAccess<'logs'> = { use: 'logs' }
