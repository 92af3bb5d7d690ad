import { expect, test } from 'vitest'
import { systemClock } from '../../util/clock.ts'
import { Screener } from './screener.ts'

test.each([
  [1000, { screened: 1000, triggered: 0 }],
  [1001, { screened: 0, triggered: 1 }],
])('of %i objects that wait, each is screened, or one run replaces that', async (count, expected) => {
  const seen = { screened: 0, triggered: 0 }
  let answer = () => {}
  const first = new Promise((resolve) => {
    answer = resolve
  })
  let isCalled = false
  const screener = new Screener({
    clock: systemClock,
    async call(_, arrivals) {
      if (isCalled) seen.screened += arrivals.length
      isCalled = true
      await first
      return { isIrrelevant: true }
    },
    trigger: () => seen.triggered++,
  })
  screener.add('key', { kind: 'v1/Pod', name: 'first' })
  await expect.poll(() => isCalled).toBe(true)
  for (let index = 0; index < count; index++) screener.add('key', { kind: 'v1/Pod', name: `p${index}` })
  answer()
  await expect.poll(() => screener.busyKeys()).toEqual([])
  expect(seen).toEqual(expected)
})
