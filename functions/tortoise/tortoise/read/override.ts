import type { Context } from 'ebbtide'
import { ScaleOpsNamespace, ScaleOpsRecommendation } from '../../api/kinds.ts'
import type { Tortoise } from '../../api/tortoise.ts'
import type { Config } from '../../config/config.ts'

export const OVERRIDE_KINDS = [ScaleOpsRecommendation, ScaleOpsNamespace] as const

type Reader = Pick<Context<(typeof OVERRIDE_KINDS)[number]>, 'get'>

/** Why a Tortoise must apply nothing whatever its mode, if so. */
export async function overrideOf(c: Reader, config: Config, { metadata, spec }: Tortoise): Promise<string | undefined> {
  if (config.GlobalDisableMode) return 'GlobalDisableMode'
  if (config.ExcludedNamespaces.includes(metadata.namespace)) return 'NamespaceExclusion'
  const target = spec.targetRefs.scaleTargetRef.name
  // A read that fails is an error: taking it for "not managed" would set two autoscalers against each other.
  const [workload, namespace] = await Promise.all([
    c.get(ScaleOpsRecommendation, `deployment-${target}`),
    c.get(ScaleOpsNamespace, metadata.namespace),
  ])
  const own = workload?.spec
  if (own) {
    const isManaged = !own.automationExcluded && (own.optimize || own.scaleOutOptimize)
    return isManaged ? `ScaleOpsManagedWorkload:${target}` : undefined
  }
  const { optimize, rightsizeOptimize, replicasOptimize } = namespace?.spec ?? {}
  return optimize || rightsizeOptimize || replicasOptimize ? 'ScaleOpsManagedNamespace' : undefined
}
