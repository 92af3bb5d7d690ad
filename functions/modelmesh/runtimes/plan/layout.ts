import type { EnvVar, VolumeMount } from 'ebbtide/types/core/v1'
import type { Config } from '../../api/config.ts'
import type { Runtime, RuntimeSpec } from '../../api/index.ts'

/** All that a runtime's Pod follows from. The runtime is valid. */
export interface PodFacts {
  readonly runtime: Runtime
  readonly config: Config
  readonly claims: readonly string[]
  /** The TLS Secret has a `ca.crt`. */
  readonly hasCa: boolean
}

export const PULLER_PORT = 8086
export const DROP_ALL = { capabilities: { drop: ['ALL'] } }
const TLS_DIRECTORY = '/opt/kserve/mmesh/tls'

export function hasPuller({ builtInAdapter, storageHelper }: RuntimeSpec): boolean {
  return !builtInAdapter && !storageHelper?.disabled
}

/** A repeated name replaces the earlier item in its place. */
export function byName<T extends { readonly name: string }>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [item.name, item])).values()]
}

/** In the order given, without those that have no value. */
export function variables(values: Readonly<Record<string, string | number | boolean | undefined>>): EnvVar[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : { name, value: String(value) }))
}

export function socketMount(directories: readonly string[], isNeeded = true): VolumeMount[] {
  return isNeeded ? directories.map((mountPath) => ({ name: 'domain-socket', mountPath })) : []
}

export function tlsMount({ tls }: Config): VolumeMount[] {
  return tls.secretName ? [{ name: 'tls-certs', mountPath: TLS_DIRECTORY, readOnly: true }] : []
}

export function tlsVariables({ config: { tls }, hasCa }: PodFacts): EnvVar[] {
  if (!tls.secretName) return []
  const certificate = `${TLS_DIRECTORY}/tls.crt`
  const clientAuth = tls.clientAuth.trim() || undefined
  return variables({
    MM_TLS_KEY_CERT_PATH: certificate,
    MM_TLS_PRIVATE_KEY_PATH: `${TLS_DIRECTORY}/tls.key`,
    MM_TLS_CLIENT_AUTH: clientAuth,
    MM_TLS_TRUST_CERT_PATH: clientAuth && (hasCa ? `${certificate},${TLS_DIRECTORY}/ca.crt` : certificate),
  })
}
