import { mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises'
import { parseYaml } from 'ebbtide'
import { waitFor } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { Site } from '../../template/operator.ts'
import { BIN, ebbtide, ROOT, startProgram, temporaryDirectory } from '../support/cli.ts'
import { clientOf } from '../support/client.ts'

/** A new project. Links stand in for `npm install`, which CI does for real with the packed package. */
async function newProject() {
  const directory = `${await temporaryDirectory()}/sites`
  expect(await ebbtide(['init', directory])).toMatchObject({ code: 0 })
  await mkdir(`${directory}/node_modules`)
  await symlink(ROOT, `${directory}/node_modules/ebbtide`)
  for (const name of ['zod', 'vitest', '@types'])
    await symlink(`${ROOT}node_modules/${name}`, `${directory}/node_modules/${name}`)
  return directory
}

async function filesIn(page) {
  const text = await readFile(`${ROOT}${page}`, 'utf8')
  return Object.fromEntries(
    [...text.matchAll(/^```ts title="([^"]+)"\n(.*?)^```/gms)].map(([, name, code]) => [name, code]),
  )
}

const MISTAKES = `
import { type Context, reconciler, validator } from 'ebbtide'
import { ConfigMap, Deployment, Secret } from 'ebbtide/kinds'
import { Site } from './operator.ts'

declare function readsSecrets(c: Pick<Context<typeof Secret>, 'get' | 'list'>): void
declare function readsMore(c: Pick<Context<typeof Secret | typeof Deployment>, 'get'>): void
declare function createsMaps(c: Context<never, { create: [typeof ConfigMap] }>): void
declare function createsMore(c: Pick<Context<never, { create: [typeof ConfigMap, typeof Secret] }>, 'create'>): void
declare function deletesMore(c: Pick<Context<never, { delete: [typeof ConfigMap, typeof Secret] }>, 'delete'>): void

reconciler(Site, {
  reads: [Secret],
  writes: { delete: [ConfigMap], create: [ConfigMap] },
  async reconcile(site, c) {
    const replicas: number = site.spec.replicas
    await c.create(ConfigMap, { metadata: { generateName: 'a-' } })
    // @ts-expect-error not declared
    await c.get(Deployment, 'a')
    // @ts-expect-error read, but not owned
    await c.apply(Secret, { metadata: { name: 'a' } })
    // @ts-expect-error not declared for deleting
    for (const secret of await c.list(Secret)) await c.delete(secret)
    readsSecrets(c)
    createsMaps(c)
    // @ts-expect-error the helper needs a read that is not declared
    readsMore(c)
    // @ts-expect-error the helper needs a write that is not declared
    createsMore(c)
    // @ts-expect-error the same, for a verb that takes an object
    deletesMore(c)
    // @ts-expect-error not in the status
    return c.ready({ replicas })
  },
})
// @ts-expect-error a child is not an outcome
reconciler(Site, { owns: [Deployment], reconcile: (_, c) => c.apply(Deployment, { metadata: { name: 'a' } }) })
// @ts-expect-error an error is not a denial
validator(Site, { validate: () => new Error('no') })
`

test("the project that init writes, with the guide's files added, compiles and passes its tests; mistakes do not compile", {
  timeout: 300_000,
}, async () => {
  const cwd = await newProject()
  const [guide, readme] = await Promise.all([filesIn('docs/tutorials/first-operator.md'), filesIn('README.md')])
  const written = await readFile(`${cwd}/operator.ts`, 'utf8')
  expect([guide['operator.ts'], readme['operator.ts'], written.split('\n').length < 32]).toEqual([
    written,
    written,
    true,
  ])
  for (const [name, code] of Object.entries({
    ...guide,
    ...(await filesIn('docs/how-to/api-versions.md')),
    ...(await filesIn('docs/how-to/commands.md')),
    ...(await filesIn('docs/how-to/webhooks.md')),
    'mistakes.ts': MISTAKES,
  }))
    await writeFile(`${cwd}/${name}`, code)
  const env = Object.fromEntries(
    Object.entries({ ...process.env, NO_COLOR: '1' }).filter(([name]) => !/^(VITEST|FORCE_COLOR)/.test(name)),
  )
  const run = (tool, ...args) => startProgram(`${ROOT}node_modules/.bin/${tool}`, args, { cwd, env }).done
  expect(await run('tsc')).toMatchObject({ code: 0, stdout: '' })
  expect(await run('vitest', 'run')).toMatchObject({ code: 0, stdout: expect.stringMatching(/Tests +7 passed/) })
  expect(await ebbtide(['manifests', 'all.ts', '--image', 'sites:1'], {}, cwd)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('ValidatingWebhookConfiguration'),
  })
  await mkdir(`${cwd}/node_modules/.bin`)
  await symlink(BIN, `${cwd}/node_modules/.bin/ebbtide`)
  expect(await startProgram('npm', ['run', 'chart'], { cwd, env }).done).toMatchObject({ code: 0 })
  expect(await readFile(`${cwd}/chart/values.yaml`, 'utf8')).toMatch(/registry.example.com\/sites\n.*tag: "?0\.1\.0/s)
  expect(await ebbtide(['init', cwd])).toMatchObject({ code: 2, stderr: expect.stringContaining('is not empty') })
})

test('dev reloads on save, keeps running through a typo, and cleans up on Ctrl-C', { timeout: 300_000 }, async () => {
  const [cwd, TMPDIR] = [await newProject(), await temporaryDirectory()]
  const dev = startProgram(process.execPath, [BIN, 'dev', 'operator.ts', '--events-bind-address=127.0.0.1:0'], {
    cwd,
    env: { ...process.env, TMPDIR },
  })
  await waitFor('dev to start', () => dev.seen.stdout.includes('Running sites'), '2m')
  const kubeconfig = /KUBECONFIG=(.*)/.exec(dev.seen.stdout)[1]
  const kube = await clientOf(kubeconfig)
  expect(dev.seen.stdout).toContain('export POD_NAMESPACE=sites-system\n')
  const url = (name) => async () => (await kube.get(Site, { namespace: 'default', name })).status?.url
  const source = await readFile(`${cwd}/operator.ts`, 'utf8')

  await writeFile(`${cwd}/operator.ts`, `${source} }`)
  await waitFor('the typo to be reported', () => /operator\.ts:\d+:\d+.*\nThe last good version/.test(dev.seen.stderr))
  const sample = parseYaml(await readFile(`${cwd}/sample.yaml`, 'utf8'))
  await kube.create(Site, { ...sample, metadata: { ...sample.metadata, namespace: 'default' } })
  await expect.poll(url('blog')).toBe('http://blog.default')
  await writeFile(`${cwd}/operator.ts`, source.replace('http://', 'https://'))
  await expect.poll(url('blog')).toBe('https://blog.default')

  dev.child.kill('SIGINT')
  expect([(await dev.done).code, await readdir(TMPDIR)]).toEqual([0, []])
})
