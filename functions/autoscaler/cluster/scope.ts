import { ApiError, type Context, type Metadata } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'

const INSTANCE_LABEL = 'wva.llmd.ai/controller-instance'
const EXCLUDE_ANNOTATION = 'wva.llmd.ai/exclude'

/** An installation without an instance name handles every variant, labelled or not. */
export function belongsToInstance({ labels }: Metadata, instance: string | undefined): boolean {
  return instance === undefined || labels?.[INSTANCE_LABEL] === instance
}

/** `belongsToInstance` as a label selector, for the bridge. */
export function instanceLabels(instance: string | undefined): Record<string, string> {
  return instance === undefined ? {} : { [INSTANCE_LABEL]: instance }
}

export function isExcluded(namespace: Metadata | undefined): boolean {
  return namespace?.annotations?.[EXCLUDE_ANNOTATION] === 'true'
}

/** The namespace that the set is limited to is never excluded. */
export async function isOutOfScope(
  c: Pick<Context<typeof Namespace>, 'get' | 'watchNamespace'>,
  namespace: string,
): Promise<boolean> {
  return !c.watchNamespace && isExcluded((await c.get(Namespace, namespace).catch(ifForbidden(undefined)))?.metadata)
}

/** The one namespace that holds them all, if there is one. Reads are narrowed to it. */
export function onlyNamespace(items: readonly { readonly namespace: string }[]): string | undefined {
  const [first, ...others] = new Set(items.map(({ namespace }) => namespace))
  return others.length === 0 ? first : undefined
}

/** A Namespace that we may not read is not excluded. */
export function ifForbidden<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof ApiError && error.status === 403) return fallback
    throw error
  }
}
