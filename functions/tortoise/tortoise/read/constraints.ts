import type { Context } from 'ebbtide'
import { LimitRange, ResourceQuota } from 'ebbtide/kinds'
import type { Constraints } from '../plan/constraints.ts'

export const CONSTRAINT_KINDS = [LimitRange.wakes('never'), ResourceQuota.wakes('never')] as const

export async function readConstraints(
  c: Pick<Context<(typeof CONSTRAINT_KINDS)[number]>, 'list'>,
): Promise<Constraints> {
  const [ranges, quotas] = await Promise.all([c.list(LimitRange), c.list(ResourceQuota)])
  return { ranges: ranges.flatMap(({ spec }) => spec?.limits ?? []), quotas }
}
