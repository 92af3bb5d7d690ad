import { Deployment, Pod } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { expectShippedQueriesToWork } from '../sets/autoscaler/shipped-queries.ts'
import { ebbtide, temporaryDirectory } from '../support/cli.ts'
import { clientOf } from '../support/client.ts'
import { serve } from '../support/http.ts'
import { startDemo } from './demo.ts'

test('the demo rides a rise, a rollout and a stock-out on the real control plane, and Ctrl-C leaves nothing behind', {
  timeout: 420_000,
}, async () => {
  const demo = await startDemo(['--keep'])
  const { lines } = demo
  await waitFor('the result', () => demo.hasSaid('result'), '400s')
  const result = lines().find(({ type }) => type === 'result')
  expect(result, demo.seen.stderr + demo.seen.stdout).toMatchObject({ ok: true })
  expect(result.attainment).toBeGreaterThan(0.5)
  expect(result.meanCostPerHour).toBeLessThan(result.peakCostPerHour)
  const frames = lines().filter(({ type }) => type === 'frame')
  expect(frames.map(({ rows: [cheap] }) => cheap.hold)).toContain('Unschedulable')

  // The cluster's own record, apart from what the demo says of itself.
  const { kubeconfig, settings } = lines().find(({ type }) => type === 'cluster')
  const kube = await clientOf(kubeconfig)
  const [onDemand, spot] = await kube.list(Deployment, { namespace: 'llm' })
  expect([onDemand.spec.replicas, onDemand.metadata.generation > 2]).toEqual([0, true])
  expect(spot.metadata.annotations['deployment.kubernetes.io/revision']).toBe('2')
  const pods = await kube.list(Pod, { namespace: 'llm' })
  expect(pods[0].status.containerStatuses).toMatchObject([{ ready: true }])

  // What it prints is all that a second terminal needs.
  const run = (...args) => ebbtide(['autoscaler', ...args], { KUBECONFIG: kubeconfig, ...settings })
  await expect.poll(() => run('doctor'), { timeout: 60_000 }).toMatchObject({ code: 0 })
  expect(JSON.parse((await run('explain', 'llm/llama', '--json')).stdout).variants).toHaveLength(2)
  const { decisions } = JSON.parse((await run('history', 'llama', '--json')).stdout)
  // The size of its first step depends on how far the load has risen by then.
  const starts = decisions.filter(({ from, to }) => from === 0 && to > 0)
  expect(starts.map(({ variant }) => variant)).toContain('llama-on-demand')

  await expectShippedQueriesToWork(lines().find(({ type }) => type === 'cluster'))

  expect(await demo.processes()).not.toEqual([])
  demo.child.kill('SIGINT')
  expect(await demo.done).toMatchObject({ code: 0 })
  expect(await demo.remains()).toEqual([])
})

test('an unknown server is wrong usage, and the choices are listed', async () => {
  expect(await ebbtide(['demo', '--server', 'vllm'])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('simulated, llama.cpp'),
  })
})

test('when llama.cpp cannot be installed, the demo starts nothing and says what to do', async () => {
  const demo = await startDemo(['--server', 'llama.cpp'], {
    PATH: await temporaryDirectory(),
    EBBTIDE_CACHE_DIR: await temporaryDirectory(),
    EBBTIDE_DOWNLOAD_MIRROR: await serve((_, response) => response.writeHead(404).end()),
  })
  const { code, stdout, stderr } = await demo.done
  expect([code, stdout, await demo.remains()]).toEqual([1, '', []])
  expect(stderr).toMatch(/needs llama-server.*None of micromamba, mamba, conda is on PATH.*Install micromamba/s)
  expect(stderr).not.toContain('Starting')
})
