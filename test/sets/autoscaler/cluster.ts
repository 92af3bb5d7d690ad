import { Node } from 'ebbtide/kinds'
import { ScaledObject } from '../../../functions/autoscaler/api/kinds.ts'
import { referenceCrds } from '../../support/cases.ts'
import { define } from './fakes.ts'

/** What surrounds a fleet in a sandbox: other projects' kinds, nodes and Events. */
export function clusterOf(sandbox) {
  const install = (kind) =>
    define(sandbox, kind, referenceCrds(`autoscaler/${kind.apiVersion.split('/')[0]}_${kind.plural}.yaml`)?.[0])
  const reasons = async (namespace, name) => (await sandbox.events(namespace, name)).map(({ reason }) => reason).sort()

  /** Nodes that only an autoscaler with the returned settings sees. */
  async function addNodes(instance, gpusByProduct) {
    for (const [product, gpus] of Object.entries(gpusByProduct)) {
      const metadata = {
        name: `${instance}-${product.toLowerCase()}`,
        labels: { instance, 'nvidia.com/gpu.product': `NVIDIA-${product}` },
      }
      await sandbox.kube.create(Node, { metadata, status: { allocatable: { 'nvidia.com/gpu': String(gpus) } } })
    }
    return { WATCH_NAMESPACE: '', CONTROLLER_INSTANCE: instance, WVA_NODE_SELECTOR: `instance=${instance}` }
  }
  const ofInstance = (instance) => ({ labels: { 'wva.llmd.ai/controller-instance': instance } })

  const annotationsFor = (model) => ({ 'llm-d.ai/managed': 'true', 'llm-d.ai/model-id': model })
  const addScaledObject = (metadata) =>
    sandbox.kube.create(ScaledObject, {
      metadata: { ...metadata, annotations: annotationsFor(metadata.name) },
      spec: { scaleTargetRef: { name: metadata.name }, triggers: [{ type: 'prometheus', metadata: {} }] },
    })

  return { install, reasons, addNodes, ofInstance, annotationsFor, addScaledObject }
}
