import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { openPage } from '../support/browser.ts'
import { ebbtide, temporaryDirectory } from '../support/cli.ts'

test('the report draws its plots and figures, and loads nothing', async () => {
  const file = join(await temporaryDirectory(), 'report.html')
  const flags = ['--scenario', 'ramp', '--attainment', '0.95', '--curves', '--report', file, '--json']
  const { stdout } = await ebbtide(['autoscaler', 'simulate', ...flags])
  const { page, requests, errors } = await openPage(file)

  expect(await page.locator('main svg').count()).toBe(4)
  expect(await page.locator('main polyline:visible').count()).toBe(16)
  expect(await page.locator('figure polyline.rival').count()).toBe(4)
  expect(await page.locator('strong').innerText()).toBe(JSON.parse(stdout).advice)
  expect(await page.locator('tbody tr').nth(3).innerText()).toContain(
    JSON.parse(stdout).policies.forecast.gpuHours.toFixed(2),
  )
  if (process.env.EBBTIDE_SCREENSHOT)
    await page.screenshot({ path: join(process.env.EBBTIDE_SCREENSHOT, 'report.png'), fullPage: true })
  await page.getByLabel('token', { exact: true }).uncheck()
  expect(await page.locator('main polyline:visible').count()).toBe(13)
  await page.setViewportSize({ width: 360, height: 700 })
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360)
  expect({ requests, errors }).toEqual({ requests: [pathToFileURL(file).href], errors: [] })
})
