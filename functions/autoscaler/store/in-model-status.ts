import { isDeepStrictEqual } from 'node:util'
import { despiteConflicts, groupBy, isConflict, mapConcurrently } from 'ebbtide'
import { emitDecided } from '../api/decided.ts'
import { type Model, ModelAutoscaler, type VariantStatus, variantStatusIn } from '../api/model-autoscaler.ts'
import { asStored, summaryOf, withResults } from '../api/model-status/index.ts'
import { lastDecisionFor } from '../api/model-status/variant.ts'
import { changeOf, type Figures } from '../model/decision.ts'
import type { Result } from '../model/result.ts'
import { sum } from '../model/sum.ts'
import { isInCharge, mayWrite } from '../model/variant.ts'
import type { DecisionStore, Failure, SaveResult, StoreContext } from './decision-store.ts'
import { addToHistory, type HistoryEntry } from './history.ts'

const CONCURRENT_WRITES = 16
const TRIES = 3

const desiredIn = ({ status }: Pick<Model, 'status'>): unknown[] =>
  (status?.variants ?? []).flatMap(({ desiredReplicas }) => desiredReplicas ?? [])

/** Keeps a model's decisions in the status of its ModelAutoscaler, and those of note in its history too. */
export const modelStatusStore: DecisionStore<Model> = {
  showsReasons: true,
  publishesAtOnce: true,
  lastOf: lastDecisionFor,

  async save(c, results) {
    const now = c.now()
    const pending = [...groupBy(results, ({ declaration }) => declaration.object)].flatMap(([model, own]) => {
      // One of its workloads could not be read, and a status without that one would be wrong.
      if (own.length < model.spec.variants.length) return []
      const status = withResults(model, own, now)
      return status === model.status
        ? []
        : { model, own, moves: !isDeepStrictEqual(desiredIn({ status }), desiredIn(model)) }
    })
    // New decisions first, in case a large fleet runs out of time.
    pending.sort((a, b) => Number(b.moves) - Number(a.moves))
    const failures: Failure[] = []
    const saved = await mapConcurrently(pending, CONCURRENT_WRITES, async ({ model, own }) => {
      const fail = (error: unknown): undefined => void failures.push({ declaration: own[0]?.declaration, error })
      const stored = await saveResults(c, model, own, now).catch(fail)
      if (!stored) return []
      const entries = own.flatMap((result) => entryFor(result, model, stored, now) ?? [])
      await addToHistory(c, model.metadata, entries).catch(fail)
      return own.map((result) => withEarlierMessages(result, model))
    })
    return { saved: saved.flat(), failures }
  },

  async saveScaleFromZero(c, { object, name }, variant, start) {
    const decision = { desiredReplicas: start.replicas, reason: start.reason.code, message: start.reason.describe() }
    const saved = await despiteConflicts(async () => {
      const model = await c.get(ModelAutoscaler, object.metadata)
      const stored = model && variantStatusIn(model, name)
      // A cycle may have decided on more by now.
      if (model?.metadata.uid !== object.metadata.uid || (stored?.desiredReplicas ?? 0) >= start.replicas) return
      const others = model.status?.variants?.filter((each) => each !== stored) ?? []
      const started: VariantStatus = { ...stored, name, ...decision, hold: undefined }
      const variants = model.spec.variants.flatMap(
        (each) => [started, ...others].find((one) => one.name === each.name) ?? [],
      )
      const desiredReplicas = sum(variants, (each) => each.desiredReplicas ?? 0)
      emitDecided(c, variant, { ...start, from: 0, to: start.replicas }, { recordedIn: model })
      return c.saveStatus(model, asStored({ ...model.status, ...summaryOf([started]), variants, desiredReplicas }))
    })
    if (!saved) return
    const { reason, message } = decision
    const entry = { at: c.now().getTime(), uid: saved.metadata.uid, variant: name, from: 0, to: start.replicas }
    await addToHistory(c, object.metadata, [
      { ...entry, mode: 'Active', reason, message, figures: rounded(start.figures ?? {}) },
    ])
  },
}

/** The object's own function writes the status too. Its writes leave a decision valid; a new spec or decision does not. */
async function saveResults(
  c: StoreContext,
  read: Model,
  results: readonly Result[],
  now: Date,
): Promise<Model | undefined> {
  for (const { variant, outcome } of results) {
    const change = variant && outcome && isInCharge(variant) && changeOf(variant, outcome)
    if (change) emitDecided(c, variant, change, { recordedIn: read })
  }
  const basis = (model: Model): unknown[] => [model.metadata.uid, model.metadata.generation, desiredIn(model)]
  let model: Model | undefined = read
  for (let tries = 1; model && isDeepStrictEqual(basis(model), basis(read)); tries++) {
    try {
      return await c.saveStatus(model, withResults(model, results, now))
    } catch (error) {
      if (!isConflict(error) || tries === TRIES) throw error
      model = await c.get(ModelAutoscaler, read.metadata)
    }
  }
  return undefined
}

function withEarlierMessages(update: Result, before: Model): SaveResult['saved'][number] {
  const limit = update.outcome?.limit
  const isKnown =
    limit && variantStatusIn(before, update.declaration.name)?.hold === (update.outcome?.bound ?? limit).code
  return { update, earlierMessages: isKnown ? [limit.describe()] : [] }
}

/** A history has each new count, each hold that begins or ends, and each change of mode. */
function entryFor({ variant, outcome }: Result, before: Model, after: Model, now: Date): HistoryEntry | undefined {
  if (!variant?.model) return undefined
  const [earlier, later] = [before, after].map((model) => variantStatusIn(model, variant.name))
  const { specReplicas } = variant.target
  const { desiredReplicas: to = specReplicas, reason = '', message = '' } = later ?? {}
  const isNewWrite =
    later?.decidedAtGeneration !== undefined && later.decidedAtGeneration !== earlier?.decidedAtGeneration
  const from = mayWrite(variant) && isNewWrite ? specReplicas : (variant.decided ?? specReplicas)
  if (from === to && earlier?.hold === later?.hold && before.status?.mode === after.status?.mode) return undefined
  const figures = rounded((outcome?.replicas !== undefined && outcome.figures) || {})
  const { mode } = variant.model
  return { at: now.getTime(), uid: after.metadata.uid, variant: variant.name, mode, from, to, reason, message, figures }
}

function rounded(figures: Figures): Figures {
  const finite = Object.entries(figures).filter(([, value]) => Number.isFinite(value))
  return Object.fromEntries(finite.map(([name, value]) => [name, Number(value.toPrecision(4))]))
}
