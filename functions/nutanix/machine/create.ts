import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { Failure, POLL_MS, RetryableError, WAIT_MS, type Wait } from '../faults.ts'
import type { Prism } from '../prism/client.ts'
import { PrismError, pauseAfter } from '../prism/errors.ts'
import type { Task } from '../prism/models.ts'
import { bodyOf } from '../vm/body.ts'
import { readUserData, secretsIn } from '../vm/bootstrap.ts'
import { digestOfIds, type Family, type Parts, resolveParts } from '../vm/parts.ts'
import { awaitRemains, outcomeOf } from './outcome.ts'
import { doubtAbout, refuseIfAnothers } from './ownership.ts'
import type { MachinePass } from './pass.ts'
import { type CreateRecord, marked } from './record.ts'
import { start } from './start.ts'

/** Takes the machine one step closer to having its one VM, running. */
export async function create(pass: MachinePass, prism: Prism, family: Family): Promise<Wait> {
  const { boundVm, record } = pass
  if (boundVm) return start(pass, prism, family.machine, boundVm)
  if (record?.task || record?.sentAt) {
    const outcome = await outcomeOf(pass, prism, record)
    if (outcome.is === 'failed') {
      const waitMs = await retryIfOutdated(pass, prism, family, record, outcome.task)
      if (waitMs !== undefined) return waitMs
      const cause = await causeOf(pass, prism, record, outcome.task)
      throw new Failure(`Prism Central could not create the VM: ${cause}`, 'FailedVMTask')
    }
    pass.report('VMCreating')
    if (outcome.is === 'open') return outcome.waitMs
    if (outcome.is === 'made') {
      await refuseIfAnothers(pass, outcome.vm)
      await pass.bind(outcome.vm.extId)
      return start(pass, prism, family.machine, outcome.vm.extId, outcome.vm)
    }
    await pass.saveRecord(pass.restingRecord())
  } else if (record?.notBefore && pass.since(record.notBefore) < 0) {
    return -pass.since(record.notBefore)
  }
  const { namespace, name } = pass.object.metadata
  const turnMs = prism.bookCreate(`${namespace}/${name}`)
  if (turnMs > 0) {
    pass.report('VMCreating', "waiting for its turn at Prism Central's rate limit")
    return turnMs
  }
  const existing = await existingVm(pass, prism, family)
  if (!existing) return send(pass, prism, family)
  await pass.bind(existing)
  return start(pass, prism, family.machine, existing)
}

/**
 * A create may have named an image or a subnet that had just been replaced, which is not the machine's fault. It is
 * retried once the failed task is known to have left nothing. Returns `undefined` if the failure is final.
 */
async function retryIfOutdated(
  pass: MachinePass,
  prism: Prism,
  family: Family,
  record: CreateRecord,
  task: Task,
): Promise<Wait> {
  const current = await resolveParts(pass, prism.firstHand(), family).catch((error: unknown) => {
    if (error instanceof Failure || error instanceof RetryableError) return undefined
    throw error
  })
  if (!record.ids || !current || digestOfIds(current) === record.ids) return undefined
  const searchedAt = pass.c.now().getTime()
  const remains = marked(await prism.vmsNamed(record.vmName), record)
  if (remains.length > 0 || (task.vmId && (await prism.vm(task.vmId)))) return undefined
  pass.report('VMCreating', 'the create named something that has since been replaced, and will be sent again')
  const waitMs = await awaitRemains(pass, record, searchedAt)
  // Prism would answer the same request id with the same task.
  if (waitMs === undefined) await pass.saveRecord({ ...pass.restingRecord(), requestId: randomUUID() })
  return waitMs ?? POLL_MS
}

/** Prism's error may repeat the bootstrap data, so it is quoted only if that data can be read and redacted. */
async function causeOf(pass: MachinePass, prism: Prism, { requestId }: CreateRecord, task: Task): Promise<string> {
  try {
    return prism.errorOf(task, [requestId, ...secretsIn(await readUserData(pass.c, pass.object, pass.vmName))])
  } catch (error) {
    if (!(error instanceof RetryableError || error instanceof Failure)) throw error
    return `see its task ${task.extId}`
  }
}

/** Prism lets VMs share a name, so a name alone never makes one ours. */
async function existingVm(pass: MachinePass, prism: Prism, family: Family): Promise<string | undefined> {
  const namesakes = await prism.vmsNamed(pass.vmName)
  const [first, ...others] = namesakes
  if (!first) return undefined
  const [ours] = marked(namesakes, pass.record)
  if (ours) return refuseIfAnothers(pass, ours).then(() => ours.extId)
  const home = { clusterName: family.cluster.name, infrastructure: family.infrastructure }
  const doubt = await doubtAbout(pass, prism, home, [first, ...others])
  if (!doubt) return first.extId
  const ids = namesakes.map(({ extId }) => extId).sort()
  const found = `a VM named ${pass.vmName} exists (${ids.join(', ')}) and is not known to be this machine's, as ${doubt}`
  throw new RetryableError('VMNameConflict', `${found}: rename it, or set spec.providerID if it is`)
}

async function send(pass: MachinePass, prism: Prism, family: Family): Promise<Wait> {
  const { c } = pass
  const resting = pass.restingRecord()
  const { requestId } = resting
  const resolveAfresh = (): Promise<Parts> => resolveParts(pass, prism.firstHand(), family)
  const parts = await resolveParts(pass, prism, family).catch((error: unknown) => {
    if (error instanceof Failure) return resolveAfresh()
    throw error
  })
  const body = bodyOf(resting, parts)
  const sentAt = c.now().toISOString()
  // The write is conditional, so of several runs only one gets past it.
  await pass.saveRecord({ ...resting, sentAt })
  let task: string
  try {
    // Other runs take the request to have arrived, if it ever will, one settling time after `sentAt`.
    const sendBy = Date.parse(sentAt) + c.settings.settleMs / 4
    task = await prism.createVm({ body, requestId, sendBy, secrets: [requestId, ...secretsIn(parts.userData)] })
  } catch (error) {
    if (!(error instanceof PrismError)) throw error
    if (error.trouble === 'rejected' || error.trouble === 'missing') {
      // The request may have used a cached id of something that has since been replaced.
      const current = await resolveAfresh().catch((cause: unknown) => (cause instanceof Failure ? parts : undefined))
      const isFinal = isDeepStrictEqual(current, parts)
      if (isFinal) await pass.fail(new Failure(error.message))
      else pass.report('PrismRequestFailed', error.message)
      const notBefore = isFinal ? undefined : new Date(c.now().getTime() + WAIT_MS).toISOString()
      await pass.saveAnswer(sentAt, { ...resting, notBefore })
      return isFinal ? undefined : WAIT_MS
    }
    pass.report('PrismRequestFailed', error.message)
    if (error.trouble !== 'throttled' && error.trouble !== 'denied') return WAIT_MS
    const pauseMs = pauseAfter(error) ?? WAIT_MS
    await pass.saveAnswer(sentAt, { ...resting, notBefore: new Date(c.now().getTime() + pauseMs).toISOString() })
    return pauseMs
  }
  await pass.saveAnswer(sentAt, { ...resting, sentAt, task, ids: digestOfIds(parts) })
  c.log.info({ vm: resting.vmName, task }, 'asked for the VM')
  pass.report('VMCreating')
  return POLL_MS
}
