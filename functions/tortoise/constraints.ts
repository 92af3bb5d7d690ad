import type { Context } from 'ebbtide'
import { ResourceQuota } from 'ebbtide/kinds'
import type { Constraints } from './decide/constraints.ts'
import { LimitRange } from './kinds.ts'

export const CONSTRAINT_KINDS = [LimitRange.wakes('never'), ResourceQuota.wakes('never')] as const

export async function readConstraints(
  c: Pick<Context<(typeof CONSTRAINT_KINDS)[number]>, 'list'>,
): Promise<Constraints> {
  const [ranges, quotas] = await Promise.all([c.list(LimitRange), c.list(ResourceQuota)])
  return { ranges: ranges.flatMap(({ spec }) => spec?.limits ?? []), quotas }
}
