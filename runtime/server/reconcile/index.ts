import { asReason } from '../../api/conditions.ts'
import type { AnyReconcileContext, ObjectReconciler } from '../../api/functions.ts'
import type { Kind } from '../../api/kind.ts'
import { type Ending, PermanentError } from '../../api/outcome.ts'
import { isLostRace } from '../../kube/errors.ts'
import { type ObjectFilter, passesObjectFilter } from '../../kube/object-selector.ts'
import { describeObject, type KubeObject } from '../../kube/objects.ts'
import type { RunRequest } from '../../protocol/run-event.ts'
import { messageOf } from '../../util/errors.ts'
import { copyOf } from '../../util/json.ts'
import { keyedContext } from '../run/context.ts'
import { parseLeniently, parseObject, splitStatus } from '../run/parse-object.ts'
import { Primary } from '../run/primary.ts'
import { absentIfOptional } from '../run/reader.ts'
import type { Run } from '../run/run.ts'
import { ChildApplier } from './apply-children.ts'
import type { ChildCache } from './child-cache.ts'
import { DistantChildren } from './distant-children.ts'
import { KnownChildren } from './known-children.ts'
import { reportLostRuns } from './lost-runs.ts'
import { withoutLostVersions } from './lost-versions.ts'
import { Parent } from './parent.ts'
import { ChildPruner } from './prune-children.ts'

export type RunEnding = Ending & { readonly gone?: boolean }

/** What the sender and the function server know of a key before it runs. */
export type RunHints = Pick<RunRequest, 'children' | 'watches' | 'lostRuns'> & { readonly cache: ChildCache }

/** One run for one object: read it, then finalize or reconcile it, then store how that went. */
export async function reconcileObject(
  run: Run,
  declaration: ObjectReconciler,
  { children, watches, lostRuns, cache }: RunHints,
  filter: ObjectFilter | undefined,
): Promise<RunEnding> {
  const ref = { namespace: run.key.namespace, name: run.key.name ?? '' }
  // Not noted in the ledger: the bridge triggers a key for its own object without being told.
  const stored = await run.kube.get(declaration.primary, ref).catch(absentIfOptional(declaration.primary, null))
  // A kind that is not served is no proof that the object was deleted, so `gone` does not run.
  if (stored === null) return { gone: true }
  if (!stored)
    return { after: run.outcomes.endingOf(await declaration.gone?.(ref, keyedContext(run))).after, gone: true }

  run.secrets.note(declaration.primary, stored)
  run.primary = new Primary(stored)
  run.primary.advanceTo(await withoutLostVersions(run, declaration.primary, stored))
  const isSelected = !filter || passesObjectFilter(filter, stored.metadata)
  const parent = new Parent(run, declaration, run.primary, isSelected)
  await reportLostRuns(run, lostRuns, parent)
  const distant = new DistantChildren(run, parent)
  const pruner = new ChildPruner(run, parent, distant, children)
  const known = new KnownChildren(run, cache, { children, watches })
  const c = reconcileContext(run, new ChildApplier(run, parent, known, distant), pruner)
  const step = stored.metadata.deletionTimestamp ? finalize : isSelected ? reconcile : release
  try {
    return await step({ run, declaration, parent, pruner, c })
  } catch (error) {
    run.outbox?.startAfresh()
    if (!isLostRace(error) && !run.signal.aborted) {
      await parent
        .finish({ ready: { status: false, reason: reasonFor(run, error), message: messageOf(error) } })
        .catch((cause: unknown) => run.log.debug({ error: messageOf(cause) }, 'could not store the failure in status'))
    }
    throw error
  }
}

export function reasonFor(run: Run, error: unknown): string {
  if (error instanceof PermanentError) return asReason(error.reason)
  return run.primary?.object.metadata.deletionTimestamp ? 'FinalizeFailed' : 'ReconcileFailed'
}

interface Step {
  readonly run: Run
  readonly declaration: ObjectReconciler
  readonly parent: Parent
  readonly pruner: ChildPruner
  readonly c: AnyReconcileContext
}

async function reconcile({ run, declaration, parent, pruner, c }: Step): Promise<Ending> {
  // Parsed first, so that an object which never gets reconciled gets no finalizer to hold up its deletion.
  const object = parsedPrimary(run, declaration.primary, parent.object)
  // Only a finalizer shows, after a restart, that an object which no longer matches was once ours.
  const cleansUp = declaration.finalize || (declaration.select && (declaration.owns?.length || declaration.gone))
  if (cleansUp && declaration.addsFinalizer !== false) await parent.addFinalizer()
  run.outbox?.startAfresh()
  const given = withOwnStatus({ ...object, metadata: parent.object.metadata })
  const ending = run.outcomes.endingOf(await declaration.reconcile(given, c))
  if (ending.prune) await pruner.prune()
  await parent.finish(ending, given.status)
  // A finalizer that an earlier release of the set stored would otherwise block deletion once the set is uninstalled.
  const hasUseForFinalizer = cleansUp || declaration.finalizer || declaration.owns?.length
  if (!hasUseForFinalizer && parent.hasFinalizer) await parent.removeFinalizer()
  return ending
}

async function finalize(step: Step): Promise<Ending> {
  const { parent, pruner } = step
  if (!parent.hasFinalizer) return {}
  const unfinished = await callFinalize(step)
  if (!unfinished && (await pruner.releaseDistant())) await parent.removeFinalizer()
  return unfinished ?? {}
}

/** Cleans up after an object that `select` no longer takes. */
async function release(step: Step): Promise<Ending> {
  const { run, declaration, parent, pruner, c } = step
  if (!parent.hasFinalizer) return {}
  const unfinished = await callFinalize(step)
  // The children and the status are then that instance's, and may be in use.
  const { isHeldByAnother } = parent
  if (unfinished || !(isHeldByAnother || (await pruner.releaseAll()))) return unfinished ?? {}
  const { namespace, name } = parent.object.metadata
  const { after } = run.outcomes.endingOf(await declaration.gone?.({ namespace, name }, c))
  if (after !== undefined) return { after }
  if (isHeldByAnother) return parent.handOver().then(() => ({}))
  await parent.finish({ ready: { status: false, reason: 'NotSelected', message: 'It no longer matches the selector' } })
  await parent.removeFinalizer()
  return {}
}

/** Returns how the run ends if the clean-up is not done yet. */
async function callFinalize({ run, declaration, parent, c }: Step): Promise<Ending | undefined> {
  // An object that fails its schema may have been valid when it was reconciled, and must still be able to go.
  const given = withOwnStatus(parseLeniently(declaration.primary, parent.object))
  const ending = run.outcomes.endingOf(await declaration.finalize?.(given, c))
  if (ending.after === undefined && ending.ready?.status !== false) return undefined
  await parent.finish(ending, given.status)
  return ending
}

/** A status that the function changes in place must still differ from the stored one when it is saved. */
function withOwnStatus(object: KubeObject & { status?: unknown }): KubeObject & { status?: unknown } {
  return object.status === undefined ? object : { ...object, status: copyOf(object.status) }
}

/** Only the function can fix its status, so a field there that fails the schema is left out and does not stop it. */
function parsedPrimary(run: Run, kind: Kind, object: KubeObject): KubeObject {
  const { valid, invalid } = splitStatus(kind, object)
  const fields = Object.keys(invalid)
  if (fields.length > 0) run.log.warn({ fields }, 'left out stored status fields that fail the schema')
  const result = parseObject(kind, fields.length > 0 ? { ...object, status: valid } : object)
  if (result.problem === undefined) return result.object
  throw new PermanentError('InvalidObject', `${describeObject(kind, object.metadata)} is invalid: ${result.problem}`)
}

function reconcileContext(run: Run, applier: ChildApplier, pruner: ChildPruner): AnyReconcileContext {
  const c = keyedContext(run)
  const { outcomes } = run
  return {
    ...c,
    async get(kind, name) {
      const object = await c.get(kind, name)
      if (object) pruner.noteRead(kind, object.metadata)
      return object
    },
    async apply(named, object, options = {}) {
      const kind = run.declared('own', named)
      const ref = run.locate(kind, object.metadata)
      pruner.keep(kind, ref)
      return applier.apply(kind, ref, object, options)
    },
    async createOrPatch(kind, identity, ...rest) {
      pruner.keep(kind, run.locate(kind, identity))
      return c.createOrPatch(kind, identity, ...rest)
    },
    ready: (status, options) =>
      outcomes.make('ready', { ...options, status, prune: true, ready: { status: true, reason: 'Reconciled' } }),
    wait: (reason, { message, ...options } = {}) =>
      outcomes.make('wait', { ...options, ready: { status: false, reason, message } }),
    done: (options) => outcomes.make('done', options),
  }
}
