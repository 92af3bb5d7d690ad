import type { KubeObject } from 'ebbtide'
import { ClusterServingRuntime, type Runtime, ServingRuntime } from '../api/kinds.ts'
import { type Listing, listIfReadable, type Reader } from '../scope.ts'

export interface Runtimes extends Listing<Runtime> {
  readonly invalid: readonly { readonly object: KubeObject; readonly message: string }[]
}

/** A namespace's own runtimes, and the cluster's that none of them hides. */
export async function listRuntimes(c: Reader<typeof ServingRuntime | typeof ClusterServingRuntime>): Promise<Runtimes> {
  const invalid: { object: KubeObject; message: string }[] = []
  const onInvalid = (object: KubeObject, message: string): void => void invalid.push({ object, message })
  const [own, { items: shared, refusal }] = await Promise.all([
    c.list(ServingRuntime, { onInvalid }),
    listIfReadable(c.settings.clusterRuntimes, () => c.list(ClusterServingRuntime, { onInvalid })),
  ])
  const hidden = new Set([...own, ...invalid.map(({ object }) => object)].map(({ metadata }) => metadata.name))
  return { items: [...own, ...shared.filter(({ metadata }) => !hidden.has(metadata.name))], refusal, invalid }
}

/** Whether a namespace with this runtime gets `tc-config` and an etcd Secret. */
export function needsSharedObjects({ kind, spec }: Runtime): boolean {
  return kind === 'ServingRuntime' || spec.multiModel === true
}
