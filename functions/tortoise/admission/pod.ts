import { type AdmissionContext, controllerOf, type Metadata, messageOf, mutator } from 'ebbtide'
import { Deployment, Pod, ReplicaSet } from 'ebbtide/kinds'
import { resize } from '../decide/resize.ts'
import { type Requests, stateOf } from '../decide/state.ts'
import { OVERRIDE_KINDS, overrideOf } from '../override.ts'
import { configOf, type TortoiseSettings, tortoiseSettings } from '../settings.ts'
import { modeOf } from '../tortoise.ts'
import { AnyTortoise, firstClaiming } from './owner.ts'

const ANNOTATION = 'tortoise.autoscaling.mercari.com/pod-mutation'
const READS = [AnyTortoise, ReplicaSet, Deployment, ...OVERRIDE_KINDS] as const

type Reviewing = AdmissionContext<typeof Pod, (typeof READS)[number], Record<never, never>, TortoiseSettings>

interface Finding {
  readonly note: string
  readonly requests?: Requests
}

const NO_DEPLOYMENT: Finding = { note: 'unchanged: the Pod does not belong to a Deployment' }

/** Gives a new Pod the stored requests. It never stands in a Pod's way. */
export const mutatePod = mutator(Pod, {
  path: '/mutate--v1-pod',
  operations: ['CREATE'],
  failurePolicy: 'Ignore',
  // Webhooks are called in order of name, and Istio's, which adds its sidecar, comes after ours.
  reinvoke: true,
  reads: READS,
  settings: tortoiseSettings,
  async mutate(pod, c) {
    try {
      const finding = await findRequests(c, pod.metadata)
      if (!finding || !pod.spec) return pod
      const { note, requests } = finding
      const config = configOf(c.settings)
      const containers = pod.spec.containers.map((each) => (requests ? resize(each, requests, config) : each))
      const annotations = { ...pod.metadata.annotations, [ANNOTATION]: note }
      return { ...pod, metadata: { ...pod.metadata, annotations }, spec: { ...pod.spec, containers } }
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
async function findRequests(c: Reviewing, pod: Partial<Metadata>): Promise<Finding | undefined> {
  const replicaSetName = controllerNamed('ReplicaSet', pod)
  if (replicaSetName === undefined) return NO_DEPLOYMENT
  const [replicaSet, tortoises] = await Promise.all([c.get(ReplicaSet, replicaSetName), c.list(AnyTortoise)])
  if (!replicaSet) return undefined
  const name = controllerNamed('Deployment', replicaSet.metadata)
  if (name === undefined) return NO_DEPLOYMENT
  if (tortoises.length === 0) return undefined

  const tortoise = firstClaiming(tortoises, ({ status }) => status?.targets?.scaleTargetRef.name === name)
  const isOn = tortoise !== undefined && modeOf(tortoise.spec) !== 'Off'
  const [deployment, obstacle] = await Promise.all([
    c.get(Deployment, name),
    isOn ? overrideOf(c, configOf(c.settings), tortoise) : 'updateMode is Off',
  ])
  if (!deployment) return undefined
  if (!tortoise) return { note: `unchanged: no Tortoise targets the Deployment ${name}` }
  const subject = `the Tortoise ${tortoise.metadata.name}`
  if (obstacle) return { note: `unchanged: ${subject} applies nothing (${obstacle})` }
  const { phase, requests } = stateOf(tortoise.status)
  if (['', 'Initializing', 'GatheringData'].includes(phase)) return { note: `unchanged: ${subject} is gathering data` }
  return { note: `sized by ${subject}`, requests }
}
