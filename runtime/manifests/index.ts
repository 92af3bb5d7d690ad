import { crdsOf } from './crd.ts'
import { brokerTriggers, sinkBinding } from './eventing.ts'
import { keptOnRemoval, syncedFirst } from './gitops.ts'
import type { Manifest } from './manifest.ts'
import { metricsAccess, monitoringOf } from './monitoring.ts'
import { networkPolicies } from './network.ts'
import { labelsOf, metricsSecretOf, namesIn, type Plan } from './plan.ts'
import { rbacOf } from './rbac.ts'
import { triggersOf } from './triggers.ts'
import { webhooksOf } from './webhooks.ts'
import { bridgeWorkload, functionWorkloads, sourceWorkload } from './workloads.ts'

export type Section = (plan: Plan) => Manifest[]

export function labelled(section: Section): Section {
  return (plan) =>
    section(plan).map((each) => ({
      ...each,
      metadata: { ...each.metadata, labels: { ...labelsOf(plan), ...each.metadata.labels } },
    }))
}

/**
 * All of an installation but its namespace, in an order that applies cleanly: nothing comes before what it needs, and
 * webhooks come last. Each is a file of a chart.
 */
export const SECTIONS: Readonly<Record<string, Section>> = {
  // They have no labels, so that deleting by label spares them and the data in them.
  crds: (plan) => (plan.hasCrds ? crdsOf(plan.set, plan).map(keptOnRemoval) : []),
  rbac: labelled((plan) => permissions(plan).map(syncedFirst)),
  secrets: labelled((plan) => certificateSecrets(plan).map(syncedFirst)),
  'metrics-access': labelled(metricsAccess),
  'network-policies': labelled(networkPolicies),
  // First, so that the functions' first Pods have their sink already.
  'sink-binding': labelled(sinkBinding),
  functions: labelled(functionWorkloads),
  bridge: labelled(bridgeWorkload),
  sources: labelled(sourceWorkload),
  schedules: labelled(triggersOf),
  triggers: labelled(brokerTriggers),
  monitoring: labelled(monitoringOf),
  webhooks: labelled((plan) => webhooksOf(plan.set, plan)),
}

export function manifestsOf(plan: Plan): Manifest[] {
  return Object.values(SECTIONS).flatMap((section) => section(plan))
}

function permissions(plan: Plan): Manifest[] {
  const { set, secureMetrics, leaderLease } = plan
  const metricsSecret = metricsSecretOf(plan)
  return rbacOf(set, plan, { authentication: true, issuedCertificate: true, secureMetrics, leaderLease, metricsSecret })
}

/** The bridge fills these. They are listed so that their private keys go when the installation does. */
function certificateSecrets(plan: Plan): Manifest[] {
  const names = [plan.description.admission.length > 0 && namesIn(plan).webhookSecret, metricsSecretOf(plan)]
  return names.flatMap((name) =>
    name ? { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace: plan.namespace } } : [],
  )
}
