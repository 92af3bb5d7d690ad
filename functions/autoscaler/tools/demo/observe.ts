import { Deployment } from 'ebbtide/kinds'
import { conditionOf } from '../../api/status.ts'
import { VariantAutoscaling } from '../../api/variant-autoscaling.ts'
import type { Observation } from './frame.ts'
import { NAMESPACE, SETTINGS } from './scenario.ts'
import type { Stage } from './stage.ts'

export async function observe({ sandbox: { kube }, prometheus, scenario }: Stage): Promise<Observation> {
  const { variants, queueMetric } = scenario
  const [deployments, vas, usage, queue, sampled, cycles] = await Promise.all([
    kube.list(Deployment, { namespace: NAMESPACE }),
    kube.list(VariantAutoscaling, { namespace: NAMESPACE }),
    // A deleted pod's last sample would otherwise linger.
    prometheus.query(`avg by (app) (last_over_time(${scenario.usage.metric}[2s])) / ${scenario.usage.full}`),
    prometheus.query(`sum by (app) (last_over_time(${queueMetric}[2s]))`),
    prometheus.query(`count(last_over_time(${queueMetric}[${SETTINGS.SATURATION_WINDOW}]))`),
    prometheus.query('ebbtide_runs_total{function="evaluate",outcome="done"}'),
  ])
  const rows = variants.map(({ name, cost }) => {
    const deployment = deployments.find(({ metadata }) => metadata.name === name)
    const va = vas.find(({ metadata }) => metadata.name === name)
    return {
      variant: name,
      cost,
      usage: usage.series.find(({ labels }) => labels.app === name)?.value,
      queue: queue.series.find(({ labels }) => labels.app === name)?.value,
      ready: deployment?.status?.readyReplicas ?? 0,
      replicas: deployment?.spec?.replicas ?? 0,
      desired: va?.status?.desiredOptimizedAlloc?.numReplicas,
      reason: (va && conditionOf(va, 'OptimizationReady')?.message) ?? '',
    }
  })
  return { rows, sampledPods: sampled.series[0]?.value ?? 0, cycles: cycles.series[0]?.value }
}
