import { describe, expect, test } from 'vitest'
import { PERIOD_MS, variantFrom } from '../../../test/autoscaler/snapshots.ts'
import { recorded } from '../../../test/support/cases.ts'
import { engineOf } from '../facts/engine.ts'
import { inventoryOf } from '../facts/inventory.ts'
import { optimizeCost } from './cost-aware.ts'
import { shareFairly } from './fair-share.ts'
import { GpuBudget } from './gpu-budget.ts'
import { limitGrowth } from './limiter.ts'
import { emptyMemory } from './memory.ts'
import { sustainableRate } from './queueing/model.ts'
import { analyzeTokens } from './token.ts'
import { TokenLearning } from './token-learning.ts'

const byName = (targets) => Object.fromEntries([...targets].map(([{ name }, target]) => [name, target]))

/** `expected`, with each fraction replaced by a matcher for the same number within a relative error. */
function roughly(expected, error) {
  if (typeof expected === 'number' && !Number.isInteger(expected))
    return expect.toSatisfy((actual) => Math.abs(actual - expected) <= Math.abs(expected) * error + 1e-9)
  if (Array.isArray(expected)) return expected.map((each) => roughly(each, error))
  if (typeof expected !== 'object') return expected
  return Object.fromEntries(Object.entries(expected).map(([key, value]) => [key, roughly(value, error)]))
}

/** Removes the last bits, in which a whole number may differ from the recorded one. */
const tidy = (value) => Number(value.toPrecision(12))

const ENGINES = {
  token({ config, variants, cycles }) {
    const notes = emptyMemory()
    const decideOne = (cycle, index) => {
      const members = variants.map(({ container, ...variant }) => {
        const { samples, ...counts } = cycle.variants[variant.name]
        return {
          variant: variantFrom({ ...variant, ...counts, engine: engineOf([container]) }),
          samples: samples.map((sample) => ({ hitRate: 0, ...sample })),
        }
      })
      const fleet = members.map(({ variant }) => variant)
      const learning = new TokenLearning(notes, fleet, { now: index * PERIOD_MS, periodMs: PERIOD_MS })
      const analysis = analyzeTokens(config, members, cycle.schedulerQueue ?? { requests: 0, bytes: 0 }, learning)
      learning.commit()
      const balance = ({ required, spare }) => ({ required: tidy(required), spare: tidy(spare) })
      const sized = fleet.map((variant) => ({
        ...variant.target,
        ...variant,
        capacity: analysis.capacity.get(variant.name),
      }))
      return {
        ...{ capacity: Object.fromEntries(analysis.capacity), supply: analysis.supply, demand: tidy(analysis.demand) },
        ...balance(analysis),
        ...(analysis.roles
          ? { roles: Object.fromEntries([...analysis.roles].map(([role, own]) => [role, balance(own)])) }
          : { targets: byName(optimizeCost({ ...analysis, variants: sized })) }),
      }
    }
    return { cycles: cycles.map(decideOne) }
  },

  'cost-aware': (input) => ({ targets: byName(optimizeCost(input)) }),

  'gpu-limiter'({ nodes, variants }) {
    const stored = nodes.map(({ product, gpus }, index) => ({
      metadata: { name: `node-${index}`, labels: { 'nvidia.com/gpu.product': product } },
      status: { allocatable: { 'nvidia.com/gpu': String(gpus) } },
    }))
    const grants = limitGrowth(variants, GpuBudget.of(inventoryOf(stored, []), variants.map(variantFrom)))
    return {
      targets: byName(variants.map((variant) => [variant, grants.get(variant)?.replicas ?? variant.target])),
      limited: variants.filter((variant) => grants.get(variant)?.isLimited).map(({ name }) => name),
    }
  },

  'fair-share'({ freeGpus, models }) {
    const claims = models.map(({ roleRequired, ...model }) => ({
      ...model,
      roles:
        roleRequired && new Map(Object.entries(roleRequired).map(([role, required]) => [role, { required, spare: 0 }])),
    }))
    return { targets: byName(shareFairly(claims, new GpuBudget(Object.entries(freeGpus)))) }
  },

  'queue-sizing'({ alpha, beta, gamma, targetTTFT: ttft, targetITL: itl, ...server }) {
    const requestsPerSecond = sustainableRate({ parameters: [alpha, beta, gamma], ...server }, { ttft, itl })
    return { feasible: requestsPerSecond !== undefined, requestsPerSecond }
  },
}

describe.each(Object.keys(ENGINES))('%s', (engine) => {
  const cases = recorded(`autoscaler/${engine}.json`)
  test('has all its recorded cases', () => expect(cases).toHaveLength(60))
  test.each(cases)('$id', ({ input, expected }) => {
    expect(ENGINES[engine](input)).toEqual(roughly(expected, engine === 'queue-sizing' ? 2e-3 : 1e-6))
  })
})

test.each([
  ['an optimizer brings a count that is outside its bounds within them', 'fault-004'],
  ['GPUs too few for one replica are left for another variant', 'fault-005'],
  ["an accelerator's full product name finds its pool", 'fault-006'],
  ['a variant without samples keeps its own cost', 'fault-007'],
  ['replicas with different GPU counts share no history', 'fault-008'],
  ['an argument before a line break is read', 'fault-009'],
])('%s', (_behaviour, id) => {
  const { engine, input, expected } = recorded('autoscaler/known-faults.json').find((fault) => fault.id === id)
  expect(ENGINES[engine](input)).toEqual(roughly(expected, 1e-6))
})
