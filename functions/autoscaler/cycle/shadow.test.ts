/* A shadow's course, while other scalers run the simulated fleet. */
import { expect, test } from 'vitest'
import { configFrom } from '../../../test/sets/autoscaler/snapshots.ts'
import { withDeclaredModels } from '../config/config.ts'
import { replicasToStore } from '../model/decision.ts'
import { POLICIES } from '../policies/index.ts'
import { fleetOf } from '../tools/simulate/fleet.ts'
import { emptyLoad } from '../tools/simulate/load.ts'
import { seeded } from '../tools/simulate/random.ts'
import { replay } from '../tools/simulate/replay.ts'
import { setupOf } from '../tools/simulate/setup.ts'
import { snapshotOf } from '../tools/simulate/snapshot.ts'
import { decideCycle } from './decide.ts'

const MINUTES = 60

function loadOf(rateAt) {
  const [random, times] = [seeded(1), []]
  for (let at = 0; at < MINUTES * 60; at += -Math.log(random()) / 40)
    if (random() < rateAt(at / 60) / 40) times.push(at)
  const load = emptyLoad(times.length)
  load.at.set(times)
  return { ...load, prompt: load.prompt.fill(600), output: load.output.fill(100) }
}
const PEAK = loadOf((minute) => (minute >= 15 && minute < 30 ? 24 : 6))

/** @param other The replicas that another scaler gives at a minute. Without it, the model is active. */
function run(other, { load = PEAK, start = 3, retentionMs, mode = other ? 'Shadow' : 'Active' } = {}) {
  const fleet = fleetOf({ variants: [{ name: 'v', gpu: 'L4', minReplicas: 0, maxReplicas: 30, replicas: start }] })
  const settings = { timeToFirstToken: 2000 }
  const model = { name: 'm', mode, isDirect: true, policy: 'forecast', settings, retentionMs }
  const course = []
  let memory = {}
  replay(
    { load, fleet, ttftGoalSeconds: 2 },
    ([workload], now, monitoring) => {
      const served = [{ workload, server: setupOf(workload.variant), isMeasured: true }]
      const snapshot = snapshotOf(served, monitoring, {
        fleet: { ...fleet, retentionPeriod: retentionMs / 1000 },
        isDirect: true,
        wantsHistograms: true,
        now,
      })
      const variants = snapshot.variants.map((each) => ({ ...each, model, decided: course.at(-1) }))
      const config = withDeclaredModels(configFrom([]), variants, POLICIES)
      const cycle = decideCycle({ ...snapshot, variants, config, memory })
      memory = cycle.memory
      const outcome = cycle.outcomes.get('v')
      course.push(outcome ? replicasToStore(outcome) : 0)
      workload.decided = other ? other(now / 60) : course.at(-1)
    },
    true,
  )
  return { at: (minute) => course[2 * minute], course, memory }
}

const OTHERS = {
  'a large fixed fleet': () => 14,
  'one that swings': (minute) => (Math.floor(minute / 7) % 2 === 0 ? 14 : 7),
  'one that is too small for the peak': () => 3,
}

test.each(Object.entries(OTHERS))('beside %s, its course is near the one that it takes when active', (_name, other) => {
  const [active, shadow] = [run(undefined), run(other)]
  for (const minute of [12, 28, 58])
    expect(Math.abs(shadow.at(minute) - active.at(minute)), `minute ${minute}`).toBeLessThanOrEqual(2)
  expect(shadow.at(28)).toBeGreaterThan(1.5 * shadow.at(12))
})

test("under a flat load, the other scaler's moves change nothing", () => {
  const { course } = run(OTHERS['one that swings'], { load: loadOf(() => 12) })
  expect(Math.max(...course.slice(20)) - Math.min(...course.slice(20))).toBeLessThanOrEqual(1)
})

test.each(['Shadow', 'Paused'])(
  '%s measures the misses of a fleet that is too small, and learns nothing from them',
  (mode) => {
    const { memory } = run(() => 2, { mode })
    const [{ requests, missed }] = memory.attainments.values()
    expect(missed / requests).toBeGreaterThan(0.3)
    expect([memory.budgets.size, memory.surges.size]).toEqual([0, 0])
    expect(run(undefined).memory.budgets.size).toBe(1)
  },
)

test.each([
  ['stays up', () => 2],
  ['goes to zero sooner', (minute) => (minute > 12 && minute < 39 ? 0 : 2)],
])('it goes to zero after its own retention period and starts on a request, while the other %s', (_name, other) => {
  const load = loadOf((minute) => (minute < 10 || minute > 45 ? 2 : 0))
  const { at } = run(other, { load, retentionMs: 600_000 })
  expect([at(18), at(23), at(44), at(47)].map(Boolean)).toEqual([true, false, false, true])
})
