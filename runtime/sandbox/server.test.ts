import { expect, onTestFinished, test } from 'vitest'
import { startServer } from './server.ts'
import { Workspace } from './workspace.ts'

async function start(script) {
  const workspace = await Workspace.create()
  onTestFinished(() => workspace.close())
  const setup = { command: process.execPath, args: ['-e', script], env: (port) => ({ PORT: String(port) }) }
  return { workspace, server: await startServer(workspace, { ...setup, readinessPath: '/health' }) }
}

test('a server is ready when its probe succeeds, and ends with the workspace', async () => {
  const { workspace, server } = await start(`
    let probes = 0
    http.createServer(({ url }, response) => {
      if (url === '/health') response.statusCode = ++probes < 3 ? 503 : 200
      response.end(String(probes))
    }).listen(process.env.PORT, '127.0.0.1')`)
  expect(Number(await (await fetch(`http://127.0.0.1:${server.port}`)).text())).toBeGreaterThanOrEqual(3)
  await workspace.close()
  expect(server.isRunning).toBe(false)
})

test('a server that ends while starting is reported with what it printed', async () => {
  await expect(start("console.error('no model'); process.exit(3)")).rejects.toThrow(
    'ended (3) while starting:\nno model',
  )
})
