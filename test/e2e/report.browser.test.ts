import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import { ebbtide, temporaryDirectory } from '../support/cli.ts'

const executablePath = process.env.PATH.split(delimiter)
  .map((directory) => join(directory, 'chromium'))
  .find(existsSync)

test('the report draws its plots and figures, and loads nothing', async () => {
  expect(executablePath, 'chromium on PATH').toBeDefined()
  const file = join(await temporaryDirectory(), 'report.html')
  const flags = ['--scenario', 'ramp', '--attainment', '0.95', '--curves', '--report', file, '--json']
  const { stdout } = await ebbtide(['autoscaler', 'simulate', ...flags])
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 1100, height: 800 } })
  const [requests, errors] = [[], []]
  page.on('request', (request) => requests.push(request.url()))
  page.on('console', (message) => errors.push(message.text()))
  await page.goto(pathToFileURL(file).href)

  expect(await page.locator('main svg').count()).toBe(4)
  expect(await page.locator('main polyline:visible').count()).toBe(16)
  expect(await page.locator('figure polyline.rival').count()).toBe(4)
  expect(await page.locator('strong').innerText()).toBe(JSON.parse(stdout).advice)
  expect(await page.locator('tbody tr').nth(3).innerText()).toContain(
    JSON.parse(stdout).policies.forecast.gpuHours.toFixed(2),
  )
  if (process.env.EBBTIDE_SCREENSHOT) await page.screenshot({ path: process.env.EBBTIDE_SCREENSHOT, fullPage: true })
  await page.getByLabel('token', { exact: true }).uncheck()
  expect(await page.locator('main polyline:visible').count()).toBe(13)
  await page.setViewportSize({ width: 360, height: 700 })
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360)
  expect({ requests, errors }).toEqual({ requests: [pathToFileURL(file).href], errors: [] })
})
