import { mapConcurrently } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { freePort } from '../../runtime/sandbox/waiting.ts'
import { scrape } from '../support/http.ts'
import { faultProxy } from '../support/proxy.ts'
import { condition, useSandbox } from '../support/sandbox.ts'
import { installWidgets, QUICK_ELECTION } from './processes.ts'
import { Widget } from './widget.ts'

const sandbox = useSandbox({ controllers: false })
const COUNT = 500

test('500 objects converge through kills, a failover and a restart of the API server, and then all is quiet', {
  timeout: 400_000,
}, async () => {
  const settings = {
    ...QUICK_ELECTION,
    RATE_LIMITER_MAX_DELAY: '2s',
    RATE_LIMITER_QPS: '500',
    RATE_LIMITER_BUCKET_SIZE: '500',
    WATCH_TIMEOUT: '2s',
  }
  const { namespace, env, put, serve, bridge } = await installWidgets(sandbox, settings)
  const proxy = await faultProxy(sandbox)
  const [PORT, functionsEnv, bridgeEnv] = [
    String(await freePort()),
    await proxy.through(env.functions),
    await proxy.through(env.bridge),
  ]
  const startFunctions = () => serve({ ...functionsEnv, PORT })
  const startBridge = () => bridge(`http://127.0.0.1:${PORT}`, bridgeEnv)
  let [functions, ...bridges] = await Promise.all([startFunctions(), startBridge(), startBridge()])
  const leader = () =>
    waitFor('a leader', async () => {
      const leads = await Promise.all(bridges.map(async (each) => (await scrape(each, 'ebbtide_leader'))[0].value))
      return bridges[leads.indexOf(1)]
    })
  const runs = async () =>
    (await scrape(await leader(), 'ebbtide_runs_total')).reduce((sum, { value }) => sum + value, 0)

  const edit = fc.record({
    index: fc.nat(COUNT - 1),
    size: fc.nat(99),
    suffixes: fc.subarray(['x', 'y', 'z'], { maxLength: 2 }),
  })
  const edits = fc.sample(edit, { numRuns: COUNT + 4 * 150, unbiased: true })
  const applyEdits = (batch) =>
    mapConcurrently(batch, 8, ({ index, size, suffixes }) =>
      waitFor('an edit to be stored', () =>
        put(`w${index}`, { size, children: suffixes.map((suffix) => `w${index}-${suffix}`) }),
      ),
    )
  /** Strikes while functions are writing, and goes on editing meanwhile. */
  const amidEdits = async (batch, strike) => {
    const before = proxy.writes().length
    const editing = applyEdits(batch)
    await waitFor(
      'functions to be at work',
      () =>
        proxy
          .writes()
          .slice(before)
          .filter(({ path }) => path.includes('configmaps/w')).length > 20,
    )
    await Promise.all([strike(), editing])
  }
  const replaceLeader = async (signal) => {
    const old = await leader()
    await old.stop(signal)
    bridges = [...bridges.filter((each) => each !== old), await startBridge()]
  }
  const replaceFunctions = async () => {
    await functions.stop('SIGKILL')
    functions = await startFunctions()
  }
  await amidEdits(
    edits.splice(0, COUNT).map((each, index) => ({ ...each, index })),
    replaceFunctions,
  )
  await amidEdits(edits.splice(0, 150), () => replaceLeader('SIGKILL'))
  await amidEdits(edits.splice(0, 150), () => sandbox.plane.restartApiServer())
  await amidEdits(edits.splice(0, 150), () => replaceLeader('SIGTERM'))
  await amidEdits(edits.splice(0, 150), () => Promise.all([replaceFunctions(), replaceLeader('SIGKILL')]))

  const discrepancies = async () => {
    const [all, maps, sizes] = await Promise.all([
      sandbox.kube.list(Widget, { namespace }),
      sandbox.kube.list(ConfigMap, { namespace, labelSelector: '!ebbtide.dev/document' }),
      scrape(await leader(), 'widget_size'),
    ])
    const wanted = new Set(
      all.flatMap(({ metadata, spec }) => [
        `gauge ${metadata.name} ${spec.size}`,
        `ready ${metadata.name} ${metadata.generation}`,
        ...spec.children.map((name) => `child ${name} ${metadata.uid} ${spec.size}`),
      ]),
    )
    const found = [
      ...sizes.map(({ name, value }) => `gauge ${name} ${value}`),
      ...all
        .filter((each) => condition(each)?.status === 'True')
        .map(({ metadata, status }) => `ready ${metadata.name} ${status.observedGeneration}`),
      ...maps.map(
        ({ metadata, data }) => `child ${metadata.name} ${metadata.ownerReferences.map(({ uid }) => uid)} ${data.size}`,
      ),
    ]
    expect(all).toHaveLength(COUNT)
    return [...found.filter((fact) => !wanted.delete(fact)).map((fact) => `stray ${fact}`), ...wanted]
  }
  await expect.poll(discrepancies, { timeout: 180_000, interval: 1000 }).toEqual([])

  // Quiet is measured in turns of the watches: each kind's is renewed twice, with nothing else happening.
  const activity = async () => [
    await runs(),
    proxy.calls.filter(({ isWatch, path }) => !isWatch && !path.includes('/leases')).length,
  ]
  const overTwoTurns = async () => {
    const [before, since] = [await activity(), proxy.calls.length]
    await waitFor(
      'the watches to be renewed',
      () => proxy.calls.slice(since).filter(({ isWatch }) => isWatch).length >= 6,
    )
    return (await activity()).map((count, index) => count - before[index])
  }
  await expect.poll(overTwoTurns, { timeout: 120_000 }).toEqual([0, 0])
  expect(await overTwoTurns()).toEqual([0, 0])
  expect(await discrepancies()).toEqual([])
})
