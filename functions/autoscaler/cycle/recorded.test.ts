import { describe, expect, test } from 'vitest'
import {
  configFrom,
  configMap,
  gpus,
  PERIOD_MS,
  serverIn,
  variantFrom,
} from '../../../test/sets/autoscaler/snapshots.ts'
import { recorded } from '../../../test/support/cases.ts'
import { GpuBudget } from '../allocate/gpu-budget.ts'
import { allocate } from '../allocate/index.ts'
import { inventoryOf } from '../cluster/inventory.ts'
import { withinBounds } from '../guard/bounds.ts'
import { readVllmFlags, vllm } from '../metrics/servers/vllm.ts'
import { percentage } from '../policies/wva/percentage/index.ts'
import { analyzePercentage } from '../policies/wva/percentage/step.ts'
import { sustainableRate } from '../policies/wva/queueing/model.ts'
import { token } from '../policies/wva/token/index.ts'
import { beginCycle } from './learning.ts'

/* WVA's recorded decisions, through a policy, allocation and bounds. The guard's other rules are not WVA's. */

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
const byName = (items, of) => new Map(items.map((item) => [item.name, of(item)]))

/** Gives a policy the recorded settings as a user would, and the recorded samples. */
function ask(policy, settings, members, { reading = {}, memory = {}, now = 0 } = {}) {
  const config = configFrom([
    configMap('thresholds', { default: JSON.stringify({ ...settings, policy: policy.name }) }),
  ])
  expect(config.problems).toEqual([])
  const variants = members.map(({ variant }) => variant)
  const { cycle, notes } = beginCycle({ variants, config, memory, now, periodMs: PERIOD_MS })
  const model = { namespace: 'ns', modelID: 'm', members, reading }
  return { variants, notes, proposal: policy.decide(model, policy.settings.resolve(config, model), cycle) }
}

function allocateWithinBounds(plans, budget) {
  const decisions = allocate(plans, budget)
  const decided = plans
    .flatMap(({ variants }) => variants)
    .filter(({ id }) => decisions.has(id))
    .map((variant) => ({ variant, decision: decisions.get(variant.id) }))
  const bounded = withinBounds(decided)
  return {
    targets: Object.fromEntries(bounded.map(({ variant, decision }) => [variant.name, decision.replicas])),
    limited: bounded.filter(({ decision }) => decision.isLimited).map(({ variant }) => variant.name),
  }
}

/** A recording that begins after the policy. */
function capacityPlan({ required, spare, score = 0, roleRequired, variants }) {
  const roles =
    roleRequired && new Map(Object.entries(roleRequired).map(([role, required]) => [role, { required, spare: 0 }]))
  const analysis = { required, spare, roles, capacity: byName(variants, ({ capacity }) => capacity) }
  return { variants: variants.map(variantFrom), proposal: { analysis, weight: score / (required || 1) } }
}

const ENGINES = {
  percentage({ config, variants }) {
    const members = variants.map(({ samples, previousDesired, ...variant }) => ({
      variant: { ...variantFrom(variant), awaited: previousDesired > variant.current ? previousDesired : undefined },
      samples,
    }))
    const { unsaturated, avgSpareKv, avgSpareQueue, scaleUp, scaleDownSafe } = analyzePercentage(config, variants)
    const { targets } = allocateWithinBounds([ask(percentage, config, members)])
    return {
      unsaturated,
      avgSpareKv: tidy(avgSpareKv),
      avgSpareQueue: tidy(avgSpareQueue),
      scaleUp,
      scaleDownSafe,
      targets,
    }
  },

  token({ config, serverDefaults, variants, cycles }) {
    const servers = [{ ...vllm, readFlags: (flags) => readVllmFlags(flags, serverDefaults) }]
    let memory = {}
    const decideOne = (cycle, index) => {
      const members = variants.map(({ container, ...variant }) => {
        const { samples, ...counts } = cycle.variants[variant.name]
        return {
          variant: variantFrom({
            ...variant,
            ...counts,
            server: serverIn([container], { servers, serverLabel: 'vllm' }),
          }),
          samples: samples.map((sample) => ({ hitRate: 0, ...sample })),
        }
      })
      const reading = { queuedRequests: cycle.schedulerQueue?.requests, queuedBytes: cycle.schedulerQueue?.bytes }
      const plan = ask(token, config, members, { reading, memory, now: index * PERIOD_MS })
      memory = plan.notes
      const { analysis } = plan.proposal
      const balance = ({ required, spare }) => ({ required: tidy(required), spare: tidy(spare) })
      return {
        ...{ capacity: Object.fromEntries(analysis.capacity), supply: analysis.supply, demand: tidy(analysis.demand) },
        ...balance(analysis),
        ...(analysis.roles
          ? { roles: Object.fromEntries([...analysis.roles].map(([role, own]) => [role, balance(own)])) }
          : { targets: allocateWithinBounds([plan]).targets }),
      }
    }
    return { cycles: cycles.map(decideOne) }
  },

  'cost-aware': (input) => ({ targets: allocateWithinBounds([capacityPlan(input)]).targets }),

  'gpu-limiter'({ nodes, variants: given }) {
    const stored = nodes.map(({ product, gpus }, index) => ({
      metadata: { name: `node-${index}`, labels: { 'nvidia.com/gpu.product': product } },
      status: { allocatable: { 'nvidia.com/gpu': String(gpus) } },
    }))
    const variants = given.map(variantFrom)
    const replicas = byName(given, ({ target, spareKv }) => ({ replicas: target, headroom: spareKv }))
    return allocateWithinBounds([{ variants, proposal: { replicas } }], GpuBudget.of(inventoryOf(stored, []), variants))
  },

  'fair-share': ({ freeGpus, models }) => ({
    targets: allocateWithinBounds(models.map(capacityPlan), GpuBudget.of(gpus(freeGpus), [])).targets,
  }),

  'queue-sizing'({ alpha, beta, gamma, targetTTFT: ttft, targetITL: itl, ...server }) {
    const requestsPerSecond = sustainableRate({ parameters: [alpha, beta, gamma], ...server }, { ttft, itl })
    return { feasible: requestsPerSecond !== undefined, requestsPerSecond }
  },
}

const unlimited = (targets) => ({ limited: [], targets })

/** The right values of the recordings that hold a fault. */
const CORRECTED = {
  // It keeps a decision to shrink although the load has come back, and so takes a replica that is needed.
  'percentage-055': { targets: { a: 4, b: 1, c: 2 } },
  // With no pool at all nothing is known of the GPUs, as on a cluster that adds its nodes on demand. These never grow.
  'gpu-limiter-001': unlimited({ a: 4, b: 3 }),
  'gpu-limiter-007': unlimited({ a: 4, b: 3 }),
  'gpu-limiter-025': unlimited({ a: 3, b: 2, c: 3, d: 2 }),
  'gpu-limiter-031': unlimited({ a: 4, b: 6, c: 4 }),
}

describe.each(Object.keys(ENGINES))('%s', (engine) => {
  const cases = recorded(`autoscaler/${engine}.json`)
  test('has all its recorded cases', () => expect(cases).toHaveLength(60))
  test.each(cases)('$id', ({ id, input, expected }) => {
    expect(ENGINES[engine](input)).toEqual(
      roughly({ ...expected, ...CORRECTED[id] }, engine === 'queue-sizing' ? 2e-3 : 1e-6),
    )
  })
})

describe("WVA's known faults", () => {
  const faults = recorded('autoscaler/known-faults.json')
  const RIGHT = {
    'fault-001': 'a cheap variant at its maximum does not block growth',
    'fault-002': 'an expensive variant at its minimum does not block shrinking',
    'fault-003': 'bounds hold during a hold',
    'fault-004': 'a count that is outside its bounds is brought within them',
    'fault-005': 'GPUs too few for one replica are left for another variant',
    'fault-006': "an accelerator's full product name finds its pool",
    'fault-007': 'a variant without samples keeps its own cost',
    'fault-008': 'replicas with different GPU counts share no history',
    'fault-009': 'an argument before a line break is read',
  }
  test('are all here', () => expect(faults.map(({ id }) => id)).toEqual(Object.keys(RIGHT)))
  test.each(Object.entries(RIGHT))('%s: %s', (id) => {
    const { engine, input, expected } = faults.find((fault) => fault.id === id)
    expect(ENGINES[engine](input)).toEqual(roughly(expected, 1e-6))
  })
})
