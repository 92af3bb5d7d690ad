import { Deployment } from 'ebbtide/kinds'
import { ModelAutoscaler, variantStatusIn } from '../../api/model-autoscaler.ts'
import { runningIn } from '../../cluster/workloads.ts'
import type { Observation } from './frame.ts'
import { MODEL_NAME, NAMESPACE } from './scenario.ts'
import type { Stage } from './stage.ts'

export async function observe({ sandbox: { kube }, prometheus, scenario }: Stage): Promise<Observation> {
  const [deployments, model, usage, queue, cycles] = await Promise.all([
    kube.list(Deployment, { namespace: NAMESPACE }),
    kube.get(ModelAutoscaler, { namespace: NAMESPACE, name: MODEL_NAME }),
    // A deleted pod's last sample would otherwise linger.
    prometheus.query(`avg by (app) (last_over_time(${scenario.usage.metric}[2s])) / ${scenario.usage.full}`),
    prometheus.query(`sum by (app) (last_over_time(${scenario.queueMetric}[2s]))`),
    prometheus.query('ebbtide_runs_total{function="evaluate",outcome="done"}'),
  ])
  const rows = scenario.spec.variants.map(({ name, cost = 1 }) => {
    const deployment = deployments.find(({ metadata }) => metadata.name === name)
    const { readyReplicas = 0, specReplicas = 0, isRollingOut = false } = deployment ? runningIn(deployment) : {}
    const status = model && variantStatusIn(model, name)
    return {
      variant: name,
      cost,
      usage: usage.series.find(({ labels }) => labels.app === name)?.value,
      queue: queue.series.find(({ labels }) => labels.app === name)?.value,
      ready: readyReplicas,
      replicas: specReplicas,
      desired: status?.desiredReplicas,
      hold: status?.hold,
      isRollingOut,
      reason: status?.message ?? '',
    }
  })
  const { attainment, costPerHour = 0 } = model?.status ?? {}
  return { rows, attainment, costPerHour, cycles: cycles.series[0]?.value }
}
