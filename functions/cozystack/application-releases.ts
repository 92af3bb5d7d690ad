import { type KeyedFunction, type ObjectOf, reconciler } from 'ebbtide'
import { ApplicationDefinition, type Definition, ownersOf } from './api/application-definition.ts'
import { HelmRelease } from './api/flux.ts'
import { APPS_GROUP, GROUP_LABEL, isLabelValue, KIND_LABEL, VALUES_SECRET } from './api/names.ts'
import { writeEach } from './util/batch.ts'

const DISABLE_WAIT = 'release.cozystack.io/helm-install-disable-wait'

/** Changes a HelmRelease, in place, to what its ApplicationDefinition asks for. */
export function align(release: ObjectOf<typeof HelmRelease>, definition: Definition): void {
  const { chartRef, labels } = definition.spec.release
  release.spec ??= {}
  const { metadata, spec } = release
  if ((['kind', 'name', 'namespace'] as const).some((field) => spec.chartRef?.[field] !== chartRef[field])) {
    spec.chartRef = chartRef
    delete spec.chart
  }
  spec.valuesFrom = [{ kind: 'Secret', name: VALUES_SECRET.name }]
  const disableWait = definition.metadata.annotations?.[DISABLE_WAIT]?.trim().toLowerCase() || 'false'
  for (const action of ['install', 'upgrade'] as const) {
    if (disableWait === 'true') spec[action] = { ...spec[action], disableWait: true }
    else if (disableWait === 'false' && spec[action]?.disableWait) delete spec[action].disableWait
  }
  metadata.labels = { ...metadata.labels, ...labels }
}

/** HelmReleases do not trigger it: the platform's API server writes them, and the two would race over every new one. */
export const releaseKeeper: KeyedFunction = reconciler(ApplicationDefinition, {
  reads: [ApplicationDefinition.wakes('spec'), HelmRelease.wakes('never')],
  writes: { patch: [HelmRelease] },
  timeout: '2m',
  async reconcile(definition, c) {
    const { kind } = definition.spec.application
    const owner = ownersOf(await c.list(ApplicationDefinition)).get(kind)
    if (!owner) return
    if (owner.metadata.uid !== definition.metadata.uid) {
      return c.event(definition, {
        type: 'Warning',
        reason: 'KindClaimed',
        message: `the kind ${kind} belongs to the older ApplicationDefinition ${owner.metadata.name}, so this one changes no release`,
        component: 'applicationdefinition-helm-reconciler',
      })
    }
    if (!definition.spec.release.chartRef.namespace || !isLabelValue(kind)) return
    const releases = await c.list(HelmRelease, { labels: { [KIND_LABEL]: kind, [GROUP_LABEL]: APPS_GROUP } })
    await writeEach(releases, (release) => c.patch(release, (copy) => align(copy, definition)))
  },
})
