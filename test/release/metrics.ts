import { collectDefaultMetrics, Registry } from 'prom-client'
import { test } from 'vitest'
import { metricsOf } from '../../runtime/api/function-set.ts'
import { bridgeMetrics, gaugeRegistry } from '../../runtime/bridge/metrics/registry.ts'
import { expectAsReleased, SETS, section } from './snapshot.ts'

const linesOf = (registry) =>
  registry.getMetricsAsArray().map(({ type, name, labelNames }) => `${name}{${[...labelNames].sort()}} ${type}`)

const exportedWith = (declared) =>
  [gaugeRegistry(declared, undefined), bridgeMetrics(declared, () => undefined).registry].flatMap(linesOf)
const without = (lines, others) => lines.filter((line) => !others.includes(line)).sort()

test('the metrics of the runtime and of each set are as released', () => {
  // Those of the process are the library's, and differ by platform.
  const register = new Registry()
  collectDefaultMetrics({ register })
  const runtime = exportedWith([])
  return expectAsReleased('metrics', [
    ...section('runtime', without(runtime, linesOf(register))),
    ...SETS.flatMap((set) => section(set.name, without(exportedWith(metricsOf(set)), runtime))),
  ])
})
