import { type Context, mapConcurrently } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { AT_ONCE } from '../util/batch.ts'
import { type Plan, planOn } from './plan/annotation.ts'

export interface PlanOf {
  readonly root: string
  readonly plan: Plan
}

export async function readPlans(
  c: Pick<Context<typeof Namespace>, 'get'>,
  roots: readonly string[],
): Promise<PlanOf[]> {
  const namespaces = await mapConcurrently(roots, AT_ONCE, (root) => c.get(Namespace, root))
  return namespaces.flatMap((each) => (each ? { root: each.metadata.name, plan: planOn(each.metadata) } : []))
}
