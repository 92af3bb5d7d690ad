import { recordsLabel } from '../bridge/schedule/record.ts'
import { type Environment, openEnvironment } from '../host/environment.ts'
import { hasStatus } from '../kube/errors.ts'
import { SUSPEND_ANNOTATION, scheduleRecordName } from '../protocol/names.ts'
import { CONFIG_MAP, DOCUMENT_LABEL } from '../state/document.ts'
import { type FunctionCall, print, printJson } from './command.ts'
import { namespacesWith, notInstalled, requireInstallation } from './find-installation.ts'
import { needing } from './permission.ts'
import { requireSchedule } from './target.ts'

/** `suspend` and `resume`. They write only the schedule's record, so they work while no bridge runs. */
export async function setSuspended(call: FunctionCall<{ readonly json?: boolean }>, suspended: boolean): Promise<void> {
  const { set, values, functionName, options } = call
  requireSchedule(call, `only a schedule can be ${suspended ? 'suspended' : 'resumed'}`)
  const environment = await openEnvironment(set, values, { env: process.env })
  try {
    const name = scheduleRecordName(environment.installation, functionName)
    const namespace = await requireInstallation(environment, [[CONFIG_MAP, name]])
    await annotate(environment, { namespace, name }, suspended)
    if (options.json) printJson({ function: functionName, namespace, suspended })
    else print(`${functionName}: ${suspended ? 'suspended' : 'resumed'} in ${namespace}`)
  } finally {
    await environment.close()
  }
}

async function annotate(
  environment: Environment,
  record: { readonly namespace: string; readonly name: string },
  suspended: boolean,
): Promise<void> {
  const { kube, installation } = environment
  const { namespace, name } = record
  const patch = (): Promise<unknown> =>
    kube
      .patch(CONFIG_MAP, record, { metadata: { annotations: { [SUSPEND_ANNOTATION]: suspended ? 'true' : null } } })
      .catch(needing(`patch on configmaps for ${name}`, namespace))
  try {
    return void (await patch())
  } catch (error) {
    if (!hasStatus(error, 404)) throw error
  }
  // Either no bridge has started yet, or this is the wrong namespace, where a record would suspend nothing.
  const found = await namespacesWith(environment, [], namespace).catch(
    needing('list on serviceaccounts, rolebindings and leases', namespace),
  )
  if (found.length === 0) throw notInstalled(environment, `the namespace ${namespace}`)
  if (!suspended) return
  const labels = { [DOCUMENT_LABEL]: recordsLabel(installation) }
  await kube
    .create(CONFIG_MAP, { metadata: { ...record, labels, annotations: { [SUSPEND_ANNOTATION]: 'true' } }, data: {} })
    .catch((error: unknown) => (hasStatus(error, 409) ? patch() : needing('create on configmaps', namespace)(error)))
}
