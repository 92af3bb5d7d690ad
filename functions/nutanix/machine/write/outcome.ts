import type { Prism, Tagged } from '../../clients/prism/client.ts'
import type { Task, Vm } from '../../clients/prism/models.ts'
import { POLL_MS, WAIT_MS, type Wait } from '../../errors.ts'
import { type CreateRecord, marked, SKEW_MS } from '../plan/record.ts'
import type { MachineRun } from './run.ts'

/** What became of a create that may have been sent. */
export type Outcome =
  | { readonly is: 'open'; readonly waitMs: number }
  | { readonly is: 'made'; readonly vm: Tagged<Vm> }
  | { readonly is: 'failed'; readonly task: Task }
  | { readonly is: 'nothing' }

const OPEN: Outcome = { is: 'open', waitMs: WAIT_MS }

export async function outcomeOf(run: MachineRun, prism: Prism, record: CreateRecord): Promise<Outcome> {
  if (!record.task) return record.sentAt ? searchFor(run, prism, record, record.sentAt) : { is: 'nothing' }
  const task = await prism.task(record.task)
  if (task?.state === 'unfinished') return { is: 'open', waitMs: POLL_MS }
  if (task && task.state !== 'succeeded') return { is: 'failed', task }
  const vm = task?.vmId ? await prism.vm(task.vmId) : undefined
  if (vm && run.owns(vm)) return { is: 'made', vm }
  const sentAt = record.sentAt ?? run.c.now().toISOString()
  const untracked = { ...record, sentAt, task: undefined, quietAt: undefined }
  await run.saveRecord(untracked)
  return searchFor(run, prism, untracked, sentAt)
}

/**
 * With no task to ask, the request may never have left, may be queued, or may have finished. "Nothing" needs all of:
 * time for it to arrive, no task that could be it, and then time for a finished VM to reach the list.
 */
async function searchFor(run: MachineRun, prism: Prism, record: CreateRecord, sentAt: string): Promise<Outcome> {
  const { settleMs } = run.c.settings
  // Before the search, so that an empty answer is known to be from after this time.
  const now = run.c.now().getTime()
  const [found] = marked(await prism.vmsNamed(record.vmName), record)
  if (found) {
    const vm = (await prism.activeTasksOn(found.extId)).length === 0 ? await prism.vm(found.extId) : undefined
    return vm ? { is: 'made', vm } : OPEN
  }
  if (now - Date.parse(sentAt) < settleMs) return OPEN
  if ((await prism.activeTasks()).some((task) => couldBeCreate(task, sentAt))) {
    if (record.quietAt) await run.saveRecord({ ...record, quietAt: undefined })
    return OPEN
  }
  if (!record.quietAt) {
    // Not `now`: a task may have ended while a slow list was on its way, and the wait must start after that.
    await run.saveRecord({ ...record, quietAt: run.c.now().toISOString() })
    return OPEN
  }
  return now - Date.parse(record.quietAt) < settleMs ? OPEN : { is: 'nothing' }
}

/** Whether a task could be this create. One with no readable time could. */
function couldBeCreate({ operation, createdTime }: Task, sentAt: string): boolean {
  const isFar = Math.abs(Date.parse(createdTime) - Date.parse(sentAt)) > SKEW_MS
  return /vm/i.test(operation) && /create/i.test(operation) && !isFar
}

/** What a failed create left behind takes as long to appear in lists as a whole VM does. */
export async function awaitRemains(run: MachineRun, record: CreateRecord, searchedAt: number): Promise<Wait> {
  if (record.quietAt) return searchedAt - Date.parse(record.quietAt) < run.c.settings.settleMs ? WAIT_MS : undefined
  await run.saveRecord({ ...record, quietAt: run.c.now().toISOString() })
  return WAIT_MS
}
