import { GenericKind, K8s, kind, RegisterKind } from 'kubernetes-fluent-client'
import { childOf, GROUP, namespace, PLURAL, queueFor, VERSION } from '../job.mjs'

/* An operator on Pepr's client. */

class Widget extends GenericKind {}
RegisterKind(Widget, { group: GROUP, version: VERSION, kind: 'Widget', plural: PLURAL })

const queue = queueFor(async (widget) => {
  await K8s(kind.ConfigMap).Apply(childOf(widget), { force: true })
  await K8s(Widget).PatchStatus({
    metadata: { namespace, name: widget.metadata.name },
    status: { value: widget.spec.value },
  })
})

await K8s(Widget).InNamespace(namespace).Watch(queue).start()
