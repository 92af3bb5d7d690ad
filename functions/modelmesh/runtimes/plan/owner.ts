import { controllerOf, type KubeObject } from 'ebbtide'
import { ClusterServingRuntime, ServingRuntime } from '../../api/index.ts'

/** The name of the runtime that controls an object, if one does. */
export function owningRuntime({ metadata }: KubeObject): string | undefined {
  const owner = controllerOf(metadata)
  const isRuntime = [ServingRuntime, ClusterServingRuntime].some(
    ({ id }) => id === `${owner?.apiVersion}/${owner?.kind}`,
  )
  return isRuntime ? owner?.name : undefined
}
