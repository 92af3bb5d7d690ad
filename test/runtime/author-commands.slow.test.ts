import { copyFile, mkdir, readFile, symlink, writeFile } from 'node:fs/promises'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import set, { Login } from '../fixtures/sets/logins.ts'
import { ebbtide, ROOT, startProgram, temporaryDirectory } from '../support/cli.ts'
import { useSandbox } from '../support/sandbox.ts'

const sandbox = useSandbox({ controllers: false })

async function project() {
  const [cwd, namespace] = [await temporaryDirectory(), await sandbox.namespace()]
  await sandbox.install(set)
  await mkdir(`${cwd}/node_modules`)
  await symlink(ROOT, `${cwd}/node_modules/ebbtide`)
  for (const name of ['zod', 'vitest', '@types'])
    await symlink(`${ROOT}node_modules/${name}`, `${cwd}/node_modules/${name}`)
  await copyFile(`${ROOT}test/fixtures/sets/logins.ts`, `${cwd}/logins.ts`)
  await copyFile(`${ROOT}template/tsconfig.json`, `${cwd}/tsconfig.json`)
  await writeFile(`${cwd}/package.json`, '{"type":"module"}')
  const env = { KUBECONFIG: sandbox.kubeconfig, WATCH_NAMESPACE: namespace }
  return { cwd, env, at: (name) => ({ namespace, name }), run: (args, more) => ebbtide(args, { ...env, ...more }, cwd) }
}

test('invoke saves a live run as a test that compiles, passes, holds no secret, and fails when the code changes', {
  timeout: 180_000,
}, async () => {
  const { cwd, at, run } = await project()
  const { kube } = sandbox
  const [password, pin, token] = ['hunter2-long', '9x7', 'token-of-the-set']
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ pin }) }
  await kube.create(Secret, { metadata: { ...at('s'), annotations }, stringData: { password, pin } })
  await kube.create(ConfigMap, { metadata: at('unrelated') })
  await kube.create(Login, { metadata: at('secret'), spec: { secret: 's' } })
  await kube.create(Login, { metadata: at('plain'), spec: { note: `it's \\ "a" \`b\` \${c}\n\u2028` } })
  const invoke = (name, flags, env) => run(['invoke', 'logins.ts/login', `${at().namespace}/${name}`, ...flags], env)
  // First without saving, so that the next run finds the secrets in a child too.
  await invoke('secret', [], { TOKEN: token })
  expect(await invoke('secret', ['--save-test', 'secret.test.ts'], { TOKEN: token })).toMatchObject({ code: 0 })
  expect(await invoke('plain', ['--dry-run', '--save-test', 'cases/plain.test.ts'])).toMatchObject({ code: 0 })
  expect(await invoke('plain', ['--save-test', 'secret.test.ts'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('exists'),
  })
  expect(await kube.get(ConfigMap, at('plain'))).toBeUndefined()

  const saved = await readFile(`${cwd}/secret.test.ts`, 'utf8')
  expect(saved).toContain("password: '(hidden)'")
  for (const text of [password, pin, token, btoa(password), 'unrelated']) expect(saved).not.toContain(text)
  const env = { PATH: process.env.PATH, NO_COLOR: '1' }
  const local = (program, ...args) => startProgram(`${ROOT}node_modules/.bin/${program}`, args, { cwd, env }).done
  expect(await local('tsc')).toMatchObject({ code: 0, stdout: '' })
  expect(await local('vitest', 'run')).toMatchObject({ code: 0, stdout: expect.stringMatching(/Tests +2 passed/) })
  await writeFile(`${cwd}/logins.ts`, (await readFile(`${cwd}/logins.ts`, 'utf8')).replace('{ line:', '{ other:'))
  expect(await local('vitest', 'run', 'plain')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Tests +1 failed/),
  })
})

test("a set's own commands run from its module and from its bundle", { timeout: 120_000 }, async () => {
  const { cwd, env, at, run } = await project()
  await sandbox.kube.create(Login, { metadata: at('a'), spec: {} })
  expect((await run(['logins.ts', '--help'])).stdout).toMatch(/count .*count the Logins/)
  expect(await run(['logins.ts', 'count', '--at-least', '2', '--json'])).toMatchObject({
    code: 1,
    stdout: '{\n  "length": 1\n}\n',
  })
  expect(await run(['logins.ts', 'count', '--at-least', 'x'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--at-least'),
  })
  expect(await run(['logins.ts', 'annotate', 'hello'])).toMatchObject({ code: 0 })
  expect((await sandbox.kube.get(Login, at('a'))).spec.note).toBe('hello')
  expect(await run([`${ROOT}template/operator.ts`, 'count'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has no commands of its own'),
  })

  await run(['build', 'logins.ts'])
  const bundled = await startProgram(process.execPath, [`${cwd}/bundle/main.cjs`, 'logins', 'count'], { env }).done
  expect(bundled).toMatchObject({ code: 0, stdout: '1 Logins\n' })
})
