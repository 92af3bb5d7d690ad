import { readdir } from 'node:fs/promises'
import { Deployment, Pod } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { expectShippedQueriesToWork } from '../autoscaler/shipped-queries.ts'
import { BIN, ebbtide, startProgram, temporaryDirectory } from '../support/cli.ts'
import { clientOf } from '../support/client.ts'
import { processesUsing } from '../support/processes.ts'

test('the demo raises and lowers replicas on the real control plane, and Ctrl-C leaves nothing behind', {
  timeout: 420_000,
}, async () => {
  const TMPDIR = await temporaryDirectory()
  const demo = startProgram(process.execPath, [BIN, 'demo', '--json', '--keep'], { env: { ...process.env, TMPDIR } })
  const lines = () =>
    demo.seen.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
  await waitFor(
    'the result',
    () => demo.child.exitCode !== null || lines().some(({ type }) => type === 'result'),
    '400s',
  )
  expect(
    lines().find(({ type }) => type === 'result'),
    demo.seen.stderr,
  ).toMatchObject({ ok: true })

  const frames = lines().filter(({ type }) => type === 'frame')
  const ready = frames
    .map(({ rows: [cheap, dear] }) => `${cheap.ready}+${dear.ready}`)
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

  expect(await processesUsing(TMPDIR)).not.toEqual([])
  demo.child.kill('SIGINT')
  expect(await demo.done).toMatchObject({ code: 0 })
  expect(await processesUsing(TMPDIR)).toEqual([])
  expect(await readdir(TMPDIR)).toEqual([])
})
