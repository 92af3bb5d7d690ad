import { Deployment } from 'ebbtide/kinds'
import { conditionOf } from '../../api/status.ts'
import { VariantAutoscaling } from '../../api/variant-autoscaling.ts'
import { NAMESPACE, VARIANTS } from './scenario.ts'
import type { Stage } from './stage.ts'

/** One variant, as the cluster and Prometheus see it. */
export interface Row {
  readonly variant: string
  readonly cost: number
  readonly kv: number | undefined
  readonly queue: number | undefined
  readonly ready: number
  /** The Deployment's `spec.replicas`. */
  readonly replicas: number
  readonly desired: number | undefined
  readonly reason: string
}

export interface Frame {
  readonly seconds: number
  readonly load: number
  readonly rows: readonly Row[]
}

export async function observe({ sandbox: { kube }, prometheus }: Stage): Promise<Row[]> {
  const [deployments, vas, kv, queue] = await Promise.all([
    kube.list(Deployment, { namespace: NAMESPACE }),
    kube.list(VariantAutoscaling, { namespace: NAMESPACE }),
    // A deleted pod's last sample would otherwise linger.
    prometheus.query('avg by (app) (last_over_time(vllm:kv_cache_usage_perc[2s]))'),
    prometheus.query('sum by (app) (last_over_time(vllm:num_requests_waiting[2s]))'),
  ])
  return VARIANTS.map(({ name, cost }) => {
    const deployment = deployments.find(({ metadata }) => metadata.name === name)
    const va = vas.find(({ metadata }) => metadata.name === name)
    return {
      variant: name,
      cost,
      kv: kv.series.find(({ labels }) => labels.app === name)?.value,
      queue: queue.series.find(({ labels }) => labels.app === name)?.value,
      ready: deployment?.status?.readyReplicas ?? 0,
      replicas: deployment?.spec?.replicas ?? 0,
      desired: va?.status?.desiredOptimizedAlloc?.numReplicas,
      reason: (va && conditionOf(va, 'OptimizationReady')?.message) ?? '',
    }
  })
}
