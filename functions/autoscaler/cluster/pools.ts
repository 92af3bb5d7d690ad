import { byteOrder, type Context, groupBy, messageOf } from 'ebbtide'
import { AlphaInferencePool, InferencePool } from '../api/kinds.ts'
import type { Variant } from '../model/variant.ts'
import { onlyNamespace } from './scope.ts'

export const POOL_KINDS = [InferencePool, AlphaInferencePool] as const

export type PoolReader = Pick<
  Context<(typeof POOL_KINDS)[number], Record<never, never>, { readonly poolGroup: string }>,
  'list' | 'settings' | 'log'
>
type Labels = Readonly<Record<string, string>>

export interface Pool {
  readonly name: string
  /** The name of its endpoint picker's Service. */
  readonly picker: string | undefined
}

export function isSubset(selector: Labels | undefined, labels: Labels | undefined): boolean {
  return Object.entries(selector ?? {}).every(([key, value]) => labels?.[key] === value)
}

/** By variant id, the InferencePool that selects its Pods. Of several, the preferred API group wins, and then the name. */
export async function readPools(c: PoolReader, variants: readonly Variant[]): Promise<Map<string, Pool>> {
  const namespace = onlyNamespace(variants)
  const skip = (error: unknown): never[] => {
    c.log.warn({ error: messageOf(error) }, 'could not read the InferencePools of one API group')
    return []
  }
  const [stable, alpha] = await Promise.all([
    c.list(InferencePool, { namespace }).catch(skip),
    c.list(AlphaInferencePool, { namespace }).catch(skip),
  ])
  const rank = ({ apiVersion }: { apiVersion: string }): number =>
    apiVersion.startsWith(`${c.settings.poolGroup}/`) ? 0 : 1
  const all = [
    ...stable.map((pool) => ({
      ...pool,
      selector: pool.spec?.selector?.matchLabels,
      picker: pool.spec?.endpointPickerRef?.name,
    })),
    ...alpha.map((pool) => ({ ...pool, selector: pool.spec?.selector, picker: pool.spec?.extensionRef?.name })),
  ]
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .sort((a, b) => rank(a) - rank(b) || byteOrder(a.metadata.name, b.metadata.name))
  const byNamespace = groupBy(all, ({ metadata }) => metadata.namespace)
  return new Map(
    variants.flatMap(({ id, namespace, target }) => {
      const pool = byNamespace
        .get(namespace)
        ?.find(({ selector }) => isSubset(selector, target.template.metadata?.labels))
      return pool ? [[id, { name: pool.metadata.name, picker: pool.picker }]] : []
    }),
  )
}
