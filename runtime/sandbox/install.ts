import { z } from 'zod'
import type { KubeClient } from '../kube/client.ts'
import type { KubeObject, ObjectRef, TypedKind } from '../kube/objects.ts'
import type { Manifest } from '../manifests/manifest.ts'
import type { ControlPlane } from './control-plane.ts'
import { waitFor } from './waiting.ts'

const Discovery = z.object({
  resources: z.array(z.object({ name: z.string(), kind: z.string(), namespaced: z.boolean() })),
})

/** Asks the API server for a kind's plural and scope, waiting for one whose CRD has just been applied. */
function discover(
  kube: KubeClient,
  { apiVersion, kind }: Pick<Manifest, 'apiVersion' | 'kind'>,
): Promise<TypedKind<KubeObject, Manifest>> {
  const path = `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`
  const find = async (): Promise<TypedKind<KubeObject, Manifest> | undefined> => {
    const { resources } = Discovery.parse(await kube.request(`discover ${apiVersion}`, { method: 'GET', path }))
    const found = resources.find((resource) => resource.kind === kind && !resource.name.includes('/'))
    return found && { apiVersion, kind, plural: found.name, namespaced: found.namespaced }
  }
  return waitFor(`the API server to serve ${apiVersion}/${kind}`, find, '20s')
}

const CrdSpec = z.object({
  group: z.string(),
  names: z.object({ kind: z.string() }),
  versions: z.array(z.object({ name: z.string(), served: z.boolean() })),
})

/** Applies objects in order, as the administrator, and waits until the kinds that they define are served. */
export async function applyManifests(plane: ControlPlane, manifests: readonly Manifest[]): Promise<void> {
  const { kube } = plane
  let hasNewKinds = false
  for (const manifest of manifests) {
    const kind = await discover(kube, manifest)
    const metadata = { ...(kind.namespaced ? { namespace: 'default' } : {}), ...manifest.metadata }
    const isDefinition = manifest.kind === 'CustomResourceDefinition'
    hasNewKinds ||= isDefinition && !(await kube.get(kind, metadata))
    await kube.apply(kind, { ...manifest, metadata })
    if (!isDefinition) continue
    const { group, names, versions } = CrdSpec.parse(manifest.spec)
    for (const { name } of versions.filter(({ served }) => served))
      await discover(kube, { apiVersion: `${group}/${name}`, kind: names.kind })
  }
  if (hasNewKinds) await plane.restartControllers()
}

const TokenRequest = z.object({ status: z.object({ token: z.string() }) })

/** A real ServiceAccount token, for the API server or for another audience. */
export async function tokenFor(kube: KubeClient, { namespace, name }: ObjectRef, audience?: string): Promise<string> {
  const answer = await kube.request(`get a token for ${name}`, {
    method: 'POST',
    path: `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`,
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ spec: { audiences: audience ? [audience] : [], expirationSeconds: 30 * 86_400 } }),
  })
  return TokenRequest.parse(answer).status.token
}

const Binding = z.object({
  kind: z.enum(['RoleBinding', 'ClusterRoleBinding']),
  roleRef: z.object({ name: z.string() }),
  subjects: z.tuple([z.object({ name: z.string(), namespace: z.string() })]),
})
const Rule = z.object({
  apiGroups: z.tuple([z.string()]),
  resources: z.tuple([z.string()]),
  resourceNames: z.tuple([z.string()]).optional(),
  verbs: z.array(z.string()),
})

/** The authorizer hears of a new binding a moment after it is stored. */
export async function waitForPermissions(kube: KubeClient, manifests: readonly Manifest[]): Promise<void> {
  for (const [index, manifest] of manifests.entries()) {
    const binding = Binding.safeParse(manifest).data
    const rule = z
      .array(Rule)
      .safeParse(manifests[index - 1]?.rules)
      .data?.at(-1)
    if (!binding || !rule) continue
    const [{ namespace, name }] = binding.subjects
    const [resource, subresource] = rule.resources[0].split('/')
    const spec = {
      user: `system:serviceaccount:${namespace}:${name}`,
      resourceAttributes: {
        ...{ group: rule.apiGroups[0], resource, subresource, verb: rule.verbs[0] },
        ...{ name: rule.resourceNames?.[0], namespace: manifest.metadata.namespace },
      },
    }
    await waitFor(`${binding.roleRef.name} to take effect`, async () => {
      const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews'
      const request = {
        method: 'POST',
        path,
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ spec }),
      } as const
      return (await kube.request<{ status: { allowed: boolean } }>('review access', request)).status.allowed
    })
  }
}
