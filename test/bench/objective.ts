import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { hoursToMiss } from '../../functions/autoscaler/tools/simulate/curves.ts'
import { fleetFor } from '../../functions/autoscaler/tools/simulate/fleet.ts'
import { inThisThread } from '../../functions/autoscaler/tools/simulate/jobs.ts'
import { scenario } from '../../functions/autoscaler/tools/simulate/scenarios.ts'
import { readTrace } from '../../functions/autoscaler/tools/simulate/trace/read.ts'

const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8]
const DAYS = ['sg-reason.csv.gz', 'sg-large-d1.csv.gz', 'sg-tenant-a.csv.gz']
const HOURS = ['AzureLLMInferenceTrace_conv.csv', 'AzureLLMInferenceTrace_code.csv']
const round = (value) => Number(value.toPrecision(3))
const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length

const forecast = async (experiment, attainment) =>
  (await inThisThread({ ...experiment, attainment })('replayPolicy', 'forecast', false)).score

/** `variant` replaces the default fleet. Hours are over each rival's at the same misses. */
async function onTrace(name, allowances, warmUpSeconds, variant) {
  const file = join(process.env.EBBTIDE_REFERENCE_DIR, 'traces', name)
  const directory = mkdtempSync(join(tmpdir(), 'ebbbench-'))
  const args = ['--trace', file, '--policy=threshold', '--curves', `--warm-up=${warmUpSeconds}s`, '--json']
  if (variant) {
    writeFileSync(join(directory, 'fleet.json'), JSON.stringify({ variants: [variant] }))
    args.push('--fleet', join(directory, 'fleet.json'))
  }
  const printed = execFileSync(process.execPath, ['dist/runtime/cli/main.js', 'autoscaler', 'simulate', ...args], {
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  rmSync(directory, { recursive: true })
  const { floor, curves, fleet } = JSON.parse(printed)
  const { load } = await readTrace(file, {}, () => {})
  const rows = []
  for (const above of allowances) {
    const allowed = floor + above
    const { missedSloShare, gpuHours } = await forecast({ load, fleet, ttftGoalSeconds: 2, warmUpSeconds }, 1 - allowed)
    const over = Object.entries(curves).map(([rival, curve]) => [
      rival,
      round(gpuHours / hoursToMiss(curve, missedSloShare)),
    ])
    const shares = { allowedPercent: round(100 * allowed), missedPercent: round(100 * missedSloShare) }
    rows.push({ name, gpu: fleet.variants[0].gpu, ...shares, gpuHours: round(gpuHours), ...Object.fromEntries(over) })
  }
  // The default fleet may be of a GPU whose speeds are estimates. No headline may rest on one.
  const { hasEstimatedSpeeds, maxReplicas, replicas } = fleetFor(load).variants[0]
  if (variant || !hasEstimatedSpeeds) return rows
  const measured = {
    name: 'a100',
    gpu: 'A100',
    maxReplicas: Math.ceil(maxReplicas / 2),
    replicas: Math.ceil(replicas / 4),
  }
  return [...rows, ...(await onTrace(name, allowances, warmUpSeconds, measured))]
}

async function onScenario(name, goals, rival) {
  const runs = []
  for (const seed of SEEDS) {
    const experiment = { ...scenario(name, seed), ...goals }
    runs.push([await forecast(experiment, 0.95), await rival(experiment)])
  }
  const [ours, theirs] = [0, 1].map((side) => (field) => mean(runs.map((run) => run[side][field])))
  return {
    missedPercent: [ours, theirs].map((of) => round(100 * of('missedSloShare'))),
    hoursRatio: round(ours('gpuHours') / theirs('gpuHours')),
  }
}

/** `forecast` under an objective, against rivals that were tuned with hindsight. All simulated. */
export default async () => {
  const recipe = (experiment) => inThisThread(experiment)('replayLlmD', 1)
  const results = {
    step: await onScenario('step', { ttftGoalSeconds: 2 }, forecast),
    ramp: await onScenario('ramp', { ttftGoalSeconds: 2 }, forecast),
    'llm-d': await onScenario('llm-d', { ttftGoalSeconds: 3, itlGoalSeconds: 0.1 }, recipe),
    traces: [],
  }
  if (!process.env.EBBTIDE_REFERENCE_DIR) return results
  for (const name of DAYS) results.traces.push(...(await onTrace(name, [0.05, 0.01], 0)))
  for (const name of HOURS) results.traces.push(...(await onTrace(name, [0.02], 900)))
  return results
}
