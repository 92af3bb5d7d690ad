import { byteOrder, groupBy } from 'ebbtide'
import { METRICS } from './queries.ts'
import type { Reading } from './readings.ts'
import type { Variant } from './variant.ts'

const MAX_NAMES = 5

function modelNames(readings: readonly Reading[]): string {
  const names = [...new Set(readings.map(({ modelID }) => modelID))].sort(byteOrder)
  const shown = names.slice(0, MAX_NAMES).map((name) => JSON.stringify(name))
  return [...shown, ...(names.length > MAX_NAMES ? ['others'] : [])].join(', ')
}

/** Says why a variant has no series, from those that Prometheus does have. `ofPods` are those of its own pods. */
export function explainSilence(readings: readonly Reading[]): (variant: Variant, ofPods: readonly Reading[]) => string {
  let byNamespace: Map<string, { names: string; byModel: Map<string, Reading[]> }> | undefined

  function likelyCause({ namespace, modelID, target }: Variant, ofPods: readonly Reading[]): string {
    if (ofPods.length > 0) return `Its pods serve ${modelNames(ofPods)}: make the model id match`
    if (target.pending === target.current) return 'No replica is ready yet'
    // Built once, and only in a cycle that needs it.
    byNamespace ??= new Map(
      [...groupBy(readings, (reading) => reading.namespace)].map(([name, all]) => [
        name,
        { names: modelNames(all), byModel: groupBy(all, (reading) => reading.modelID) },
      ]),
    )
    const here = byNamespace.get(namespace)
    const ofModel = here?.byModel.get(modelID)
    if (ofModel?.some(({ pod }) => !pod)) return "The model's series have no pod label: add it in the scrape config"
    if (ofModel) return "Only other pods report this model: check that this workload's pods are scraped"
    if (byNamespace.get('')?.byModel.has(modelID))
      return "The model's series have no namespace label: add it in the scrape config"
    if (here) return `The models reported in this namespace are ${here.names}: check that its pods are scraped`
    return 'Nothing in this namespace reports them: check that the pods are scraped, with namespace and pod labels'
  }

  return (variant, ofPods) => {
    const { modelID, target } = variant
    const missing = `${METRICS.kv[0]} or ${METRICS.queue[0]} with model_name ${JSON.stringify(modelID)}`
    return `Prometheus has no ${missing} from a pod of ${target.kind} ${target.name}. ${likelyCause(variant, ofPods)}`
  }
}
