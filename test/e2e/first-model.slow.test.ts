import { readFile, symlink } from 'node:fs/promises'
import { dirname } from 'node:path'
import { waitFor } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { findCondaEnvironment } from '../../runtime/sandbox/programs.ts'
import { clusterEnvironmentFor } from '../../runtime/sandbox/releases.ts'
import { BIN, ROOT, startProgram, temporaryDirectory } from '../support/cli.ts'
import { startDemo } from './demo.ts'

test('the tutorial scales a model when its commands are pasted into a shell', { timeout: 420_000 }, async () => {
  const page = await readFile(`${ROOT}docs/tutorials/first-model.md`, 'utf8')
  const demo = await startDemo(/^\$ ebbtide demo (.*)$/m.exec(page)[1].split(' '))
  await waitFor('the cluster', () => demo.hasSaid('cluster'), '3m')
  const { kubeconfig, settings } = demo.lines().find(({ type }) => type === 'cluster')

  const HOME = await temporaryDirectory()
  await symlink(BIN, `${HOME}/ebbtide`)
  const search = { env: process.env, progress: console.error }
  const programs = await findCondaEnvironment(clusterEnvironmentFor(process.platform, process.arch), search)
  const PATH = [HOME, `${programs}/bin`, dirname(process.execPath)].join(':')
  const script = [...page.matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block).join('')
  const result = await startProgram('/bin/sh', ['-ec', script], {
    env: { ...settings, KUBECONFIG: kubeconfig, PATH, HOME },
  }).done
  expect(result, result.stdout + result.stderr).toMatchObject({ code: 0, stderr: '' })
  expect(result.stdout).toMatch(/^llama +Active +True +3 /m)
  expect(result.stdout).toMatch(/llama-spot +1 → [23]/)

  demo.child.kill('SIGINT')
  expect([(await demo.done).code, await demo.remains()]).toEqual([0, []])
})
