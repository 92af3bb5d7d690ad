import { messageOf } from '../../util/errors.ts'
import { recordEvent } from '../run/kubernetes-events.ts'
import type { Run } from '../run/run.ts'
import type { Parent } from './parent.ts'

/** One lost run says little of its key: it is lost with a node, or with the server that another key's run ends. */
const SUSPECT_AFTER = 2
const FAILURE = {
  reason: 'FunctionServerEnded',
  message:
    'The function server keeps ending during this run. It may be out of memory: see the last state and log of its Pods',
}

/** A run that ends the process can report nothing, so the next one does, before the function's code is called again. */
export async function reportLostRuns(run: Run, lostRuns = 0, parent?: Parent): Promise<void> {
  if (lostRuns < SUSPECT_AFTER) return
  run.log.error({ lostRuns }, 'the function server ended during the last runs of this key, which runs again now')
  if (!parent) return
  await parent
    .finish({ ready: { status: false, ...FAILURE } })
    .catch((cause: unknown) => run.log.debug({ error: messageOf(cause) }, 'could not store the failure in status'))
  await recordEvent(run, run.kube, parent.object, { type: 'Warning', ...FAILURE })
}
