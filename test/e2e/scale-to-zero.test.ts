import { text } from 'node:stream/consumers'
import { waitFor } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { installWidgets, WIDGETS } from '../runtime/processes.ts'
import { ebbtide, startProgram, temporaryDirectory } from '../support/cli.ts'
import { scrape, serve } from '../support/http.ts'
import { condition, useSandbox } from '../support/sandbox.ts'

const sandbox = useSandbox({ controllers: false })

test("a function sleeps behind the Knative stand-in, wakes for changes and delayed runs, and the platform's failures are retried", async () => {
  const { namespace, env, bridge, put, get } = await installWidgets(sandbox)
  const service = await sandbox.knative(WIDGETS, env.functions, '500ms')
  const faults = []
  const ingress = await serve(async (request, response) => {
    const { 'content-length': _length, host: _host, ...headers } = request.headers
    const body = await text(request)
    const fault = faults.shift()
    if (typeof fault === 'number')
      return response.writeHead(fault, { 'content-type': 'text/plain' }).end('not an event')
    const answer = await fetch(service.url + request.url, { method: 'POST', headers, body })
    const reply = await answer.text()
    response.writeHead(
      answer.status,
      [...answer.headers].filter(([name]) => /^(ce-|content-type)/.test(name)),
    )
    response.end(fault === 'cut' ? `${reply.slice(0, 20)}request timeout` : reply)
  })
  const program = await bridge(ingress, { RATE_LIMITER_BASE_DELAY: '1ms' })
  const explain = async () => (await fetch(`${program.urls.events}/widget?key=${namespace}/w`)).json()
  const sizes = async () => (await scrape(program, 'widget_size')).map(({ value }) => value)
  const seriesSeen = new Set()
  const asleep = () =>
    waitFor('the function to stop', async () => {
      seriesSeen.add((await sizes()).length)
      return (await explain()).state === 'idle' && !service.program
    })
  await waitFor('the bridge to be ready', async () => (await fetch(`${program.urls.health}/readyz`)).ok)
  expect(service.coldStarts).toBe(0)

  await put('w', { size: 1 })
  await expect.poll(sizes).toEqual([1])
  await asleep()
  expect([service.coldStarts, await sizes(), condition(await get('w')).status]).toEqual([1, [1], 'True'])

  faults.push(404, 502, 503, 504, 'cut')
  await put('w', { size: 2, mode: 'again' })
  await expect.poll(sizes).toEqual([2])
  expect(await scrape(program, 'ebbtide_runs_total')).toContainEqual({
    function: 'widget',
    outcome: 'undelivered',
    value: 5,
  })
  await asleep()
  const coldStarts = service.coldStarts
  await expect
    .poll(async () => service.coldStarts > coldStarts && (await explain()).lastRun)
    .toMatchObject({ cause: 'the last run asked for it', outcome: 'done' })
  expect([await sizes(), [...seriesSeen]]).toEqual([[2], [1]])
})

test("a user's set builds into a bundle that runs with nothing else installed", async () => {
  const { env, put, maps } = await installWidgets(sandbox)
  const out = await temporaryDirectory()
  const { file, codeBytes } = JSON.parse((await ebbtide(['build', WIDGETS, '--out', out, '--json'])).stdout)
  expect(codeBytes).toBeLessThan(3_000_000)
  const variables = { ...env.bridge, KUBECONFIG: sandbox.kubeconfig, WEBHOOK_BIND_ADDRESS: '127.0.0.1:0' }
  const { seen } = startProgram(process.execPath, [file, 'run', 'widgets'], { cwd: out, env: variables })
  await put('w', { children: ['a'] })
  await expect.poll(async () => ((await maps()).includes('a') ? 'reconciled' : seen.stderr)).toBe('reconciled')
  expect(await startProgram(process.execPath, [file, 'serve', 'autoscaler']).done).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('holds the set widgets'),
  })
})
