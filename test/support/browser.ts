import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { expect, onTestFinished } from 'vitest'

/** Opens a file in Chromium until the end of the test, and notes what it loads and logs. */
export async function openPage(file) {
  const executablePath = process.env.PATH.split(delimiter)
    .map((directory) => join(directory, 'chromium'))
    .find(existsSync)
  expect(executablePath, 'chromium on PATH').toBeDefined()
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 1100, height: 800 } })
  const [requests, errors] = [[], []]
  page.on('request', (request) => requests.push(request.url()))
  page.on('console', (message) => errors.push(message.text()))
  await page.goto(pathToFileURL(file).href)
  return { page, requests, errors }
}
