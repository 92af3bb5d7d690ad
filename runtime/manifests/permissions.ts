import { reviewsScale } from '../api/admission.ts'
import { WRITE_VERBS, type WriteVerb } from '../api/context.ts'
import { type FunctionSet, isAdmission, isWebhook, type Member, membersOf, metricsOf } from '../api/function-set.ts'
import type { Kind } from '../api/kind.ts'
import { kindsFor } from '../api/kinds-used.ts'
import type { PodUse } from '../api/pods.ts'
import type { Routes } from '../api/routes.ts'
import { crdName, DEFINITION } from '../kube/definitions.ts'
import { groupOf, type KindRef } from '../kube/kind-ref.ts'
import { WEBHOOK_CONFIGURATIONS } from '../kube/webhook-configurations.ts'
import { namesOf } from '../protocol/names.ts'
import type { Placement } from './manifest.ts'

export interface Permission {
  /** `watched`: wherever the set works. `own`: in its own namespace. `cluster`: on a kind that has no namespace. */
  readonly where: 'watched' | 'own' | 'cluster'
  readonly group: string
  readonly resource: string
  readonly verbs: readonly string[]
  readonly name?: string
}

export interface Features {
  /** Callers must show a token. */
  readonly authentication?: boolean
  readonly secureMetrics?: boolean
  /** The bridge issues the webhook certificate, as it does unless one is mounted. */
  readonly issuedCertificate?: boolean
  /** Where the bridge keeps a certificate for `/metrics` that scrapers can verify. */
  readonly metricsSecret?: string | undefined
  readonly leaderLease?: string | undefined
}

function on(kind: KindRef, verbs: readonly string[], subresource?: string): Permission {
  const resource = subresource ? `${kind.plural}/${subresource}` : kind.plural
  return { where: kind.namespaced ? 'watched' : 'cluster', group: groupOf(kind.apiVersion), resource, verbs }
}

const own = (group: string, resource: string, verbs: readonly string[], name?: string): Permission => ({
  where: 'own',
  group,
  resource,
  verbs,
  name,
})

const STATE = own('', 'configmaps', ['list', 'create', 'patch'])
const SCHEDULE_RECORDS = [
  own('', 'configmaps', ['get', 'list', 'watch', 'create', 'patch']),
  own('', 'events', ['get', 'create', 'patch']),
]
const POD_ACCESS: Record<PodUse, Permission> = {
  // A WebSocket opens with a GET. Later releases of Kubernetes ask for `create` as well.
  exec: { where: 'watched', group: '', resource: 'pods/exec', verbs: ['get', 'create'] },
  logs: { where: 'watched', group: '', resource: 'pods/log', verbs: ['get'] },
}
const TOKEN_REVIEW: Permission = {
  where: 'cluster',
  group: 'authentication.k8s.io',
  resource: 'tokenreviews',
  verbs: ['create'],
}
const ACCESS_REVIEW: Permission = {
  where: 'cluster',
  group: 'authorization.k8s.io',
  resource: 'subjectaccessreviews',
  verbs: ['create'],
}

function writePermission(verb: WriteVerb, kind: Kind): Permission {
  // A dry run reads the scale to show what it would change.
  if (verb === 'scale') return on(kind, ['get', 'patch'], verb)
  if (verb === 'finalizers') return on(kind, ['update'], verb)
  return verb === 'status' ? on(kind, ['patch'], verb) : on(kind, [verb])
}

/**
 * With namespaced permissions, a function cannot count on reading a cluster-scoped kind, and is not given that
 * permission.
 */
function withinReach(kinds: readonly Kind[], declared: Member, { watchNamespace }: Placement): Kind[] {
  return kinds.filter((kind) => !watchNamespace || kind.namespaced || !declared.reads?.includes(kind))
}

function callerCheck({ watchNamespace }: Placement, { authentication }: Features): Permission[] {
  return authentication && !watchNamespace ? [TOKEN_REVIEW] : []
}

function readPermissions(declared: Member, placement: Placement): Permission[] {
  const readable = withinReach(kindsFor(declared, 'read'), declared, placement)
  return [
    ...readable.map((kind) => on(kind, ['get', 'list'])),
    // A set's ConfigMaps are in its own namespace, which need not be the one that it watches.
    ...readable.filter(({ id }) => id === 'v1/ConfigMap').map(() => own('', 'configmaps', ['get', 'list'])),
  ]
}

/** The Pods that strangers can reach may read what their routes declare, and do nothing else. */
export function routePermissions(exposed: readonly Routes[], placement: Placement, features: Features): Permission[] {
  const checksTokens = exposed.some(({ authenticate }) => authenticate === 'service-account')
  return [
    ...exposed.flatMap((each) => readPermissions(each, placement)),
    ...(checksTokens ? callerCheck(placement, features) : []),
  ]
}

export function functionPermissions(set: FunctionSet, placement: Placement, features: Features): Permission[] {
  const permissions = membersOf(set).flatMap((declared): Permission[] => {
    return [
      ...readPermissions(declared, placement),
      ...WRITE_VERBS.flatMap((verb) => kindsFor(declared, verb).map((kind) => writePermission(verb, kind))),
      ...('pods' in declared ? (declared.pods ?? []).map(({ use }) => POD_ACCESS[use]) : []),
      ...('state' in declared && declared.state?.length ? [STATE] : []),
      ...('state' in declared && declared.state?.some(({ keyed }) => keyed) ? [own('', 'configmaps', ['delete'])] : []),
      // Events wait in a state document of their key's own, which is deleted once they are sent.
      ...('emits' in declared && declared.emits?.length ? [STATE, own('', 'configmaps', ['delete'])] : []),
      ...('exclusive' in declared && declared.exclusive
        ? [own('coordination.k8s.io', 'leases', ['get', 'create', 'patch', 'delete'])]
        : []),
      ...(isAdmission(declared) && reviewsScale(declared) ? [on(declared.target, ['get'])] : []),
      ...reconcilerPermissions(declared, placement),
    ]
  })
  const events: Permission = { where: 'watched', group: '', resource: 'events', verbs: ['get', 'create', 'patch'] }
  // Also in its own namespace, for Events about its ConfigMaps.
  return [...permissions, events, { ...events, where: 'own' }, ...callerCheck(placement, features)]
}

function reconcilerPermissions(declared: Member, { watchNamespace }: Placement): Permission[] {
  if (declared.form !== 'object') return []
  const { primary, owns = [] } = declared
  return [
    // For the finalizer. A reconciler that has none must still remove the one that an earlier release of it stored.
    on(primary, ['patch']),
    // An orphaning delete is detected by a PodTemplate that the parent owns, for children in other namespaces.
    ...(owns.length > 0 && primary.namespaced && !watchNamespace
      ? [{ where: 'watched', group: '', resource: 'podtemplates', verbs: ['get', 'create', 'delete'] } as const]
      : []),
    // Clusters that enforce owner-reference permissions ask for this before a child may block its parent's deletion.
    ...(owns.length > 0 ? [on(primary, ['update'], 'finalizers')] : []),
    ...owns.map((kind) => on(kind, ['create', 'patch', 'delete'])),
  ]
}

/** The bridge stores the keys of such a function, so that the run after a deletion is not missed. */
function hasLastRun(declared: Member): boolean {
  return declared.form === 'object'
    ? declared.gone !== undefined || Boolean(declared.emits?.length)
    : declared.form === 'namespace' && declared.of.length > 0
}

export function bridgePermissions(set: FunctionSet, placement: Placement, features: Features): Permission[] {
  const names = namesOf(placement.installation, placement.namespace)
  const declarations = [...set.functions.values()]
  const watched = declarations.flatMap((declared) => {
    if (isAdmission(declared)) return []
    if (declared.form === 'schedule') return kindsFor(declared, 'resume')
    const triggering = kindsFor(declared, 'read').filter((kind) => kind.wake !== 'never')
    return withinReach([...kindsFor(declared, 'key'), ...triggering], declared, placement)
  })
  const issuing = (secret: string): Permission[] => [
    // RBAC cannot limit a create to one name.
    own('', 'secrets', ['create']),
    own('', 'secrets', ['get', 'patch'], secret),
  ]
  const admitting = Object.values(WEBHOOK_CONFIGURATIONS).map((kind) => ({
    ...on(kind, ['get', 'patch']),
    name: names.clusterWide,
  }))
  // To keep the CA bundle in the CRD, and to rewrite objects into the stored version.
  const converting = [...set.versions.values()].flatMap(({ hub }): Permission[] => [
    { ...on(DEFINITION, ['get', 'patch']), name: crdName(hub) },
    { ...on(DEFINITION, ['patch'], 'status'), name: crdName(hub) },
    on(hub, ['get', 'list', 'patch']),
    on(hub, ['patch'], 'status'),
  ])
  return [
    ...watched.map((kind) => on(kind, ['list', 'watch'])),
    ...declarations.flatMap((each) => (isAdmission(each) && each.onlyBeside ? on(each.onlyBeside, ['list']) : [])),
    ...watched.filter(({ id }) => id === 'v1/ConfigMap').map(() => own('', 'configmaps', ['list', 'watch'])),
    own('coordination.k8s.io', 'leases', ['create']),
    own('coordination.k8s.io', 'leases', ['get', 'patch'], features.leaderLease ?? names.leaderLease),
    ...(metricsOf(set).some(({ type }) => type === 'gauge') || declarations.some(hasLastRun) ? [STATE] : []),
    ...(declarations.some(({ form }) => form === 'schedule') ? SCHEDULE_RECORDS : []),
    ...(features.issuedCertificate && membersOf(set).some(isWebhook) ? issuing(names.webhookSecret) : []),
    ...(declarations.some(isAdmission) ? admitting : []),
    ...converting,
    ...(features.metricsSecret ? issuing(features.metricsSecret) : []),
    ...(features.secureMetrics ? [TOKEN_REVIEW, ACCESS_REVIEW] : []),
    ...callerCheck(placement, features),
  ]
}
