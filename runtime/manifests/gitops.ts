import type { Manifest } from './manifest.ts'

function annotated(manifest: Manifest, annotations: Record<string, string>): Manifest {
  const { metadata } = manifest
  return { ...manifest, metadata: { ...metadata, annotations: { ...metadata.annotations, ...annotations } } }
}

/** Argo CD syncs it before the workloads, and deletes it only once they have gone. */
export function syncedFirst(manifest: Manifest): Manifest {
  return annotated(manifest, { 'argocd.argoproj.io/sync-wave': '-1' })
}

/** For an object that holds users' data. Neither Helm, Argo CD nor Flux deletes or prunes it. */
export function keptOnRemoval(manifest: Manifest): Manifest {
  return annotated(syncedFirst(manifest), {
    'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
    'helm.sh/resource-policy': 'keep',
    'kustomize.toolkit.fluxcd.io/prune': 'disabled',
  })
}
