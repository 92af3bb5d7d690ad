import { compare } from '../../functions/autoscaler/tools/simulate/compare.ts'
import { inThisThread } from '../../functions/autoscaler/tools/simulate/jobs.ts'
import { scenario } from '../../functions/autoscaler/tools/simulate/scenarios.ts'
import { scoreTable } from '../../functions/autoscaler/tools/simulate/summary.ts'

/** Every policy at its defaults, and each baseline at its best threshold. All simulated. */
export default async () => {
  const results = {}
  for (const name of ['step', 'ramp', 'bursts', 'daily', 'mixed']) {
    const experiment = { ...scenario(name, 1), ttftGoalSeconds: 2 }
    const [, ...rows] = scoreTable(await compare(experiment, inThisThread(experiment), { tune: true }))
    const { score } = await inThisThread({ ...experiment, attainment: 0.95 })('replayPolicy', 'forecast', false)
    results[name] = {
      'forecast, 95 %': `${(100 * score.missedSloShare).toFixed(2)} %, ${score.gpuHours.toFixed(2)}`,
      ...Object.fromEntries(rows.map(([label, missed, gpuHours]) => [label, `${missed}, ${gpuHours}`])),
    }
  }
  return results
}
