import { controllerOf, type KubeObject } from 'ebbtide'
import { ConfigMap, Deployment, PersistentVolumeClaim, Secret } from 'ebbtide/kinds'
import type { Config } from '../api/config.ts'
import { ClusterServingRuntime, type Runtime, ServingRuntime } from '../api/index.ts'
import { MANAGED } from '../api/names.ts'
import { decodedEntries, parseRecord } from '../encoding.ts'
import { claimIn } from '../predictor/plan/demand.ts'
import { type Listing, listIfReadable, type Reader } from '../scope.ts'
import type { ClaimFacts } from './plan/claims.ts'
import type { RuntimesContext } from './uses.ts'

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

/** Without its cluster runtimes, a namespace's `tc-config` would lose the types that their Pods serve. */
export async function checkNoneIsHidden(c: RuntimesContext, refusal: string): Promise<void> {
  const deployments = await c.listMetadata(Deployment, { labels: MANAGED })
  if (deployments.some((metadata) => controllerOf(metadata)?.kind === ClusterServingRuntime.kind)) {
    throw new Error(`the runtimes stay as they are until the cluster's can be read: ${refusal}`)
  }
}

/** Throws if a ConfigMap or Secret that the runtime needs is missing. */
export async function readPrerequisites(
  c: RuntimesContext,
  runtime: Runtime,
  { tls }: Config,
): Promise<{ hasCa: boolean }> {
  const product = runtime.metadata.annotations?.productConfig
  if (product && !(await c.get(ConfigMap, product))) {
    throw new Error(`the ConfigMap ${product}, which the annotation productConfig names, does not exist`)
  }
  if (!tls.secretName) return { hasCa: false }
  const secret = await c.get(Secret, tls.secretName)
  if (!secret) throw new Error(`the TLS Secret ${tls.secretName} does not exist`)
  return { hasCa: secret.data?.['ca.crt'] !== undefined }
}

export async function readClaims(c: RuntimesContext, config: Config): Promise<ClaimFacts> {
  const [secret, claims] = await Promise.all([
    c.get(Secret, config.storageSecretName),
    config.allowAnyPVC ? c.listMetadata(PersistentVolumeClaim) : [],
  ])
  const entries = [...decodedEntries(secret)].map(([key, text]) => ({ key, storage: parseRecord(text) }))
  const broken = entries.filter(({ storage }) => !storage).map(({ key }) => key)
  if (secret && broken.length > 0) {
    const message = `skipped the entries that are not JSON objects: ${broken.join(', ')}`
    await c.event(secret, { type: 'Warning', reason: 'InvalidStorageEntry', message })
  }
  return {
    shared: entries.flatMap(({ storage }) => claimIn(storage) ?? []),
    existing: new Set(claims.map(({ name }) => name)),
  }
}
