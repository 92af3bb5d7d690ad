import {
  CoreV1Api,
  CustomObjectsApi,
  KubeConfig,
  makeInformer,
  PatchStrategy,
  setHeaderOptions,
} from '@kubernetes/client-node'
import { childOf, GROUP, namespace, PLURAL, queueFor, VERSION } from './job.mjs'

/* An operator on the official client's informer and generated APIs. */

const config = new KubeConfig()
config.loadFromDefault()
const [core, custom] = [config.makeApiClient(CoreV1Api), config.makeApiClient(CustomObjectsApi)]
const widgets = { group: GROUP, version: VERSION, namespace, plural: PLURAL }

const queue = queueFor(async (widget) => {
  const { name } = widget.metadata
  await core.patchNamespacedConfigMap(
    { namespace, name, body: childOf(widget), fieldManager: 'informer', force: true },
    setHeaderOptions('Content-Type', PatchStrategy.ServerSideApply),
  )
  await custom.patchNamespacedCustomObjectStatus(
    { ...widgets, name, body: { status: { value: widget.spec.value } } },
    setHeaderOptions('Content-Type', PatchStrategy.MergePatch),
  )
})

const path = `/apis/${GROUP}/${VERSION}/namespaces/${namespace}/${PLURAL}`
const informer = makeInformer(config, path, () => custom.listNamespacedCustomObject(widgets))
informer.on('add', queue)
informer.on('update', queue)
informer.on('error', () => setTimeout(() => informer.start(), 1000))
await informer.start()
console.log('listed')
