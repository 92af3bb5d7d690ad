import { type KeyedFunction, reconciler, setCondition } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import { CA_CERT, CA_KEY, caEntriesOf, type Projection, TenantProjection } from '../api/tenant-projection.ts'
import { readSource } from '../util/read-source.ts'
import { isOurs, judge, type ProjectionResult } from './plan/check.ts'
import { nextCheck } from './plan/next-check.ts'
import { RELEASE_LABEL, readDigest, readRivals } from './read.ts'
import { type CaContext, uses } from './uses.ts'
import { publish } from './write.ts'

/** Publishes a release's CA, without its key, as a Secret that the tenant may read. */
export const caCert: KeyedFunction = reconciler(TenantProjection, {
  ...uses,
  async reconcile(projection, c) {
    const { reason, message, warning } = await project(c, projection)
    if (warning) {
      await c.event(warning.about, { type: 'Warning', reason: warning.reason, message, component: 'cacert-controller' })
    }
    const observedGeneration = projection.metadata.generation
    const ready = { type: 'Ready', status: reason === 'Projected', reason, message, observedGeneration }
    const conditions = setCondition(projection.status?.conditions, ready, c.now())
    const stored = conditions.find(({ type }) => type === 'Ready')
    return c.done({
      status: { observedGeneration, conditions },
      after: nextCheck(stored, c.now(), c.settings.resyncMs),
    })
  },
})

async function project(c: CaContext, projection: Projection): Promise<ProjectionResult> {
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
  const rivals = await readRivals(c, projection, release)
  if (rivals.length > 0) {
    return {
      reason: 'ReleaseContested',
      message: `the CA of the release ${release} is also claimed by ${rivals.join(', ')}`,
    }
  }
  const sourceName = entry.sourceSecretName.trim()
  if (!sourceName) return { reason: 'SourceInvalid', message: 'sourceSecretName is empty' }
  const source = await readSource(c, { namespace: projection.metadata.namespace, name: sourceName })
  if (!source) return { reason: 'SourceNotFound', message: `the Secret ${sourceName} does not exist` }
  const secrets = { source, key: entry.sourceKey.trim() || CA_KEY, targetName, target }
  const result = judge(projection, secrets)
  if (result.bundle) await publish(c, projection, secrets, result.bundle, await readDigest(c, release))
  return result
}
