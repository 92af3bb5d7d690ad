import { type KeyedFunction, type ReconcileContext, reconciler, setCondition } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import { ApplicationDefinition, ownersOf } from '../applications/definition.ts'
import { writeEach } from '../batch.ts'
import { HelmRelease } from '../kinds.ts'
import { APPS_GROUP, GROUP_LABEL, KIND_LABEL, PLATFORM_LABEL } from '../names.ts'
import { secretSettings } from '../settings.ts'
import { isOurs, judge, type ProjectionResult, type Secrets, TENANT_CA_LABEL } from './ca-check.ts'
import { CA_CERT, CA_KEY, caEntriesOf, type Projection, TenantProjection } from './projection.ts'
import { putSecret, SECRET_WRITES } from './secret.ts'
import { selectorsDigest } from './selectors-digest.ts'

const RELEASE_LABEL = 'helm.toolkit.fluxcd.io/name'
const DIGEST = 'internal.cozystack.io/ca-cert-selectors'
/** Only an edit of the projection can change these. */
const FINAL_REASONS = ['NoRelease', 'MultipleCACertProjections']

type Read = typeof Secret | typeof HelmRelease | typeof ApplicationDefinition
type Run = ReconcileContext<typeof TenantProjection, Read, never, typeof SECRET_WRITES>

/** Publishes a release's CA, without its key, as a Secret that the tenant may read. */
export const caCert: KeyedFunction = reconciler(TenantProjection, {
  reads: [
    Secret,
    TenantProjection.wakes('spec'),
    HelmRelease.optional().wakes('spec'),
    ApplicationDefinition.wakes('spec'),
  ],
  writes: SECRET_WRITES,
  settings: secretSettings,
  async reconcile(projection, c) {
    const { reason, message, warning } = await project(c, projection)
    if (warning) {
      await c.event(warning.about, { type: 'Warning', reason: warning.reason, message, component: 'cacert-controller' })
    }
    const observedGeneration = projection.metadata.generation
    const ready = { type: 'Ready', status: reason === 'Projected', reason, message, observedGeneration }
    return c.done({
      status: { observedGeneration, conditions: setCondition(projection.status?.conditions, ready, c.now()) },
      after: FINAL_REASONS.includes(reason) ? undefined : c.settings.resyncMs,
    })
  },
})

async function project(c: Run, projection: Projection): Promise<ProjectionResult> {
  const release = projection.metadata.labels?.[RELEASE_LABEL]
  if (!release) return { reason: 'NoRelease', message: `the label ${RELEASE_LABEL} is missing or empty` }
  const [entry, second] = caEntriesOf(projection)
  if (second) return { reason: 'MultipleCACertProjections', message: `more than one entry has the type ${CA_CERT}` }
  const targetName = `${release}.tenant-ca`
  const target = await c.get(Secret, targetName)
  if (!entry) {
    if (target && isOurs(target, projection) && !target.metadata.deletionTimestamp) await c.delete(target)
    return { reason: 'UnsupportedProjectionType', message: `no entry has the type ${CA_CERT}` }
  }
  const rivals = await c.collect(TenantProjection, { labels: { [RELEASE_LABEL]: release } }, (other) => {
    const { name, deletionTimestamp } = other.metadata
    return name !== projection.metadata.name && !deletionTimestamp && caEntriesOf(other).length > 0 ? name : undefined
  })
  if (rivals.length > 0) {
    return {
      reason: 'ReleaseContested',
      message: `the CA of the release ${release} is also claimed by ${rivals.join(', ')}`,
    }
  }
  const sourceName = entry.sourceSecretName.trim()
  if (!sourceName) return { reason: 'SourceInvalid', message: 'sourceSecretName is empty' }
  const source = await c.get(Secret, sourceName)
  if (!source) return { reason: 'SourceNotFound', message: `the Secret ${sourceName} does not exist` }
  const secrets = { source, key: entry.sourceKey.trim() || CA_KEY, targetName, target }
  const result = judge(projection, secrets)
  if (result.bundle) await publish(c, projection, secrets, result.bundle, await digestFor(c, release))
  return result
}

async function digestFor(c: Run, release: string): Promise<string> {
  const labels = (await c.get(HelmRelease, release))?.metadata.labels ?? {}
  const kind = labels[KIND_LABEL]
  if (!kind || !labels['apps.cozystack.io/application.name'] || labels[GROUP_LABEL] !== APPS_GROUP) return ''
  const owner = ownersOf(await c.list(ApplicationDefinition)).get(kind)
  return owner ? selectorsDigest(owner.spec.secrets) : ''
}

async function publish(
  c: Run,
  projection: Projection,
  secrets: Secrets,
  bundle: string,
  digest: string,
): Promise<void> {
  const { apiVersion, kind } = projection
  const { namespace, name, uid } = projection.metadata
  const { source, target, targetName } = secrets
  const wanted = {
    metadata: {
      name: targetName,
      labels: { [TENANT_CA_LABEL]: 'true', 'internal.cozystack.io/ca-cert-copy': 'true' },
      annotations: { 'internal.cozystack.io/ca-cert-source': `${namespace}/${source.metadata.name}`, [DIGEST]: digest },
      ownerReferences: [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: false }],
    },
    type: 'Opaque',
    data: { [CA_KEY]: Buffer.from(bundle).toString('base64') },
  }
  // Removing that label makes the platform's lineage webhook check again whether the tenant may read the Secret.
  const hasNewSelectors = (target?.metadata.annotations?.[DIGEST] ?? '') !== digest
  await writeEach([wanted], (secret) => putSecret(c, secret, target, hasNewSelectors ? PLATFORM_LABEL : undefined))
}
