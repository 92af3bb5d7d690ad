import { Deployment } from 'ebbtide/kinds'
import { promString } from 'ebbtide/prometheus'
import type { Row } from './frame.ts'
import { NAMESPACE } from './scenario.ts'
import type { Stage } from './stage.ts'

/**
 * One sync of a fake HPA. It knows only what Prometheus scraped from the bridge, and like the real one it
 * adds up every series that matches, so a duplicate would show.
 */
export async function syncHpa({ prometheus, sandbox }: Stage, rows: readonly Row[]): Promise<void> {
  const { series } = await prometheus.query(
    `sum by (variant_name) (wva_desired_replicas{exported_namespace=${promString(NAMESPACE)}})`,
  )
  for (const { variant: name, replicas } of rows) {
    const wanted = series.find(({ labels }) => labels.variant_name === name)?.value
    if (wanted === undefined || wanted === replicas) continue
    await sandbox.kube.patch(Deployment, { namespace: NAMESPACE, name }, { spec: { replicas: wanted } }, 'scale')
  }
}
