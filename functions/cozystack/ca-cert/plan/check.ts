import { type StoredSecret, valueIn } from '../../api/secret.ts'
import { CA_KEY, type Projection, TenantProjection } from '../../api/tenant-projection.ts'
import { holdsPrivateKey, reencodeChain } from './pem.ts'

export const TENANT_CA_LABEL = 'internal.cozystack.io/tenant-ca'

export interface ProjectionResult {
  readonly reason: string
  /** Names objects and keys, and never quotes a value. */
  readonly message: string
  readonly warning?: { readonly about: StoredSecret; readonly reason: string }
  /** What to publish. */
  readonly bundle?: string
}

export interface Secrets {
  readonly source: StoredSecret
  readonly key: string
  readonly targetName: string
  readonly target: StoredSecret | undefined
}

/** Matches the owner by name, so that it survives the projection being recreated. Anyone can set a label. */
export function isOurs({ type, metadata }: StoredSecret, projection: Projection): boolean {
  const { apiVersion, kind } = TenantProjection
  const isOwned = metadata.ownerReferences?.some(
    (owner) => owner.apiVersion === apiVersion && owner.kind === kind && owner.name === projection.metadata.name,
  )
  return type === 'Opaque' && isOwned === true
}

export function judge(projection: Projection, { source, key, targetName, target }: Secrets): ProjectionResult {
  if (source.metadata.name === targetName) return judgeInPlace(source)
  const place = `the key ${key} of the Secret ${source.metadata.name}`
  const rejected = (reason: string, why: string): ProjectionResult => ({
    reason: 'SourceRejected',
    message: `${place} ${why}, and is not published`,
    warning: { about: source, reason },
  })
  const value = valueIn(source, key)
  if (!value?.trim()) return { reason: 'SourceNotReady', message: `${place} is absent or blank` }
  if (holdsPrivateKey(value)) return rejected('CACertPrivateKeyRefused', 'holds a private key')
  const bundle = reencodeChain(value)
  if (!bundle) return rejected('CACertInvalid', 'is not a chain of PEM certificates')
  if (target && !isOurs(target, projection)) {
    return {
      reason: 'ProjectionCollision',
      message: `the Secret ${targetName} exists and does not belong to the TenantProjection ${projection.metadata.name}`,
      warning: { about: target, reason: 'CACertSecretCollision' },
    }
  }
  if (target?.metadata.deletionTimestamp) {
    return { reason: 'ProjectionTerminating', message: `the Secret ${targetName} is being deleted` }
  }
  return { reason: 'Projected', message: `${place} is published as the Secret ${targetName}`, bundle }
}

/** For a source that already has the name under which it would be published. */
function judgeInPlace(source: StoredSecret): ProjectionResult {
  const { name, labels } = source.metadata
  const keys = Object.keys(source.data ?? {})
  if (keys.some((key) => holdsPrivateKey(valueIn(source, key) ?? ''))) {
    return {
      reason: 'CanonicalNameOccupied',
      message: `the Secret ${name} holds a private key under the name that is kept for a key-free bundle: rename it`,
      warning: { about: source, reason: 'CACertCanonicalNameOccupied' },
    }
  }
  const message = `the Secret ${name} is its own projection`
  const isBundle = keys.length === 1 && reencodeChain(valueIn(source, CA_KEY) ?? '') !== undefined
  if (source.type === 'Opaque' && isBundle && labels?.[TENANT_CA_LABEL] === 'true')
    return { reason: 'Projected', message }
  return {
    reason: 'Projected',
    message: `${message}, so it should be Opaque, hold only a valid ${CA_KEY} and have the label ${TENANT_CA_LABEL}=true`,
    warning: { about: source, reason: 'CACertCanonicalNameContract' },
  }
}
