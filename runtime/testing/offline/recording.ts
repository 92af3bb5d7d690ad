import type { FunctionSet, Member } from '../../api/function-set.ts'
import type { InputOf, Kind, StatusOf } from '../../api/kind.ts'
import { kindsFor, USES } from '../../api/kinds-used.ts'
import { SettingValues } from '../../api/setting-values.ts'
import type { State } from '../../api/state.ts'
import { selectFunctions } from '../../host/selection.ts'
import { clusterSettings } from '../../host/settings/cluster.ts'
import { PodTemplate, SelfSubjectReview } from '../../kinds.ts'
import { KubeClient } from '../../kube/client.ts'
import { EVENT, type EventFields } from '../../kube/events.ts'
import { isOfKind, type KindRef } from '../../kube/kind-ref.ts'
import { LEASE } from '../../kube/lease.ts'
import { decodeEvent } from '../../protocol/cloud-event.ts'
import { installationName } from '../../protocol/names.ts'
import { statePlace } from '../../server/run/context.ts'
import type { Host } from '../../server/run/host.ts'
import { parseLeniently } from '../../server/run/parse-object.ts'
import { type RecordedWrite, targetOf, writeOf } from '../../server/run/requests.ts'
import { CONFIG_MAP, loadDocument, type StateDocument } from '../../state/document.ts'
import { systemClock } from '../../util/clock.ts'
import { createLogger } from '../../util/logger.ts'
import type { DeepPartial, GivenObject } from './given.ts'
import { GivenObjects } from './given-objects.ts'

export interface Surroundings {
  /** All that the function can read. */
  readonly objects?: readonly GivenObject[]
  /** By variable name. */
  readonly settings?: Readonly<Record<string, string>>
  /** What `c.now()` gives. `2030-01-01T00:00:00Z` by default. */
  readonly now?: Date | string
  /** State documents, each with its entries, and with its key if it is keyed. */
  readonly state?: readonly (readonly [state: State, entries: Readonly<Record<string, unknown>>, key?: string])[]
}

/** What a function did. */
export interface Recorded {
  /** In order. They include the runtime's finalizer, `Ready` and pruning, and leave out Events and state. */
  readonly writes: readonly RecordedWrite[]
  writesTo<K extends Kind>(kind: K): RecordedWrite<DeepPartial<InputOf<K> & { status: StatusOf<K> }>>[]
  /** An object's status after the run. The name may be left out if there is only one of that kind. */
  statusOf<K extends Kind>(kind: K, name?: string): StatusOf<K> | undefined
  stateOf<Entry>(state: State<Entry>, key?: string): Promise<Record<string, Entry>>
  /** Kubernetes Events, each with the name of the object that it is about. */
  readonly events: readonly (Pick<EventFields, 'type' | 'reason' | 'message'> & { readonly about: string })[]
  /** The CloudEvents of `c.emit`. */
  readonly emitted: readonly { readonly type: string; readonly subject?: string | undefined; readonly data: unknown }[]
  readonly logs: readonly Readonly<Record<string, unknown>>[]
}

export interface Recording {
  readonly host: Host
  readonly declaration: Member
  finish(): Recorded
}

type StoredEvent = Pick<EventFields, 'type' | 'reason' | 'message'> & { involvedObject: { name: string } }

/** The runtime's own objects, which any run may ask for. */
const RUNTIME_KINDS: readonly KindRef[] = [CONFIG_MAP, EVENT, LEASE, PodTemplate, SelfSubjectReview]

/** A host for one function that has no cluster. */
export async function startRecording(whole: FunctionSet, name: string, given: Surroundings): Promise<Recording> {
  const settings = new SettingValues({ env: given.settings, defaults: whole.defaults })
  const set = selectFunctions(whole, settings)
  const declaration = set.functions.get(name) ?? set.handlers.get(name)
  if (!declaration) {
    const names = [...set.functions.keys(), ...set.handlers.keys()].join(', ')
    throw new TypeError(`${set.name} has no function "${name}" with these settings: choose one of ${names}`)
  }
  const now = new Date(given.now ?? '2030-01-01T00:00:00Z').getTime()
  if (Number.isNaN(now)) throw new TypeError(`"${given.now}" is not a time`)
  settings.of(declaration.settings)
  const { namespace = `${set.name}-system`, watchNamespace, instance } = settings.of(clusterSettings)
  const kinds = USES.flatMap((use) => kindsFor(declaration, use))
  const objects = new GivenObjects([...kinds, ...RUNTIME_KINDS], given.objects ?? [], `${set.name}/${name}`)
  const writes: { readonly apiVersion: string; readonly write: RecordedWrite }[] = []
  const [emitted, logs] = [[] as Recorded['emitted'][number][], [] as Record<string, unknown>[]]
  const host: Host = {
    ...{ set, settings, namespace, watchNamespace, installation: installationName(set.name, instance) },
    sendsEveryApply: true,
    clock: systemClock,
    now: () => now,
    log: createLogger('debug', { write: (line) => void logs.push(JSON.parse(line)) }),
    // Not a getter that throws at once, since a dry run copies the host.
    cluster: new Proxy({} as Host['cluster'], {
      get() {
        throw new Error('c.exec needs a cluster: use startSandbox')
      },
    }),
    async send(request) {
      const response = await objects.send(request)
      const write = response.status < 300 ? writeOf(request, kinds, host) : undefined
      if (write) writes.push({ apiVersion: targetOf(request).apiVersion, write })
      return response
    },
    sink: {
      overrides: {},
      async post(message) {
        const event = decodeEvent(message)
        emitted.push({ type: event.type, subject: event.subject, data: event.json() })
        return { status: 202, headers: {}, body: '' }
      },
    },
  }
  const open = <Entry>(state: State<Entry>, key: string | undefined): Promise<StateDocument<Entry>> =>
    loadDocument(new KubeClient(objects.send, 'test'), statePlace(host, state, key), state, {
      isTransient: state.keyed,
    })
  for (const [state, entries, key] of given.state ?? []) {
    const document = await open(state, key)
    for (const [entry, value] of Object.entries(entries)) document.set(entry, value)
    await document.save()
  }
  const finish = (): Recorded => ({
    writes: writes.map(({ write }) => write),
    writesTo: (kind) =>
      writes.flatMap(({ apiVersion, write }) =>
        isOfKind({ apiVersion, kind: write.kind }, kind) ? (write as never) : [],
      ),
    statusOf(kind, wanted) {
      const found = objects.all(kind).filter(({ metadata }) => (wanted ?? metadata.name) === metadata.name)
      if (found.length > 1) throw new TypeError(`there are ${found.length} of the kind ${kind.kind}: give a name`)
      return found[0] && (parseLeniently(kind, found[0]).status as never)
    },
    stateOf: async (state, key) => Object.fromEntries(await open(state, key)),
    events: (objects.all(EVENT) as unknown as StoredEvent[]).map(({ type, reason, message, involvedObject }) => ({
      ...{ type, reason, message },
      about: involvedObject.name,
    })),
    emitted,
    logs,
  })
  return { host, declaration, finish }
}
