import { z } from 'zod'
import { fields } from './entries.ts'

/** A cap on GPUs that the installation's owner has written. */
export interface GpuQuota {
  /** The GPUs of each type. Namespaces that share a cap get the same map, and one that is exempt gets none. */
  limitsIn(namespace: string): ReadonlyMap<string, number> | undefined
}

const NO_LIMIT = -1
const EXPECTED = 'expected a whole number of GPUs, or -1 for no limit'

const limits = z
  .record(
    z.string(),
    fields.number.refine((count) => count !== undefined && Number.isInteger(count) && count >= NO_LIMIT, EXPECTED),
    'expected lines of TYPE: GPUs',
  )
  .transform(
    (given) =>
      new Map(
        Object.entries(given).map(([type, count = 0]) => [type, count === NO_LIMIT ? Number.POSITIVE_INFINITY : count]),
      ),
  )

/** An item of `limiters`. Any type but `quota` means the nodes' free GPUs. */
export const Limiter = z
  .looseObject({
    name: fields.text,
    type: fields.text,
    scope: fields.of(z.enum(['cluster', 'namespace'], 'expected cluster or namespace')),
    quotas: fields.of(limits),
    namespaceQuotas: fields.of(z.record(z.string(), limits, 'expected the quotas of each namespace')),
    exclude: fields.of(z.array(z.string(), 'expected a list of namespaces')),
  })
  .refine(
    ({ type, scope, quotas, namespaceQuotas }) =>
      type !== 'quota' || (scope === 'cluster' ? quotas : scope === 'namespace' && namespaceQuotas),
    'a quota needs scope: cluster with quotas, or scope: namespace with namespaceQuotas',
  )
export type LimiterItem = z.output<typeof Limiter>

export function quotasAmong(items: readonly LimiterItem[]): GpuQuota[] {
  return items
    .filter(({ type }) => type === 'quota')
    .map(({ scope, quotas, namespaceQuotas = {}, exclude = [] }) => {
      const byNamespace = new Map(Object.entries(namespaceQuotas))
      return {
        limitsIn: (namespace) =>
          scope === 'cluster'
            ? quotas
            : exclude.includes(namespace)
              ? undefined
              : (byNamespace.get(namespace) ?? new Map()),
      }
    })
}
