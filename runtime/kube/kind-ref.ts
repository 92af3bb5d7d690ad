/** The names by which the API server knows a kind. */
export interface KindRef {
  readonly apiVersion: string
  readonly kind: string
  readonly plural: string
  readonly namespaced: boolean
  /** Other API versions of the group, in order of preference, for a cluster that does not serve `apiVersion`. */
  readonly fallbacks?: readonly string[] | undefined
}

export function kindId(kind: Pick<KindRef, 'apiVersion' | 'kind'>): string {
  return `${kind.apiVersion}/${kind.kind}`
}

/** The versions in which a kind may be used, the preferred one first. */
export function apiVersionsOf({ apiVersion, fallbacks = [] }: KindRef): string[] {
  return [apiVersion, ...fallbacks]
}

/** Whether an object is of this kind, in any of those versions. */
export function isOfKind(object: Pick<KindRef, 'apiVersion' | 'kind'>, kind: KindRef): boolean {
  return object.kind === kind.kind && apiVersionsOf(kind).includes(object.apiVersion)
}

/** Empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')))
}

/** Whether a `kindId` names this kind in any version. An owner reference keeps the version that it was written with. */
export function isSameGroupKind(id: string, { apiVersion, kind }: Pick<KindRef, 'apiVersion' | 'kind'>): boolean {
  return id.endsWith(`/${kind}`) && groupOf(id.slice(0, -kind.length - 1)) === groupOf(apiVersion)
}
