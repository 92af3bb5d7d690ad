import { messageOf } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import type { Reason } from '../../api/conditions.ts'
import { reportSupport } from '../../api/unsupported.ts'
import { connect, secretPlace } from '../../clients/connect.ts'
import { PrismError } from '../../clients/prism/errors.ts'
import { isInterruption } from '../../errors.ts'
import { claim } from './claims.ts'
import { CATEGORY_CREATED, CATEGORY_KEY, type ClusterRun } from './run.ts'

const CLIENT_INIT = 'PrismClientInit'
const BUNDLE_OWNED = 'TrustBundleSecretOwnerSet'

export async function provision(run: ClusterRun, clusterName: string): Promise<void> {
  const { c, connections, object, conditions } = run
  reportSupport(conditions, object)
  // Whatever becomes of the Secret, an owner reference of CAPX's must come off the ConfigMap.
  await claimSecret(run).finally(() => claimBundle(run))
  const prism = await step(run, CLIENT_INIT, 'PrismClientInitFailed', () => connect(c, connections, object))
  if (object.status?.failureReason || object.status?.failureMessage) return
  publishFailureDomains(run)
  if (object.status?.ready) return
  try {
    const ensure = (): Promise<string> => prism.ensureCategory(CATEGORY_KEY, clusterName)
    await step(run, CATEGORY_CREATED, 'ClusterCategoryCreationFailed', ensure)
  } catch (error) {
    if (error instanceof PrismError && (error.details.status === 401 || error.details.isTls)) {
      conditions.unmet(CLIENT_INIT, 'PrismClientInitFailed', error.message)
    }
    throw error
  }
  run.changes.ready = true
}

/** Does some work, and sets a condition by how it went. */
async function step<T>({ conditions }: ClusterRun, type: string, reason: Reason, work: () => Promise<T>): Promise<T> {
  try {
    const result = await work()
    conditions.met(type)
    return result
  } catch (error) {
    if (!isInterruption(error)) conditions.unmet(type, reason, messageOf(error))
    throw error
  }
}

async function claimSecret(run: ClusterRun): Promise<void> {
  const { c, object } = run
  const { prismCentral } = object.spec
  await step(run, 'CredentialRefSecretOwnerSet', 'CredentialRefSecretOwnerSetFailed', async () => {
    if (!prismCentral) return
    if (!prismCentral.credentialRef) throw new Error('spec.prismCentral needs a credentialRef')
    await claim(c, object, Secret, secretPlace(prismCentral.credentialRef, object.metadata.namespace, c.settings))
  })
}

async function claimBundle(run: ClusterRun): Promise<void> {
  const { c, object } = run
  const bundle = object.spec.prismCentral?.additionalTrustBundle
  if (bundle?.kind !== 'ConfigMap') return run.conditions.remove(BUNDLE_OWNED)
  await step(run, BUNDLE_OWNED, 'TrustBundleSecretOwnerSetFailed', async () => {
    if (!bundle.name) throw new Error('a trust bundle of kind ConfigMap needs a name')
    await claim(c, object, ConfigMap, { namespace: bundle.namespace || object.metadata.namespace, name: bundle.name })
  })
}

function publishFailureDomains({ object, changes, conditions }: ClusterRun): void {
  const { failureDomains = [], controlPlaneFailureDomains = [] } = object.spec
  const entries = failureDomains.map(({ name, controlPlane = false }) => [name, { controlPlane }] as const)
  if (controlPlaneFailureDomains.length > 0) {
    // CAPX published those, and Cluster API moves control planes out of a domain that leaves the status.
    if (entries.length > 0)
      changes.failureDomains = { ...object.status?.failureDomains, ...Object.fromEntries(entries) }
    conditions.remove('NoFailureDomainsReconciled')
    return
  }
  const hasAny = entries.length > 0
  changes.failureDomains = hasAny ? Object.fromEntries(entries) : undefined
  conditions.met(hasAny ? 'FailureDomainsReconciled' : 'NoFailureDomainsReconciled')
  conditions.remove(hasAny ? 'NoFailureDomainsReconciled' : 'FailureDomainsReconciled')
}
