import { type Context, messageOf } from 'ebbtide'
import type { Config } from './config/config.ts'
import { ScaleOpsNamespace, ScaleOpsRecommendation } from './kinds.ts'
import type { Tortoise } from './tortoise.ts'

export const OVERRIDE_KINDS = [ScaleOpsRecommendation, ScaleOpsNamespace] as const

type Reader = Pick<Context<(typeof OVERRIDE_KINDS)[number]>, 'get' | 'log'>

/** Why a Tortoise must apply nothing whatever its mode, if so. */
export async function overrideOf(c: Reader, config: Config, { metadata, spec }: Tortoise): Promise<string | undefined> {
  if (config.GlobalDisableMode) return 'GlobalDisableMode'
  if (config.ExcludedNamespaces.includes(metadata.namespace)) return 'NamespaceExclusion'
  const target = spec.targetRefs.scaleTargetRef.name
  const [workload, namespace] = await Promise.allSettled([
    c.get(ScaleOpsRecommendation, `deployment-${target}`),
    c.get(ScaleOpsNamespace, metadata.namespace),
  ])
  const unread = ({ reason }: PromiseRejectedResult): undefined =>
    void c.log.debug({ error: messageOf(reason) }, 'could not ask whether ScaleOps manages the workload')
  if (workload.status === 'rejected') return unread(workload)
  const own = workload.value?.spec
  if (own) {
    const isManaged = !own.automationExcluded && (own.optimize || own.scaleOutOptimize)
    return isManaged ? `ScaleOpsManagedWorkload:${target}` : undefined
  }
  if (namespace.status === 'rejected') return unread(namespace)
  const { optimize, rightsizeOptimize, replicasOptimize } = namespace.value?.spec ?? {}
  return optimize || rightsizeOptimize || replicasOptimize ? 'ScaleOpsManagedNamespace' : undefined
}
