import { type FunctionSet, routesOf } from '../api/function-set.ts'
import { namesOf } from '../protocol/names.ts'
import { byteOrder, groupBy } from '../util/collections.ts'
import type { Manifest, Placement } from './manifest.ts'
import {
  bridgePermissions,
  type Features,
  functionPermissions,
  type Permission,
  routePermissions,
} from './permissions.ts'

const RBAC = 'rbac.authorization.k8s.io'
const VERB_ORDER = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete']

/** A ServiceAccount for each part, with no more permissions than the set's declarations call for. */
export function rbacOf(set: FunctionSet, placement: Placement, features: Features): Manifest[] {
  const names = namesOf(placement.installation, placement.namespace)
  const exposed = routesOf(set, 'public').map(([, routes]) => routes)
  return [
    ...account(names.bridge, bridgePermissions(set, placement, features), placement),
    ...account(names.functions, functionPermissions(set, placement, features), placement),
    ...(exposed.length > 0 ? account(names.public, routePermissions(exposed, placement, features), placement) : []),
  ]
}

/**
 * The permissions of both the bridge and the functions, for an existing ServiceAccount that runs the set in one
 * process.
 */
export function rbacForAccount(
  set: FunctionSet,
  placement: Placement,
  features: Features,
  accountName: string,
): Manifest[] {
  const permissions = [...bridgePermissions(set, placement, features), ...functionPermissions(set, placement, features)]
  return grants(`${placement.installation}-run`, accountName, permissions, placement)
}

export function account(name: string, permissions: readonly Permission[], placement: Placement): Manifest[] {
  const metadata = { name, namespace: placement.namespace }
  return [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata }, ...grants(name, name, permissions, placement)]
}

function grants(
  name: string,
  accountName: string,
  permissions: readonly Permission[],
  { namespace, watchNamespace }: Placement,
): Manifest[] {
  const namespaceFor = ({ where }: Permission): string | undefined =>
    ({ own: namespace, watched: watchNamespace, cluster: undefined })[where]
  const subjects = [{ kind: 'ServiceAccount', name: accountName, namespace }]
  return [...groupBy(permissions, namespaceFor)].flatMap(([scope, granted]): Manifest[] => {
    const kind = scope ? 'Role' : 'ClusterRole'
    // Outside the installation's namespace, the Role's name includes that namespace, so that two installations do not
    // collide.
    const roleName = scope === namespace ? name : `ebbtide.${namespace}.${name}`
    const metadata = { name: roleName, ...(scope ? { namespace: scope } : {}) }
    return [
      { apiVersion: `${RBAC}/v1`, kind, metadata, rules: rulesFor(granted) },
      {
        apiVersion: `${RBAC}/v1`,
        kind: `${kind}Binding`,
        metadata,
        roleRef: { apiGroup: RBAC, kind, name: roleName },
        subjects,
      },
    ]
  })
}

function rulesFor(permissions: readonly Permission[]): object[] {
  return [...groupBy(permissions, ({ group, resource, name }) => `${group} ${resource} ${name ?? ''}`)]
    .sort(([a], [b]) => byteOrder(a, b))
    .map(([id, same]) => {
      const [group, resource, name] = id.split(' ')
      const verbs = VERB_ORDER.filter((verb) => same.some((permission) => permission.verbs.includes(verb)))
      return { apiGroups: [group], resources: [resource], ...(name ? { resourceNames: [name] } : {}), verbs }
    })
}
