import { byteOrder, groupBy } from 'ebbtide'
import type { ModelReading, Reading } from '../model/sample.ts'
import type { ServedVariant } from '../model/server.ts'
import { sum } from '../model/sum.ts'
import { modelKey, targetAddress } from '../model/variant.ts'
import { modelsAmong } from './picker.ts'
import type { Activity, Answers, Queued } from './readings.ts'

/** The API server cuts a generated name's prefix to this length. */
const LONGEST_PREFIX = 58

interface Surroundings {
  readonly variants: readonly ServedVariant[]
  /** The workload of each Pod that exists, by `namespace/pod`. */
  readonly workloads: ReadonlyMap<string, string>
  /** The name of each variant's InferencePool, by variant id. */
  readonly pools: ReadonlyMap<string, { readonly name: string }>
}

/** They are stored in a status. */
const [MOST_NAMES, LONGEST_NAME] = [8, 512]

/** For a model that is declared with no name, the names that its Pods serve now. With no such Pod, the last ones stay. */
export function withServedNames(
  variants: readonly ServedVariant[],
  pods: readonly Reading[],
  workloads: ReadonlyMap<string, string>,
): readonly ServedVariant[] {
  const nameless = variants.filter(({ model }) => model)
  if (nameless.length === 0) return variants
  const named = pods.filter(({ modelID }) => modelID && modelID.length <= LONGEST_NAME)
  const byWorkload = groupBy(named, ({ namespace, pod }) => workloads.get(`${namespace}/${pod}`))
  const seen = new Map(
    [...groupBy(nameless, modelKey)].map(([key, own]) => {
      const names = own.flatMap((each) => byWorkload.get(targetAddress(each)) ?? []).map(({ modelID }) => modelID)
      return [key, [...new Set(names)].sort(byteOrder).slice(0, MOST_NAMES)]
    }),
  )
  return variants.map((variant) => {
    const servedAs = seen.get(modelKey(variant))
    return servedAs?.length ? { ...variant, servedAs } : variant
  })
}

/** Gives each model the queues and the proofs of idleness that are its own, by `namespace/modelID`. */
export function readingsByModel({ queued, activity }: Answers, surroundings: Surroundings): Map<string, ModelReading> {
  const models = new Map<string, ModelReading>()
  const update = (key: string, change: ModelReading): void => void models.set(key, { ...models.get(key), ...change })
  for (const {
    key,
    queue: { signal, value },
  } of ownersOfQueues(queued, surroundings))
    update(key, { [signal]: (models.get(key)?.[signal] ?? 0) + value })
  if (activity.length === 0) return models

  const activityOf = activityFinder(activity, surroundings)
  for (const [key, variants] of groupBy(surroundings.variants, modelKey)) {
    const own = [...new Set(variants.flatMap(activityOf))]
    const serving = variants.filter(({ target }) => target.pending < target.current)
    const recent: Record<string, number> = {}
    for (const [retention, series] of groupBy(own, (each) => each.retention)) {
      // One server's missing series must not count as idleness just because another server's counters are unchanged.
      const has = (isWatched: boolean): boolean =>
        serving.every((variant) =>
          activityOf(variant).some((each) => each.retention === retention && !!each.isWatched === isWatched),
        )
      if (!has(false) || (retention !== undefined && !has(true))) continue
      const total = sum(series, ({ value, isWatched }) => (isWatched ? 0 : value))
      if (retention === undefined) update(key, { inFlight: total })
      else recent[retention] = total
    }
    update(key, { recent })
  }
  return models
}

/** Whether requests wait under a model name that can only be matched to a variant through its InferencePool. */
export function needsPools(queued: readonly Queued[], variants: readonly ServedVariant[]): boolean {
  const waiting = queued.filter(({ pool, value }) => pool && value !== 0)
  const models = new Set(waiting.length > 0 ? variants.map(modelKey) : [])
  return waiting.some(({ namespace, name }) => !models.has(modelKey({ namespace, modelID: name })))
}

function ownersOfQueues(
  queued: readonly Queued[],
  { variants, pools }: Surroundings,
): { key: string; queue: Queued }[] {
  const byNamespace = groupBy(queued.length > 0 ? variants : [], ({ namespace }) => namespace)
  return [...groupBy(queued, ({ namespace }) => namespace)].flatMap(([namespace, queues]) => {
    const modelsFor = modelsAmong(byNamespace.get(namespace) ?? [], ({ id }) => pools.get(id)?.name)
    return queues.flatMap((queue) =>
      modelsFor(queue).map((modelID) => ({ key: modelKey({ namespace, modelID }), queue })),
    )
  })
}

/**
 * A Pod that is gone may have served the last request. If its series name no model, only its name is left to go by.
 * A name that fits two workloads counts for both, which can only delay scaling to zero.
 */
function activityFinder(
  activity: readonly Activity[],
  { workloads }: Surroundings,
): (variant: ServedVariant) => Activity[] {
  const index = new Map<string, Activity[]>()
  for (const each of activity) {
    const { server, namespace, pod, modelID } = each
    const workload = workloads.get(`${namespace}/${pod}`)
    const dashes = [...pod.matchAll(/-/g)].map(({ index: at }) => pod.slice(0, at + 1))
    const prefixes = [...new Set([...dashes, pod.slice(0, LONGEST_PREFIX)])].map((prefix) => `prefix ${prefix}`)
    for (const clue of pod ? (workload ? [workload] : prefixes) : [`model ${modelID.toLowerCase()}`]) {
      const key = `${server} ${namespace} ${clue}`
      const found = index.get(key) ?? []
      found.push(each)
      index.set(key, found)
    }
  }
  return (variant) => {
    const { server, namespace, modelID, servedAs = [modelID], target } = variant
    const prefix = `${target.name}-`.slice(0, LONGEST_PREFIX)
    const clues = server.modelLabel
      ? servedAs.map((name) => `model ${name.toLowerCase()}`)
      : [targetAddress(variant), `prefix ${prefix}`]
    return clues.flatMap((clue) => index.get(`${server.name} ${namespace} ${clue}`) ?? [])
  }
}
