import { byteOrder, groupBy } from 'ebbtide'
import { type Reason, reasons } from '../model/reason.ts'
import type { Reading } from '../model/sample.ts'
import type { Variant } from '../model/variant.ts'
import { METRICS } from './queries.ts'

const MAX_NAMES = 5

type Models = { models: readonly string[] }

function listed({ models }: Models): string {
  const shown = models.slice(0, MAX_NAMES).map((name) => JSON.stringify(name))
  return [...shown, ...(models.length > MAX_NAMES ? ['others'] : [])].join(', ')
}

const because = reasons({
  NoSeries: (of: { series: string[]; modelID: string; workload: string; cause: Reason }) =>
    `Prometheus has no ${of.series.join(' or ')} with model_name ${JSON.stringify(of.modelID)} from a pod of ${of.workload}. ${of.cause.describe()}`,
  OtherModelServed: (figures: Models) => `Its pods serve ${listed(figures)}: make the model id match`,
  NoneReady: () => 'No replica is ready yet',
  NoPodLabel: () => "The model's series have no pod label: add it in the scrape config",
  OnlyOtherPods: () => "Only other pods report this model: check that this workload's pods are scraped",
  NoNamespaceLabel: () => "The model's series have no namespace label: add it in the scrape config",
  OnlyOtherModels: (figures: Models) =>
    `The models reported in this namespace are ${listed(figures)}: check that its pods are scraped`,
  NothingScraped: () =>
    'Nothing in this namespace reports them: check that the pods are scraped, with namespace and pod labels',
})

function modelsIn(readings: readonly Reading[]): string[] {
  return [...new Set(readings.map(({ modelID }) => modelID))].sort(byteOrder)
}

/** Says why a variant has no series, from those that Prometheus does have. `ofPods` are those of its own Pods. */
export function explainSilence(readings: readonly Reading[]): (variant: Variant, ofPods: readonly Reading[]) => Reason {
  let byNamespace: Map<string, { models: string[]; byModel: Map<string, Reading[]> }> | undefined

  function likelyCause({ namespace, modelID, target }: Variant, ofPods: readonly Reading[]): Reason {
    if (ofPods.length > 0) return because.OtherModelServed({ models: modelsIn(ofPods) })
    if (target.pending === target.current) return because.NoneReady()
    // Built once, and only in a cycle that needs it.
    byNamespace ??= new Map(
      [...groupBy(readings, (reading) => reading.namespace)].map(([name, all]) => [
        name,
        { models: modelsIn(all).slice(0, MAX_NAMES + 1), byModel: groupBy(all, (reading) => reading.modelID) },
      ]),
    )
    const here = byNamespace.get(namespace)
    const ofModel = here?.byModel.get(modelID)
    if (ofModel?.some(({ pod }) => !pod)) return because.NoPodLabel()
    if (ofModel) return because.OnlyOtherPods()
    if (byNamespace.get('')?.byModel.has(modelID)) return because.NoNamespaceLabel()
    return here ? because.OnlyOtherModels({ models: here.models }) : because.NothingScraped()
  }

  return (variant, ofPods) => {
    const { modelID, target } = variant
    const [series, workload] = [[METRICS.kv[0], METRICS.queue[0]], `${target.kind} ${target.name}`]
    return because.NoSeries({ series, modelID, workload, cause: likelyCause(variant, ofPods) })
  }
}
