import { byteOrder, controllerOf, groupBy, UsageError } from 'ebbtide'
import { readPools } from '../../cluster/pools.ts'
import { driversByAddress, SCALER_KINDS, type Scaler } from '../../cluster/scalers.ts'
import { readServers } from '../../cluster/servers.ts'
import { BUILT_IN_KINDS, runningIn, targetOf, type Workload } from '../../cluster/workloads.ts'
import { SOURCES } from '../../declarations/index.ts'
import type { ModelServer } from '../../metrics/servers/server.ts'
import type { ServedVariant } from '../../model/server.ts'
import { addressOf, type Declaration, declarationOf, targetAddress, variantOf } from '../../model/variant.ts'
import type { Surveyor } from './context.ts'

/** A workload that may serve a model, and all that scales it today. */
export interface Found {
  readonly namespace: string
  readonly kind: string
  readonly name: string
  /** Absent for a kind that only a declaration names. */
  readonly running?: { readonly workload: Workload; readonly variant: ServedVariant } | undefined
  /** Its VariantAutoscaling, or its annotated HPA or ScaledObject. */
  readonly declaration: Declaration | undefined
  readonly drivers: readonly Scaler[]
  /** The ModelAutoscaler that has it already. */
  readonly model: string | undefined
}

const KIND_WORDS: Readonly<Record<string, string>> = {
  ...{ deploy: 'Deployment', sts: 'StatefulSet', lws: 'LeaderWorkerSet' },
  ...{ va: 'VariantAutoscaling', hpa: 'HorizontalPodAutoscaler', so: 'ScaledObject' },
}

export interface Wanted {
  readonly namespace?: string | undefined
  readonly kind?: string | undefined
  readonly name?: string | undefined
}

function kindNamed(word = ''): string | undefined {
  const spelt = word.toLowerCase()
  return Object.entries(KIND_WORDS).find(([short, kind]) =>
    [short, kind.toLowerCase(), `${kind.toLowerCase()}s`].includes(spelt),
  )?.[1]
}

/** `[NAMESPACE/][KIND/]NAME`, or `NAMESPACE/` for all in one namespace. */
export function wantedBy(argument: string | undefined): Wanted {
  if (argument === undefined) return {}
  const [name, before, first, ...extra] = argument.split('/').reverse()
  const kind = kindNamed(before)
  const namespace = kind ? first : before
  if (
    extra.length > 0 ||
    (first !== undefined && !kind) ||
    !/^[a-z0-9-]+$/.test(namespace ?? 'any') ||
    !(name || namespace)
  )
    throw new UsageError(
      `expected [NAMESPACE/][KIND/]NAME, such as llm/chat or llm/statefulset/chat, and got "${argument}"`,
    )
  return { namespace, kind, name: name || undefined }
}

const addressIn = ({ namespace, ref }: Declaration): string => addressOf(namespace, ref.kind || 'Deployment', ref.name)
const UNDECIDED = { decided: undefined, isMeasured: false, isShortOfGpus: false }

function asVariant(workload: Workload): ReturnType<typeof variantOf> {
  const ref = { kind: workload.kind, name: workload.metadata.name }
  const declaration = declarationOf(workload, { modelID: '', cost: undefined, min: 0, max: 0, ref })
  const variant = variantOf(declaration, targetOf(declaration, workload.kind, runningIn(workload)), UNDECIDED)
  return { ...variant, id: targetAddress(variant) }
}

export async function survey(
  c: Surveyor,
  namespace: string | undefined,
  servers: readonly ModelServer[],
): Promise<Found[]> {
  const [workloads, scalers] = await Promise.all([
    Promise.all(BUILT_IN_KINDS.map((kind) => c.list(kind, { namespace }))).then((lists): Workload[] => lists.flat()),
    Promise.all(SCALER_KINDS.map((kind) => c.list(kind, { namespace }))).then((lists): Scaler[] => lists.flat()),
  ])
  let taken: Declaration[] = []
  for (const source of SOURCES) {
    const objects = await source.list(c, Promise.resolve(scalers), namespace)
    taken = taken.concat(source.declare(objects, { taken, scalers, now: 0 }))
  }
  const declared = groupBy(taken, addressIn)
  // A LeaderWorkerSet runs its groups through StatefulSets of its own.
  const own = workloads.filter(
    ({ metadata }) => !['LeaderWorkerSet', 'Pod'].includes(controllerOf(metadata)?.kind ?? ''),
  )
  const variants = await readServers(c, own.map(asVariant), servers)
  const running = new Map(
    own.flatMap((workload, index) =>
      variants[index] ? [[variants[index].id, { workload, variant: variants[index] }] as const] : [],
    ),
  )
  const driversOf = driversByAddress(scalers)
  const elsewhere = [...declared].filter(
    ([, [first]]) => !BUILT_IN_KINDS.some(({ kind }) => kind === (first?.ref.kind || 'Deployment')),
  )
  return [...running.keys(), ...elsewhere.map(([address]) => address)].sort(byteOrder).map((address) => {
    const [home = '', kind = '', name = ''] = address.split('/')
    const all = declared.get(address) ?? []
    const [declaration, model] = [all.find((each) => !each.model), all.find((each) => each.model)?.model?.name]
    return {
      namespace: home,
      kind,
      name,
      running: running.get(address),
      declaration,
      drivers: driversOf(address),
      model,
    }
  })
}

function isNamed(found: Found, { kind, name }: Wanted): boolean {
  const scalers = [...found.drivers, ...(found.declaration ? [found.declaration.object] : [])]
  const names = [found, ...scalers.map((each) => ({ kind: each.kind, name: each.metadata.name }))]
  return names.some((each) => each.name === (name ?? each.name) && each.kind === (kind ?? each.kind))
}

const isModelServer = ({ declaration, model, running }: Found): boolean =>
  Boolean(declaration ?? model) || running?.variant.server.toldBy !== 'default'

/** The workloads that were asked for, each with the others that share its model's requests. */
export async function modelsAmong(c: Surveyor, all: readonly Found[], wanted: Wanted): Promise<Found[][]> {
  const named = all.filter((found) => (wanted.name ? true : isModelServer(found)) && isNamed(found, wanted))
  if (wanted.name && named.length > 1) {
    const choices = named.map(({ namespace, kind, name }) => `${namespace}/${kind.toLowerCase()}/${name}`)
    throw new UsageError(`${wanted.name} may be ${choices.join(' or ')}: give one of those`)
  }
  const candidates = all.filter((found) => isModelServer(found) || named.includes(found))
  const pools = await readPools(
    c,
    candidates.flatMap(({ running }) => running?.variant ?? []),
  )
  const modelOf = ({ namespace, kind, name, declaration, running }: Found): string => {
    if (declaration) return JSON.stringify([namespace, declaration.modelID])
    const { id = '', server, target } = running?.variant ?? {}
    const clues = [pools.get(id)?.name, server?.servedNames[0], target?.template.metadata?.labels?.['llm-d.ai/model']]
    return JSON.stringify(clues[0] ? [namespace, ...clues] : { namespace, kind, name })
  }
  return [...groupBy(candidates, modelOf).values()].filter((model) => model.some((found) => named.includes(found)))
}
