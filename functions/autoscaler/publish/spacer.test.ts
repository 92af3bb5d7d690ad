import { expect, test } from 'vitest'
import { Spacer } from './spacer.ts'

test('calls that come together share one action, and a later one waits its turn', async () => {
  const [spacer, starts] = [new Spacer(), []]
  const call = () => spacer.run(100, async () => void starts.push(performance.now()))
  await Promise.all([call(), call()])
  await Promise.all([call(), call(), call()])
  expect(starts).toHaveLength(2)
  expect(starts[1] - starts[0]).toBeGreaterThan(90)
})

test('a failure reaches each caller that shared it, and no later one', async () => {
  const spacer = new Spacer()
  const failed = [1, 2].map(() => spacer.run(1, () => Promise.reject(new Error('down'))).catch(String))
  expect(await Promise.all(failed)).toEqual(['Error: down', 'Error: down'])
  await spacer.run(1, async () => {})
})
