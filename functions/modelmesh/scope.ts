import { ApiError, type Context, type Kind, type ObjectOf } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { homeOf, type MeshSettings, type Switch } from './settings.ts'

/** The part of a context that functions and sources share. */
export type Reader<K extends Kind> = Pick<
  Context<K, Record<never, never>, MeshSettings>,
  'get' | 'list' | 'collect' | 'listMetadata' | 'settings' | 'log' | 'signal' | 'watchNamespace'
>

const ENABLED_LABEL = 'modelmesh-enabled'

export interface Enablement {
  readonly isEnabled: boolean
  /** Absent in namespace scope, where Namespaces are never read. */
  readonly object?: ObjectOf<typeof Namespace> | undefined
}

export async function enablementOf(c: Reader<typeof Namespace>, namespace: string): Promise<Enablement> {
  const home = homeOf(c.settings)
  if (c.watchNamespace !== undefined) return { isEnabled: namespace === home }
  const object = await c.get(Namespace, namespace)
  return { object, isEnabled: object !== undefined && isEnabled(object, home) }
}

export async function enabledNamespaces(c: Reader<typeof Namespace>): Promise<string[]> {
  const home = homeOf(c.settings)
  if (c.watchNamespace !== undefined) return [home]
  const all = await Promise.all([c.list(Namespace, { labels: { [ENABLED_LABEL]: 'true' } }), c.get(Namespace, home)])
  return [...new Set(all.flat().flatMap((each) => (each && isEnabled(each, home) ? each.metadata.name : [])))]
}

export function isEnabled({ metadata, status }: ObjectOf<typeof Namespace>, home: string): boolean {
  if (status?.phase === 'Terminating') return false
  const label = metadata.labels?.[ENABLED_LABEL]
  return label === undefined ? metadata.name === home : label === 'true'
}

export interface Listing<T> {
  readonly items: T[]
  /**
   * The API server's refusal to list. Any number of objects may then exist, so nothing may be deleted for lack of one.
   */
  readonly refusal?: string | undefined
}

/** Lists a kind that an installation may do without. */
export async function listIfReadable<T>(state: Switch, list: () => Promise<T[]>): Promise<Listing<T>> {
  try {
    return { items: state === 'off' ? [] : await list() }
  } catch (error) {
    if (state === 'auto' && error instanceof ApiError && error.status === 403)
      return { items: [], refusal: error.message }
    throw error
  }
}
