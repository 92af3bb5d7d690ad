import { expect, test } from 'vitest'
import { freePort } from '../../../runtime/sandbox/waiting.ts'
import { scrape } from '../../support/http.ts'
import { installWidgets } from '../processes.ts'
import { sandbox } from './sandbox.ts'

test('keys that a new bridge ran on the old functions run again on the new ones, and until then only one is tried', async () => {
  const { put, serve, bridge } = await installWidgets(sandbox)
  const names = [...'abcdefghij']
  for (const name of names) await put(name)
  const PORT = String(await freePort())
  // 0.1.0 names no build.
  const old = await serve({ PORT })
  const leader = await bridge(`http://127.0.0.1:${PORT}`, { EBBTIDE_BUILD: 'new' })
  const runs = async () =>
    (await scrape(leader, 'ebbtide_runs_total')).find((each) => each.function === 'widget' && each.outcome === 'done')
      ?.value
  await expect.poll(runs).toBeGreaterThan(names.length)
  await old.stop()
  const before = await runs()
  expect(before).toBeLessThan(2 * names.length)
  await serve({ PORT, EBBTIDE_BUILD: 'new' })
  await expect.poll(runs).toBe(before + names.length)
})
