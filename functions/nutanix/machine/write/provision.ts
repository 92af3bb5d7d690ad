import { messageOf } from 'ebbtide'
import { holds, MACHINE_FINALIZER } from '../../api/finalizers.ts'
import { reportSupport } from '../../api/unsupported.ts'
import { connect } from '../../clients/connect.ts'
import type { Connections } from '../../clients/prism/connection.ts'
import { RetryableError, type Wait } from '../../errors.ts'
import { hasFailed, nextStep, type Related } from '../plan/next-step.ts'
import { isPlacedIn } from '../plan/placement.ts'
import { FIRST_SEEN } from '../plan/record.ts'
import { readDomain } from '../read/related.ts'
import { create } from './create.ts'
import type { MachineRun } from './run.ts'

export async function provision(run: MachineRun, connections: Connections, related: Related): Promise<Wait> {
  const { metadata, status } = run.object
  if (!holds(metadata, MACHINE_FINALIZER.name)) {
    const isNew = !holds(metadata, MACHINE_FINALIZER.inherited) && Object.keys(status ?? {}).length === 0
    const finalizers = [...(metadata.finalizers ?? []), MACHINE_FINALIZER.name]
    await run.patch({ metadata: { finalizers, ...(isNew && { annotations: { [FIRST_SEEN]: 'ebbtide' } }) } })
  }
  reportSupport(run.conditions, run.object)
  const wait = await takeStep(run, connections, related)
  if (run.changes.ready || (status?.ready && !hasFailed(run.object))) await reportDomain(run, related)
  return wait
}

async function takeStep(run: MachineRun, connections: Connections, related: Related): Promise<Wait> {
  const step = nextStep(run.object, related)
  if (step.do === 'wait') run.report(step.reason)
  if (step.do === 'restore') await run.patch({ spec: { providerID: step.providerID } })
  if (step.do !== 'create') return undefined
  if (step.secretName) {
    const { namespace } = run.object.metadata
    await run.patch({ spec: { bootstrapRef: { apiVersion: 'v1', kind: 'Secret', name: step.secretName, namespace } } })
  }
  const prism = await connect(run.c, connections, related.infrastructure).catch((cause: unknown) => {
    throw new RetryableError('PrismClientInitFailed', messageOf(cause), { cause })
  })
  return create(run, prism, related)
}

async function reportDomain({ c, object, changes }: MachineRun, related: Related): Promise<void> {
  const name = related.machine.failureDomain
  const domain = object.status?.failureDomain ? undefined : await readDomain(c, related)
  if (!name || !domain) return
  if (isPlacedIn(domain, object.spec)) changes.failureDomain = name
  else {
    const message = `spec.cluster and spec.subnet are not those of the failure domain ${name}, so the VM may be elsewhere`
    await c.event(object, { type: 'Warning', reason: 'FailureDomainMismatch', message })
  }
}
