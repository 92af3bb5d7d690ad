import { expect, test } from 'vitest'
import { fixedClock } from '../testing/fixed-clock.ts'
import { rateLimited } from './tokens.ts'

test('made-up tokens are reviewed at a limited rate, and do not lock out one that the cluster signed', async () => {
  const clock = fixedClock()
  const reviewed = []
  const bySignature = async (token) =>
    token === 'signed' ? { username: 'bridge' } : Promise.reject(new Error('forged'))
  const verify = rateLimited(async (token) => ({ username: `${reviewed.push(token)}` }), bySignature, clock)
  const flood = () =>
    Promise.all(Array.from({ length: 500 }, (_, index) => verify(`t${index}`).catch(({ status }) => status)))
  expect((await flood()).filter((answer) => answer === 429)).toHaveLength(450)
  clock.advance('1s')
  await flood()
  await verify('signed')
  expect([reviewed.length, reviewed.at(-1)]).toEqual([61, 'signed'])
})
