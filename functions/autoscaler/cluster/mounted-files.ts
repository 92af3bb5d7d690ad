import { posix } from 'node:path'
import type { ConfigMapProjection, Container, Volume } from 'ebbtide/types/core/v1'

export interface ConfigMapKey {
  readonly name: string
  readonly key: string
}

/** The ConfigMap keys that may be mounted as this file. A projected volume has several ConfigMaps. */
export function keysMountedAt(file: string, container: Container, volumes: readonly Volume[]): ConfigMapKey[] {
  // The image's own working directory is not in the Pod.
  if (!posix.isAbsolute(file) && !container.workingDir) return []
  const path = posix.resolve(container.workingDir ?? '/', file)
  const [mount] = (container.volumeMounts ?? [])
    .filter(({ mountPath }) => !posix.relative(mountPath, path).startsWith('../'))
    .sort((a, b) => b.mountPath.length - a.mountPath.length)
  if (!mount) return []
  const within = posix.join(mount.subPath ?? '', posix.relative(mount.mountPath, path))
  const { configMap, projected } = volumes.find(({ name }) => name === mount.name) ?? {}
  const sources: (ConfigMapProjection | undefined)[] = [
    configMap,
    ...(projected?.sources ?? []).map((each) => each.configMap),
  ]
  return sources.flatMap((source) => {
    const key = source?.items?.length ? source.items.find((item) => posix.normalize(item.path) === within)?.key : within
    return source?.name && key ? { name: source.name, key } : []
  })
}
