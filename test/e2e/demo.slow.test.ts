import { Deployment, Pod } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { expectShippedQueriesToWork } from '../sets/autoscaler/shipped-queries.ts'
import { ebbtide, temporaryDirectory } from '../support/cli.ts'
import { clientOf } from '../support/client.ts'
import { serve } from '../support/http.ts'
import { startDemo } from './demo.ts'

test('the demo raises and lowers replicas on the real control plane, and Ctrl-C leaves nothing behind', {
  timeout: 420_000,
}, async () => {
  const demo = await startDemo(['--keep'])
  const { lines } = demo
  await waitFor('the result', () => demo.hasSaid('result'), '400s')
  expect(
    lines().find(({ type }) => type === 'result'),
    demo.seen.stderr,
  ).toMatchObject({ ok: true, history: expect.arrayContaining([{ cheap: 3, expensive: 3 }]) })

  const frames = lines().filter(({ type }) => type === 'frame')
  const ready = frames
    .map(({ rows: [cheap, expensive] }) => `${cheap.ready}+${expensive.ready}`)
    .filter((count, index, all) => count !== all[index - 1])
  expect(ready).toEqual(['1+1', '2+1', '3+1', '3+2', '3+3', '3+2', '3+1', '2+1', '1+1'])

  // The cluster's own record, apart from what the demo says of itself: one generation for each step up and down.
  const { kubeconfig, settings } = lines().find(({ type }) => type === 'cluster')
  const kube = await clientOf(kubeconfig)
  const deployments = await kube.list(Deployment, { namespace: 'llm' })
  expect(deployments.map(({ metadata, spec }) => [metadata.generation, spec.replicas])).toEqual([
    [5, 1],
    [5, 1],
  ])

  const pods = await kube.list(Pod, { namespace: 'llm' })
  expect(pods.map(({ status }) => status.containerStatuses)).toMatchObject([[{ ready: true }], [{ ready: true }]])

  // What it prints is all that a second terminal needs.
  const explained = await ebbtide(['autoscaler', 'explain', '--json'], { KUBECONFIG: kubeconfig, ...settings })
  expect(JSON.parse(explained.stdout).variants).toMatchObject([{ desired: 1 }, { desired: 1 }])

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
