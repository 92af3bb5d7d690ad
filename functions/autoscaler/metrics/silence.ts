import { byteOrder, groupBy } from 'ebbtide'
import { type Reason, reasons } from '../model/reason.ts'
import type { Reading } from '../model/sample.ts'
import { type ServedVariant, seriesFor } from '../model/server.ts'

const MAX_NAMES = 5

type Models = { models: readonly string[] }

function listed({ models }: Models): string {
  const shown = models.slice(0, MAX_NAMES).map((name) => JSON.stringify(name))
  return [...shown, ...(models.length > MAX_NAMES ? ['others'] : [])].join(', ')
}

const because = reasons({
  NoSeries: ({
    series,
    model,
    workload,
    causes,
  }: {
    series: string[]
    model: string[]
    workload: string
    causes: Reason[]
  }) => {
    const named = model.length > 0 ? ` with ${model[0]} ${JSON.stringify(model[1])}` : ''
    const sentences = causes.map((cause) => cause.describe()).join('. ')
    return `Prometheus has no ${series.join(' or ')}${named} from a pod of ${workload}. ${sentences}`
  },
  OtherServer: ({ server }: { server: string }) => `Its pods run ${server}: set the label llm-d.ai/engine-type to that`,
  PodsNotScraped: () => 'Check that its pods are scraped, with namespace and pod labels',
  MetricsOff: ({ server, needed }: { server: string; needed: string }) => `The metrics of ${server} need ${needed}`,
  ServerAssumed: ({ server }: { server: string }) =>
    `If they do not run ${server}, name their server in the label llm-d.ai/engine-type`,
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
  return [...new Set(readings.flatMap(({ modelID }) => modelID || []))].sort(byteOrder)
}

/** Says why a variant has no series, from those that Prometheus does have. `ofPods` are those of its own Pods. */
export function explainSilence(
  readings: readonly Reading[],
): (variant: ServedVariant, ofPods: readonly Reading[]) => Reason {
  let byNamespace: Map<string, { models: string[]; byModel: Map<string, Reading[]> }> | undefined

  function likelyCause({ namespace, modelID, server, model }: ServedVariant): Reason {
    if (!server.modelLabel || model) return because.PodsNotScraped()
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
    return here?.models.length ? because.OnlyOtherModels({ models: here.models }) : because.NothingScraped()
  }

  function causesFor(variant: ServedVariant, ofPods: readonly Reading[]): Reason[] {
    const { name: server, howToEnable: needed, toldBy } = variant.server
    const ofServer = ofPods.filter((reading) => reading.server === server)
    if (ofServer.length > 0) return [because.OtherModelServed({ models: modelsIn(ofServer) })]
    if (variant.target.pending === variant.target.current) return [because.NoneReady()]
    const other = ofPods.find(({ kv = 0, queue = 0 }) => kv > 0 || queue > 0)
    if (other) return [because.OtherServer({ server: other.server })]
    return [
      likelyCause(variant),
      ...(needed ? [because.MetricsOff({ server, needed })] : []),
      ...(toldBy === 'default' ? [because.ServerAssumed({ server })] : []),
    ]
  }

  return (variant, ofPods) => {
    const { modelID, target, server } = variant
    return because.NoSeries({
      series: [seriesFor(server, 'kv'), seriesFor(server, 'queue')],
      model: server.modelLabel && !variant.model ? [server.modelLabel, modelID] : [],
      workload: `${target.kind} ${target.name}`,
      causes: causesFor(variant, ofPods),
    })
  }
}
