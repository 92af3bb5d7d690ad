import type { FunctionSet } from '../../api/function-set.ts'
import type { SettingValues } from '../../api/setting-values.ts'
import type { Cluster } from '../../kube/credentials.ts'
import type { Transport } from '../../kube/transport.ts'
import type { Deliver } from '../../protocol/message.ts'
import type { Clock } from '../../util/clock.ts'
import type { Logger } from '../../util/logger.ts'
import type { EventSink } from '../events/sink.ts'

/** All that the functions of one process share. Nothing in it changes from run to run. */
export interface Host {
  readonly set: FunctionSet
  readonly settings: SettingValues
  readonly send: Transport
  /** For the WebSockets that `send` cannot carry. */
  readonly cluster: Cluster
  /** Times deadlines and Leases. */
  readonly clock: Clock
  /** The time that functions see, which `invoke --now` and tests can fix. */
  readonly now: () => number
  readonly log: Logger
  /** Where state documents and Leases are kept. */
  readonly namespace: string
  /** The prefix of their names. */
  readonly installation: string
  readonly watchNamespace: string | undefined
  /** The digest of the bundle that this process runs from, if it does. */
  readonly build?: string | undefined
  readonly dryRun?: boolean
  /** For a run whose writes are recorded as a test, which should show every child. */
  readonly sendsEveryApply?: boolean
  /** Without one, emitted events are checked and then dropped. */
  readonly sink?: EventSink | undefined
  /** For the keys of a request that did not come from the bridge. */
  readonly bridge?: Deliver | undefined
}
