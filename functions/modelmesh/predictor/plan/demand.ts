import { hash } from 'node:crypto'
import { byteOrder, groupBy } from 'ebbtide'
import { z } from 'zod'
import type { PredictorSpec } from '../../api/index.ts'
import { parseRecord } from '../../encoding.ts'
import { typeOf } from './model.ts'

/*
 * Runtimes depend on all the predictors of a namespace, but listing them for each one that changes would cost the
 * square of their number. So the Service carries a record of each distinct demand with one predictor, its witness, that
 * makes it. A predictor triggers the runtimes only if its demand is not on record, or it no longer makes one that it
 * witnessed. The record only saves work: without it every predictor triggers them.
 */

export const DEMAND_RECORD = 'modelmesh.ebbtide.dev/demand'
/** Keeps the record well within the size limit of annotations. */
const MAX_DEMANDS = 2000

const Record = z.object({ version: z.literal(1), witnesses: z.record(z.string(), z.string()) })

export interface Found {
  readonly source: string
  readonly name: string
  readonly spec: PredictorSpec | undefined
}

/** What one predictor asks of the runtimes. */
export interface Demand {
  readonly type: string
  readonly claim: string | undefined
  readonly id: string
  readonly witness: string
}

const short = (...parts: unknown[]): string => hash('sha256', JSON.stringify(parts), 'base64url').slice(0, 16)

export function claimIn(storage: Readonly<{ type?: unknown; name?: unknown }> | undefined): string | undefined {
  return storage?.type === 'pvc' && typeof storage.name === 'string' ? storage.name || undefined : undefined
}

export function demandsOf(predictors: readonly Found[]): Demand[] {
  return predictors.flatMap(({ source, name, spec }) => {
    if (!spec) return []
    const [type, claim] = [typeOf(spec), claimIn(spec.storage?.parameters)]
    return { type, claim, id: short(type, claim), witness: short(source, name) }
  })
}

function witnessesIn(record: string | undefined): Readonly<{ [id: string]: string }> | undefined {
  return Record.safeParse(parseRecord(record)).data?.witnesses
}

/** A witness stays one for as long as it can, so that the record changes only when it must. */
export function recordOf(demands: readonly Demand[], earlier: string | undefined): string | undefined {
  const before = witnessesIn(earlier)
  const groups = [...groupBy(demands, ({ id }) => id)].sort(([a], [b]) => byteOrder(a, b))
  if (groups.length > MAX_DEMANDS) return undefined
  const chosen = groups.map(([id, same]) => {
    // By hash and not by name, or deleting predictors in order would change the witness each time.
    const candidates = same.map(({ witness }) => witness).sort(byteOrder)
    return [id, candidates.find((witness) => witness === before?.[id]) ?? candidates[0]]
  })
  return JSON.stringify({ version: 1, witnesses: Object.fromEntries(chosen) })
}

/** @param predictor Without a spec when it is gone. */
export function changesDemand(record: string | undefined, predictor: Found): boolean {
  const witnesses = witnessesIn(record)
  const [demand] = demandsOf([predictor])
  if (!witnesses || (demand && witnesses[demand.id] === undefined)) return true
  const self = short(predictor.source, predictor.name)
  return Object.entries(witnesses).some(([id, witness]) => witness === self && id !== demand?.id)
}
