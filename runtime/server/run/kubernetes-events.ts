import type { EventReport } from '../../api/context.ts'
import type { KubeClient } from '../../kube/client.ts'
import { isConflict } from '../../kube/errors.ts'
import { writeEvent } from '../../kube/events.ts'
import type { KubeObject } from '../../kube/objects.ts'
import { messageOf } from '../../util/errors.ts'
import type { Run } from './run.ts'

/** The warnings that each run has recorded, so that a failure which it reported itself is not reported again. */
const warned = new WeakMap<Run, Set<string>>()

/**
 * Records an Event, with the run's secrets masked. A failure is only logged.
 *
 * @param failureSeries Given when the runtime reports that the run failed.
 */
export async function recordEvent(
  run: Run,
  kube: KubeClient,
  about: KubeObject,
  report: EventReport,
  failureSeries?: string,
): Promise<void> {
  const { type = 'Normal', reason, message, component = run.fieldManager } = report
  const warning = `${about.metadata.uid} ${message}`
  if (failureSeries !== undefined && warned.get(run)?.has(warning)) return
  const fields = {
    ...{ type, reason, component, reportingComponent: run.fieldManager },
    message: run.secrets.mask(message),
    series: failureSeries ?? report.series ?? message,
  }
  try {
    await writeEvent(kube, about, fields, run.host.now())
    if (type === 'Warning') warned.set(run, (warned.get(run) ?? new Set<string>()).add(warning))
  } catch (error) {
    if (!isConflict(error)) run.log.warn({ reason, error: messageOf(error) }, 'could not record an Event')
  }
}
