import { readdir, readFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { mapConcurrently } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { temporaryDirectory } from '../support/cli.ts'
import { postEvent, scrape, serve } from '../support/http.ts'
import { faultProxy } from '../support/proxy.ts'
import { condition, useSandbox } from '../support/sandbox.ts'
import { installWidgets, logsOf, ready } from './processes.ts'

const sandbox = useSandbox({ controllers: false })
const HEAP_CAP = '--max-old-space-size=128'

test('200 large Secrets pass through a 128 MB bridge, a list that expires replaces nothing, and no Secret byte stays', {
  timeout: 300_000,
}, async () => {
  const { namespace, env, serve: serveWidgets, bridge, put, get } = await installWidgets(sandbox)
  const MARK = 'hunter2+'
  // `kubectl apply` copies the data into an annotation, which can hold 256 KiB. The rest of the megabyte goes beside it.
  const data = { applied: MARK.repeat(31_000), more: 'A'.repeat(1_000_000) }
  const annotations = {
    'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ data: { applied: data.applied } }),
  }
  const create = (index) =>
    sandbox.kube.create(Secret, { metadata: { namespace, name: `s${index}`, annotations }, data }).then(() => {})
  await mapConcurrently([...Array(200).keys()], 4, create)

  const [proxy, directory, functions] = [
    await faultProxy(sandbox),
    await temporaryDirectory(),
    await serveWidgets({ LOG_LEVEL: 'debug' }),
  ]
  const isSecretList = ({ isList, path }) => isList && path.endsWith('secrets')
  const isLaterPage = (call) => isSecretList(call) && call.query.has('continue')
  const expired = proxy.once(isLaterPage, (call) => call.answer(410, 'the continue token has expired'))
  const NODE_OPTIONS = `${HEAP_CAP} --heapsnapshot-signal=SIGUSR2 --diagnostic-dir=${directory}`
  const program = await bridge(functions.urls.functions, {
    ...(await proxy.through(env.bridge)),
    NODE_OPTIONS,
    LOG_LEVEL: 'debug',
  })
  await expired
  await ready(program)
  const tracked = async () =>
    (await scrape(program, 'ebbtide_watch_objects')).find(({ kind }) => kind === 'v1/Secret').value
  expect(await tracked()).toBe(200)

  await expect
    .poll(() => proxy.calls.some(({ isWatch, path, isOpen }) => isWatch && isOpen && path.endsWith('secrets')))
    .toBe(true)
  const heal = proxy.intercept((call) =>
    call.isWatch && call.path.endsWith('secrets') ? call.answer(410) : isLaterPage(call) && call.answer(500),
  )
  for (const { isWatch, response } of proxy.calls) if (isWatch) response.destroy()
  await expect.poll(() => logsOf(program).some(({ error }) => error?.includes('could not list Secret'))).toBe(true)
  expect(await tracked()).toBe(200)
  heal()
  await create(200)
  await put('w', { mode: 'secrets' })
  await expect.poll(async () => [await tracked(), condition(await get('w'))?.status]).toEqual([201, 'True'])
  await create(201)
  await expect.poll(tracked).toBe(202)

  process.kill(program.pid, 'SIGUSR2')
  const heap = await waitFor('the heap snapshot', async () => {
    const text = await readFile(`${directory}/${(await readdir(directory))[0]}`, 'latin1')
    return text.trimEnd().endsWith(']}') && text
  })
  expect([heap.includes('s201'), heap.includes(MARK), (program.output() + functions.output()).includes(MARK)]).toEqual([
    true,
    false,
    false,
  ])
})

test('oversized events and replies are refused under a 128 MB heap, and the process carries on', async () => {
  const { serve: serveWidgets, bridge, put } = await installWidgets(sandbox, { NODE_OPTIONS: HEAP_CAP })
  const megabyte = Buffer.alloc(1024 * 1024, ' ')
  const sink = await serve(async (_request, response) => {
    for (let sent = 0; sent < 80 && !response.destroyed; sent++)
      await new Promise((resolve) => response.write(megabyte, resolve))
    response.end()
  })
  const [functions, program] = await Promise.all([
    serveWidgets({ BRIDGE_ACCOUNT: '' }),
    bridge(sink, { RATE_LIMITER_BASE_DELAY: '1m' }),
  ])
  await put('w')
  await expect
    .poll(() => logsOf(program).find(({ outcome }) => outcome === 'undelivered')?.error)
    .toContain('limit of 64 MiB')
  for (const url of [functions.urls.functions, program.urls.events]) {
    const bodies = [...Array(16).fill('['.repeat(1024 * 1024)), ...Array(16).fill(' '.repeat(1024 * 1024 + 1))]
    const answers = await Promise.all(bodies.map((body) => postEvent(`${url}/widget`, body)))
    expect(answers.map(({ status }) => status)).toEqual([...Array(16).fill(400), ...Array(16).fill(413)])
  }
  expect([functions.isRunning, program.isRunning]).toEqual([true, true])
})

test('outside senders can queue 100,000 keys under a 128 MB heap, and no more', async () => {
  const { namespace, env } = await installWidgets(sandbox)
  const flood = fileURLToPath(new URL('../fixtures/sets/flood.ts', import.meta.url))
  const program = await sandbox.start(['run', flood], { ...env.bridge, NODE_OPTIONS: HEAP_CAP })
  await expect.poll(() => logsOf(program).find(({ msg }) => msg === 'flooded')).toMatchObject({ keys: 100_000 })
  const send = (name) => postEvent(`${program.urls.events}/widget`, { namespace, name })
  expect(await send('one-more')).toMatchObject({ status: 429, text: expect.stringContaining('100000') })
  expect(await send('key-7')).toMatchObject({ status: 202 })
})
