import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import type { Prism } from '../../clients/prism/client.ts'
import { PrismError, pauseAfter } from '../../clients/prism/errors.ts'
import type { Task } from '../../clients/prism/models.ts'
import { Failure, POLL_MS, RetryableError, WAIT_MS, type Wait } from '../../errors.ts'
import { bodyOf } from '../plan/body.ts'
import type { Related } from '../plan/next-step.ts'
import { digestOfIds, type Parts } from '../plan/parts.ts'
import { type CreateRecord, marked } from '../plan/record.ts'
import { secretsIn } from '../plan/user-data.ts'
import { readUserData } from '../read/bootstrap.ts'
import { reasonNotToAdopt, refuseIfAnothers } from '../read/ownership.ts'
import { resolveParts } from '../read/parts.ts'
import { awaitRemains, outcomeOf } from './outcome.ts'
import type { MachineRun } from './run.ts'
import { start } from './start.ts'

/** Takes the machine one step closer to having its one VM, running. */
export async function create(run: MachineRun, prism: Prism, related: Related): Promise<Wait> {
  const { boundVm, record } = run
  if (boundVm) return start(run, prism, related.machine, boundVm)
  if (record?.task || record?.sentAt) {
    const outcome = await outcomeOf(run, prism, record)
    if (outcome.is === 'failed') {
      const waitMs = await retryIfOutdated(run, prism, related, record, outcome.task)
      if (waitMs !== undefined) return waitMs
      const cause = await causeOf(run, prism, record, outcome.task)
      throw new Failure(`Prism Central could not create the VM: ${cause}`, 'FailedVMTask')
    }
    run.report('VMCreating')
    if (outcome.is === 'open') return outcome.waitMs
    if (outcome.is === 'made') {
      await refuseIfAnothers(run, outcome.vm)
      await run.bind(outcome.vm.extId)
      return start(run, prism, related.machine, outcome.vm.extId, outcome.vm)
    }
    await run.saveRecord(run.restingRecord())
  } else if (record?.notBefore && run.since(record.notBefore) < 0) {
    return -run.since(record.notBefore)
  }
  const { namespace, name } = run.object.metadata
  const turnMs = prism.bookCreate(`${namespace}/${name}`)
  if (turnMs > 0) {
    run.report('VMCreating', "waiting for its turn at Prism Central's rate limit")
    return turnMs
  }
  const existing = await existingVm(run, prism, related)
  if (!existing) return send(run, prism, related)
  await run.bind(existing)
  return start(run, prism, related.machine, existing)
}

/**
 * A create may have named an image or a subnet that had just been replaced, which is not the machine's fault. It is
 * retried once the failed task is known to have left nothing. Returns `undefined` if the failure is final.
 */
async function retryIfOutdated(
  run: MachineRun,
  prism: Prism,
  related: Related,
  record: CreateRecord,
  task: Task,
): Promise<Wait> {
  const current = await resolveParts(run, prism.uncached(), related).catch((error: unknown) => {
    if (error instanceof Failure || error instanceof RetryableError) return undefined
    throw error
  })
  if (!record.ids || !current || digestOfIds(current) === record.ids) return undefined
  const searchedAt = run.c.now().getTime()
  const remains = marked(await prism.vmsNamed(record.vmName), record)
  if (remains.length > 0 || (task.vmId && (await prism.vm(task.vmId)))) return undefined
  run.report('VMCreating', 'the create named something that has since been replaced, and will be sent again')
  const waitMs = await awaitRemains(run, record, searchedAt)
  // Prism would answer the same request id with the same task.
  if (waitMs === undefined) await run.saveRecord({ ...run.restingRecord(), requestId: randomUUID() })
  return waitMs ?? POLL_MS
}

/** Prism's error may repeat the bootstrap data, so it is quoted only if that data can be read and redacted. */
async function causeOf(run: MachineRun, prism: Prism, { requestId }: CreateRecord, task: Task): Promise<string> {
  try {
    return prism.errorOf(task, [requestId, ...secretsIn(await readUserData(run.c, run.object, run.vmName))])
  } catch (error) {
    if (!(error instanceof RetryableError || error instanceof Failure)) throw error
    return `see its task ${task.extId}`
  }
}

/** Prism lets VMs share a name, so a name alone never makes one ours. */
async function existingVm(run: MachineRun, prism: Prism, related: Related): Promise<string | undefined> {
  const namesakes = await prism.vmsNamed(run.vmName)
  const [first, ...others] = namesakes
  if (!first) return undefined
  const [ours] = marked(namesakes, run.record)
  if (ours) return refuseIfAnothers(run, ours).then(() => ours.extId)
  const parent = { clusterName: related.cluster.name, infrastructure: related.infrastructure }
  const reason = await reasonNotToAdopt(run, prism, parent, [first, ...others])
  if (!reason) return first.extId
  const ids = namesakes.map(({ extId }) => extId).sort()
  const found = `a VM named ${run.vmName} exists (${ids.join(', ')}) and is not known to be this machine's, as ${reason}`
  throw new RetryableError('VMNameConflict', `${found}: rename it, or set spec.providerID if it is`)
}

async function send(run: MachineRun, prism: Prism, related: Related): Promise<Wait> {
  const { c } = run
  const resting = run.restingRecord()
  const { requestId } = resting
  const resolveAfresh = (): Promise<Parts> => resolveParts(run, prism.uncached(), related)
  const parts = await resolveParts(run, prism, related).catch((error: unknown) => {
    if (error instanceof Failure) return resolveAfresh()
    throw error
  })
  const body = bodyOf(resting, parts)
  const sentAt = c.now().toISOString()
  // The write is conditional, so of several runs only one gets past it.
  await run.saveRecord({ ...resting, sentAt }, parts.domain)
  let task: string
  try {
    // Other runs take the request to have arrived, if it ever will, one settling time after `sentAt`.
    const sendBy = Date.parse(sentAt) + c.settings.settleMs / 4
    task = await prism.createVm({ body, requestId, sendBy, secrets: [requestId, ...secretsIn(parts.userData)] })
  } catch (error) {
    if (!(error instanceof PrismError)) throw error
    if (error.kind === 'rejected' || error.kind === 'missing') {
      // The request may have used a cached id of something that has since been replaced.
      const current = await resolveAfresh().catch((cause: unknown) => (cause instanceof Failure ? parts : undefined))
      const isFinal = isDeepStrictEqual(current, parts)
      if (isFinal) await run.fail(new Failure(error.message))
      else run.report('PrismRequestFailed', error.message)
      const notBefore = isFinal ? undefined : new Date(c.now().getTime() + WAIT_MS).toISOString()
      await run.saveAnswer(sentAt, { ...resting, notBefore })
      return isFinal ? undefined : WAIT_MS
    }
    run.report('PrismRequestFailed', error.message)
    if (error.kind !== 'throttled' && error.kind !== 'denied') return WAIT_MS
    const pauseMs = pauseAfter(error) ?? WAIT_MS
    await run.saveAnswer(sentAt, { ...resting, notBefore: new Date(c.now().getTime() + pauseMs).toISOString() })
    return pauseMs
  }
  await run.saveAnswer(sentAt, { ...resting, sentAt, task, ids: digestOfIds(parts) })
  c.log.info({ vm: resting.vmName, task }, 'asked for the VM')
  run.report('VMCreating')
  return POLL_MS
}
