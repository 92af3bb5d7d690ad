import { messageOf } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import type { Reason } from '../../api/conditions.ts'
import { reportSupport } from '../../api/unsupported.ts'
import { connect, secretPlace } from '../../clients/connect.ts'
import { CATEGORY_KEY, type Prism } from '../../clients/prism/client.ts'
import { PrismError } from '../../clients/prism/errors.ts'
import { isInterruption, type Wait } from '../../errors.ts'
import { planDomains } from '../plan.ts'
import { checkDomains } from '../read.ts'
import { claim } from './claims.ts'
import { CATEGORY_CREATED, type ClusterRun } from './run.ts'

const CLIENT_INIT = 'PrismClientInit'
const BUNDLE_OWNED = 'TrustBundleSecretOwnerSet'
const DOMAINS_VALIDATED = 'FailureDomainsValidated'
/** Prism Central cannot be watched for the subnet or the Prism Element cluster that a domain lacks. */
const RECHECK_DOMAINS_MS = 60_000
/** Secrets are not watched, and one that is replaced whole loses the finalizer that keeps it for the cluster. */
const RECLAIM_MS = 3_600_000

export async function provision(run: ClusterRun, clusterName: string): Promise<Wait> {
  const { c, connections, object, conditions } = run
  reportSupport(conditions, object)
  // Whatever becomes of the Secret, an owner reference of CAPX's must come off the ConfigMap.
  await claimSecret(run).finally(() => claimBundle(run))
  const prism = await step(run, CLIENT_INIT, 'PrismClientInitFailed', () => connect(c, connections, object))
  if (object.status?.failureReason || object.status?.failureMessage) return undefined
  try {
    const isMisconfigured = await publishDomains(run, prism)
    if (!object.status?.ready) {
      const ensure = (): Promise<string> => prism.ensureCategory(CATEGORY_KEY, clusterName)
      await step(run, CATEGORY_CREATED, 'ClusterCategoryCreationFailed', ensure)
      run.changes.ready = true
    }
    if (isMisconfigured) return RECHECK_DOMAINS_MS
    return object.spec.prismCentral ? RECLAIM_MS : undefined
  } catch (error) {
    if (error instanceof PrismError && (error.details.status === 401 || error.details.isTls)) {
      conditions.unmet(CLIENT_INIT, 'PrismClientInitFailed', error.message)
    }
    throw error
  }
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

/** Returns whether a domain was left out because it is misconfigured. */
async function publishDomains({ c, object, changes, conditions }: ClusterRun, prism: Prism): Promise<boolean> {
  const { checks, error } = await checkDomains(c, prism, object)
  changes.failureDomains = planDomains(object, checks)
  const problems = checks.flatMap(({ problem }) => problem ?? [])
  const hasAny = checks.length > 0 || Boolean(object.spec.failureDomains?.length)
  // Of each pair, the second is what CAPX called it before 1.7.
  const some = [DOMAINS_VALIDATED, 'FailureDomainsReconciled']
  const none = ['NoFailureDomainsConfigured', 'NoFailureDomainsReconciled']
  for (const type of hasAny ? none : some) conditions.remove(type)
  for (const type of hasAny ? some : none) conditions.met(type)
  const misconfigured = problems.find(({ reason }) => reason === 'FailureDomainsMisconfigured')
  const worst = misconfigured ?? problems[0]
  const message = [...new Set(problems.map(({ message }) => message))].join('; ')
  if (worst) for (const type of some) conditions.unmet(type, worst.reason, message)
  if (error) throw error
  return misconfigured !== undefined
}
