import { isAdmission } from '../api/function-set.ts'
import { type Environment, openEnvironment } from '../host/environment.ts'
import { KindNotServedError } from '../kube/errors.ts'
import { POD, type Stage, stagesOf } from '../manifests/undeploy.ts'
import { COMPONENT_LABEL, INSTALLATION_LABEL } from '../protocol/names.ts'
import { sleep } from '../util/clock.ts'
import { print, type SetCall } from './command.ts'
import { requireInstallation } from './find-installation.ts'

const POLL_MS = 500
/** Beyond the longest grace period that the manifests give a Pod. */
const LONGEST_WAIT_MS = 660_000

/** Ends an installation's Pods while they still have their permissions, so that runs finish and the Lease is released. */
export async function undeploy({ set, values }: SetCall): Promise<void> {
  const environment = await openEnvironment(set, values, { env: process.env })
  try {
    const { kube, installation } = environment
    const namespace = await requireInstallation(environment, [])
    const hasWebhooks = [...set.functions.values()].some(isAdmission)
    for (const stage of stagesOf({ installation, namespace })) {
      for (const { kind, name } of stage.objects.filter((each) => each.kind.namespaced || hasWebhooks)) {
        const outcome = await kube
          .delete(kind, { namespace: kind.namespaced ? namespace : undefined, name })
          .catch((error: unknown) => (error instanceof KindNotServedError ? 'absent' : Promise.reject(error)))
        if (outcome !== 'absent') print(`Deleted the ${kind.kind} ${name}`)
      }
      await podsEnded(environment, namespace, stage)
    }
    print(`No Pod of ${installation} is left in ${namespace}`)
  } finally {
    await environment.close()
  }
}

async function podsEnded(environment: Environment, namespace: string, { components }: Stage): Promise<void> {
  if (components.length === 0) return
  const { kube, installation, clock, signal } = environment
  const labelSelector = `${INSTALLATION_LABEL}=${installation},${COMPONENT_LABEL} in (${components.join(',')})`
  for (const startedAt = clock.elapsed(); ; await sleep(clock, POLL_MS, signal)) {
    const pods = await kube.list(POD, { namespace, labelSelector, metadataOnly: true })
    if (pods.length === 0) return
    if (clock.elapsed() - startedAt > LONGEST_WAIT_MS)
      throw new Error(`these Pods do not end: ${pods.map(({ metadata }) => metadata.name).join(', ')}`)
  }
}
