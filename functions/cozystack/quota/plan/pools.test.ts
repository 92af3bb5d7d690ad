import fc from 'fast-check'
import { expect, test } from 'vitest'
import { lineageOf } from '../../api/tenant-tree.ts'
import { parseAmounts } from '../../util/amounts.ts'
import { poolsOf, quotasUnder } from './pools.ts'

const TENANTS = ['root', 'a', 'a-b', 'a-b-c', 'a-d', 'e'].map((name) => `tenant-${name}`)
const RESOURCES = ['cpu', 'pods']
const amounts = (most, requiredKeys) => fc.record({ cpu: fc.nat(most), pods: fc.nat(most) }, { requiredKeys })
const forEach = (each) => fc.tuple(...TENANTS.map(() => each))
const byTenant = (all) => new Map(TENANTS.map((tenant, index) => [tenant, parseAmounts(all[index])]))

test('whatever the budgets and the usage, no growth that the quotas allow takes a subtree past its budget', () => {
  const steps = fc.array(fc.tuple(fc.nat(TENANTS.length - 1), fc.constantFrom(...RESOURCES)), { minLength: 10 })
  fc.assert(
    fc.property(forEach(amounts(20, [])), forEach(amounts(4, RESOURCES)), steps, (budgets, start, order) => {
      const used = start.map((each) => ({ ...each }))
      const limits = poolsOf(byTenant(budgets), 100, byTenant(used)).flatMap((pool) => pool.limits)
      for (const [index, name] of order) {
        const allocated = quotasUnder(limits, byTenant(used)).get(TENANTS[index])?.get(name)
        const most = Math.min(Number(allocated?.value ?? 99), budgets[index][name] ?? 99)
        if (most <= used[index][name]) continue
        used[index][name] = most
        for (const above of lineageOf(TENANTS[index])) {
          const total = used.reduce(
            (sum, each, at) => sum + (lineageOf(TENANTS[at]).includes(above) ? each[name] : 0),
            0,
          )
          expect(total).toBeLessThanOrEqual(budgets[TENANTS.indexOf(above)][name] ?? Infinity)
        }
      }
    }),
    { numRuns: 500 },
  )
})
