import type { FunctionSet } from '../api/function-set.ts'
import { crdName } from '../kube/definitions.ts'
import type { Manifest } from '../manifests/manifest.ts'
import type { ControlPlane } from '../sandbox/control-plane.ts'
import { applyManifests } from '../sandbox/install.ts'
import { waitFor } from '../sandbox/waiting.ts'
import { isJsonObject, type JsonObject } from '../util/json.ts'
import { fieldOf } from '../util/rebase.ts'

/** Points the CRDs of several versions at a bridge on loopback, and resolves once the API server has loaded that. */
export async function registerConversions(
  plane: ControlPlane,
  set: FunctionSet,
  crds: readonly Manifest[],
  { url, caBundle }: { readonly url: string; readonly caBundle: string },
): Promise<void> {
  // The API server does not say when it has loaded a CRD, but it shows the categories in discovery only after that.
  const marker = `sandbox-${new URL(url).port}`
  for (const [name, declared] of set.versions) {
    const crd = crds.find(({ metadata }) => metadata.name === crdName(declared.hub))
    if (!crd || !isJsonObject(crd.spec)) continue
    const names = crd.spec.names as JsonObject & { categories?: string[] }
    const webhook = { conversionReviewVersions: ['v1'], clientConfig: { url: `${url}/${name}`, caBundle } }
    const spec = {
      ...crd.spec,
      names: { ...names, categories: [...(names.categories ?? []), marker] },
      conversion: { strategy: 'Webhook', webhook },
    }
    await applyManifests(plane, [{ ...crd, spec }])
    await waitFor(`the API server to load ${crd.metadata.name}`, async () => {
      const found = await plane.kube.request('discover', { method: 'GET', path: `/apis/${declared.hub.apiVersion}` })
      const own = [found.resources].flat().find((each) => fieldOf(each, 'name') === declared.hub.plural)
      return [fieldOf(own, 'categories')].flat().includes(marker)
    })
  }
}
