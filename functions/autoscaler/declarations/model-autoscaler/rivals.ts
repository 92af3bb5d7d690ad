import { byteOrder, formatDuration } from 'ebbtide'
import { type Model, type VariantSpec, variantStatusIn } from '../../api/model-autoscaler.ts'
import { GIVES_WAY_MS, isContested } from '../../api/model-status/overwrites.ts'
import { driversByAddress } from '../../cluster/scalers.ts'
import { addressOf } from '../../model/variant.ts'
import type { Surroundings } from '../source.ts'

/** Says what else scales a variant's workload, in words that follow "as". */
export type RivalFinder = (model: Model, variant: VariantSpec) => string | undefined

const CONTESTED = `something else keeps setting its replicas, such as a GitOps sync or its operator. It is tried again after ${formatDuration(GIVES_WAY_MS)}, or when the spec changes`

/** Anything else that scales a workload wins. Among ModelAutoscalers that are not in shadow, the oldest does. */
export function rivalsAmong(models: readonly Model[], { taken, scalers, now }: Surroundings): RivalFinder {
  const driversOf = driversByAddress(scalers)
  const declared = new Map(
    taken.map((each) => [addressOf(each.namespace, each.ref.kind || 'Deployment', each.ref.name), each]),
  )
  const named = new Map(taken.map((each) => [each.id, each]))
  const age = ({ metadata }: Model): string => `${metadata.creationTimestamp} ${metadata.name}`
  const owners = new Map<string, Model>()
  for (const model of models.filter(({ spec }) => spec.mode !== 'Shadow').sort((a, b) => byteOrder(age(b), age(a))))
    for (const { kind, name } of model.spec.variants) owners.set(addressOf(model.metadata.namespace, kind, name), model)

  return (model, { kind, name }) => {
    const { namespace, generation } = model.metadata
    const address = addressOf(namespace, kind, name)
    // Under GaugesOnly an HPA is what applies the decisions.
    const [driver] = model.spec.actuation === 'Direct' ? driversOf(address) : []
    const owner = owners.get(address)
    const other = driver ?? declared.get(address)?.object ?? (owner === model ? undefined : owner)
    if (other) return `${other.kind} ${other.metadata.name} scales it`
    const namesake = named.get(`${namespace}/${name}`)?.object
    if (namesake) return `${namesake.kind} ${name} publishes wva_desired_replicas under the same name`
    const isSameSpec = model.status?.observedGeneration === generation
    return isSameSpec && isContested(variantStatusIn(model, name), now) ? CONTESTED : undefined
  }
}
