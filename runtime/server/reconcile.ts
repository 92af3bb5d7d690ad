import type { AnyReconcileContext, ObjectReconciler } from '../author/functions.ts'
import { type Outcome, PermanentError } from '../author/outcome.ts'
import { isConflict } from '../kube/errors.ts'
import type { ChildHint } from '../protocol/run-event.ts'
import { messageOf } from '../support/errors.ts'
import { Children } from './children.ts'
import { keyedContext } from './context.ts'
import { Parent } from './parent.ts'
import { parsed } from './reader.ts'
import type { Run } from './run.ts'

export interface Ending extends Outcome {
  readonly gone?: boolean
}

/** One run for one object: read it, then finalize or reconcile it, then store how that went. */
export async function reconcileObject(
  run: Run,
  declaration: ObjectReconciler,
  hints: readonly ChildHint[] | undefined,
): Promise<Ending> {
  const ref = { namespace: run.key.namespace, name: run.key.name ?? '' }
  // Not noted in the ledger: the bridge wakes a key for its own object without being told.
  const stored = await run.kube.get(declaration.primary, ref)
  if (!stored) return { after: (await declaration.gone?.(ref, keyedContext(run)))?.after, gone: true }

  const parent = new Parent(run, declaration, stored)
  const children = new Children(run, declaration, parent, hints)
  const step = stored.metadata.deletionTimestamp ? finalize : reconcile
  try {
    return await step({ declaration, parent, children, c: reconcileContext(run, children) })
  } catch (error) {
    if (!isConflict(error) && !run.signal.aborted) {
      await parent
        .finish({ ready: { status: false, reason: reasonFor(run, error), message: messageOf(error) } })
        .catch((cause: unknown) => run.log.debug({ error: messageOf(cause) }, 'could not store the failure in status'))
    }
    throw error
  }
}

export function reasonFor(run: Run, error: unknown): string {
  if (error instanceof PermanentError) return error.reason
  return run.primary?.metadata.deletionTimestamp ? 'FinalizeFailed' : 'ReconcileFailed'
}

interface Step {
  readonly declaration: ObjectReconciler
  readonly parent: Parent
  readonly children: Children
  readonly c: AnyReconcileContext
}

async function reconcile({ declaration, parent, children, c }: Step): Promise<Outcome> {
  // Parsed first, so that an object which never gets reconciled gets no finalizer to hold up its deletion.
  const object = parsed(declaration.primary, parent.object)
  if (declaration.finalize) await parent.addFinalizer()
  const outcome = (await declaration.reconcile({ ...object, metadata: parent.object.metadata }, c)) ?? {}
  if (outcome.prune) await children.prune()
  await parent.finish(outcome)
  return outcome
}

async function finalize({ declaration, parent, children, c }: Step): Promise<Outcome> {
  if (!parent.hasFinalizer) return {}
  const returned = await declaration.finalize?.(parsed(declaration.primary, parent.object), c)
  // `finalize` often returns whatever its clean-up call did, which must not be mistaken for a request to wait.
  const outcome: Outcome = returned instanceof ContextOutcome ? returned : {}
  if (outcome.after !== undefined || outcome.ready?.status === false) {
    await parent.finish(outcome)
    return outcome
  }
  if (await children.pruneRecorded()) await parent.removeFinalizer()
  return {}
}

class ContextOutcome implements Outcome {
  readonly after: Outcome['after']
  readonly prune: Outcome['prune']
  readonly status: Outcome['status']
  readonly ready: Outcome['ready']

  constructor({ after, prune, status, ready }: Outcome) {
    this.after = after
    this.prune = prune
    this.status = status
    this.ready = ready
  }
}

function reconcileContext(run: Run, children: Children): AnyReconcileContext {
  return {
    ...keyedContext(run),
    apply: (kind, object, options) => children.apply(kind, object, options?.adopt ?? false),
    ready: (status, options) =>
      new ContextOutcome({ ...options, status, prune: true, ready: { status: true, reason: 'Reconciled' } }),
    wait: (reason, { message, ...options } = {}) =>
      new ContextOutcome({ ...options, ready: { status: false, reason, message } }),
    done: (options = {}) => new ContextOutcome(options),
  }
}
