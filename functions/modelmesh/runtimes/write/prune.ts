import { Deployment, HorizontalPodAutoscaler } from 'ebbtide/kinds'
import { MANAGED } from '../../api/names.ts'
import { HPA_LABELS } from '../plan/autoscaling.ts'
import { owningRuntime } from '../plan/owner.ts'
import type { RuntimesContext } from '../uses.ts'

/** Deletes the Deployments and HPAs that runtimes own and no longer need. */
export async function prune(c: RuntimesContext, isLeftOver: (runtime: string, name: string) => boolean): Promise<void> {
  const lists = await Promise.all([
    c.list(HorizontalPodAutoscaler, { labels: HPA_LABELS }),
    c.list(Deployment, { labels: MANAGED }),
  ])
  for (const object of lists.flat()) {
    const owner = owningRuntime(object)
    if (owner && !object.metadata.deletionTimestamp && isLeftOver(owner, object.metadata.name)) await c.delete(object)
  }
}
