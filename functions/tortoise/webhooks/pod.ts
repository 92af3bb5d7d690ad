import { type ContextOf, controllerOf, type Metadata, messageOf, mutator } from 'ebbtide'
import { Deployment, Pod, ReplicaSet } from 'ebbtide/kinds'
import { POD_NOTE } from '../api/pod-note.ts'
import { modeOf } from '../api/tortoise.ts'
import { configOf, tortoiseSettings } from '../settings.ts'
import type { SizedSpec } from '../tortoise/plan/constraints.ts'
import { fitPod } from '../tortoise/plan/fit.ts'
import { requestsForPod } from '../tortoise/plan/pod-requests.ts'
import { CONSTRAINT_KINDS, readConstraints } from '../tortoise/read/constraints.ts'
import { OVERRIDE_KINDS, overrideOf } from '../tortoise/read/override.ts'
import { AnyTortoise, findClaimant } from './owner.ts'

const uses = {
  reads: [AnyTortoise, ReplicaSet, Deployment, ...OVERRIDE_KINDS, ...CONSTRAINT_KINDS],
  settings: tortoiseSettings,
}

type Reviewing = ContextOf<typeof uses, typeof Pod, 'admission'>

interface Finding {
  readonly note: string
  readonly spec?: SizedSpec
}

const NO_DEPLOYMENT: Finding = { note: 'unchanged: the Pod does not belong to a Deployment' }

/** Gives a new Pod the stored requests. It never refuses a Pod. */
export const mutatePod = mutator(Pod, {
  path: '/mutate--v1-pod',
  operations: ['CREATE'],
  failurePolicy: 'Ignore',
  // Webhooks are called in order of name, and Istio's, which adds its sidecar, comes after ours.
  reinvoke: true,
  onlyBeside: AnyTortoise,
  ...uses,
  async mutate(pod, c) {
    try {
      const finding = pod.spec && (await size(c, pod.metadata, pod.spec))
      if (!finding) return pod
      const annotations = { ...pod.metadata.annotations, [POD_NOTE]: finding.note }
      return { ...pod, metadata: { ...pod.metadata, annotations }, spec: finding.spec ?? pod.spec }
    } catch (error) {
      c.log.warn({ error: messageOf(error) }, 'admitted the Pod as it is')
      return pod
    }
  },
})

function controllerNamed(kind: string, metadata: Partial<Metadata>): string | undefined {
  const owner = controllerOf(metadata)
  return owner?.kind === kind && owner.apiVersion.startsWith('apps/') ? owner.name : undefined
}

/** Every Pod in the cluster waits for this, so reads that do not depend on each other go out together. */
async function size(c: Reviewing, metadata: Partial<Metadata>, given: SizedSpec): Promise<Finding | undefined> {
  const replicaSetName = controllerNamed('ReplicaSet', metadata)
  if (replicaSetName === undefined) return NO_DEPLOYMENT
  const replicaSet = await c.get(ReplicaSet, replicaSetName)
  if (!replicaSet) return undefined
  const name = controllerNamed('Deployment', replicaSet.metadata)
  if (name === undefined) return NO_DEPLOYMENT

  const [deployment, { tortoise, hasSeenAny }] = await Promise.all([
    c.get(Deployment, name),
    findClaimant(c, name, ({ status }) => status?.targets?.scaleTargetRef.name === name),
  ])
  if (!deployment || !hasSeenAny) return undefined
  if (!tortoise) return { note: `unchanged: no Tortoise targets the Deployment ${name}` }
  const subject = `the Tortoise ${tortoise.metadata.name}`
  if (modeOf(tortoise.spec) === 'Off') return { note: `unchanged: ${subject} applies nothing (updateMode is Off)` }

  const config = configOf(c.settings)
  const [override, constraints] = await Promise.all([overrideOf(c, config, tortoise), readConstraints(c)])
  if (override) return { note: `unchanged: ${subject} applies nothing (${override})` }
  if (['', 'Initializing', 'GatheringData'].includes(tortoise.status?.tortoisePhase ?? '')) {
    return { note: `unchanged: ${subject} is gathering data` }
  }
  const { labels, annotations } = metadata
  const wanted = requestsForPod(tortoise, { metadata: { labels, annotations }, spec: given }, config, c.now().getTime())
  const { spec, limitedBy } = fitPod(given, wanted, config, constraints)
  return { note: `sized by ${subject}${limitedBy ? `, within ${limitedBy}` : ''}`, spec }
}
