import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { compare } from '../../functions/autoscaler/tools/simulate/compare.ts'
import { fleetFor } from '../../functions/autoscaler/tools/simulate/fleet.ts'
import { SCENARIO_NAMES, scenario } from '../../functions/autoscaler/tools/simulate/scenarios.ts'
import { scoreTable } from '../../functions/autoscaler/tools/simulate/summary.ts'
import { parseTrace } from '../../functions/autoscaler/tools/simulate/trace.ts'

/** Every policy on every scenario, and on the public Azure trace where EBBTIDE_REFERENCE_DIR has it. All simulated. */
export default async () => {
  const loads = SCENARIO_NAMES.map((name) => [name, scenario(name, 1)])
  const reference = process.env.EBBTIDE_REFERENCE_DIR
  if (reference) {
    const requests = parseTrace(readFileSync(join(reference, 'traces/AzureLLMInferenceTrace_conv.csv')))
    loads.push(['azure', { requests, fleet: fleetFor(requests) }])
  }
  return Object.fromEntries(
    loads.map(([name, load]) => {
      const comparison = compare({ ...load, ttftGoalSeconds: 2 }, { tune: true })
      const { forecast, percentage } = comparison.policies
      const [, ...rows] = scoreTable(comparison)
      return [
        name,
        {
          missedRatio: forecast.missedRequests / percentage.missedRequests,
          gpuHoursRatio: forecast.gpuHours / percentage.gpuHours,
          ...Object.fromEntries(rows.map(([label, missed, gpuHours]) => [label, `${missed}, ${gpuHours}`])),
        },
      ]
    }),
  )
}
