import { readdirSync, readFileSync } from 'node:fs'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { ROOT, startProgram } from '../support/cli.ts'

const MAIN_EXPORTS =
  `ContextOf counter despiteConflicts functionSet gauge kind mutator PermanentError perNamespace prometheus
  reconciler resource schedule settings singleton source startSandbox state validator`.split(/\s+/)
const EXAMPLE = /@example\n \* ```ts\n(.*?) \* ```\n \*\/\nexport (?:async )?(?:function|class|type) (\w+)/gs

/** An example leaves out its imports, to stay short. */
async function importsFor(code) {
  const lines = ["import { z } from 'zod'"]
  for (const entry of ['ebbtide', 'ebbtide/kinds', 'ebbtide/prometheus', 'ebbtide/testing']) {
    const used = Object.keys(await import(entry)).filter((name) => new RegExp(`\\b${name}\\b`).test(code))
    lines.push(`import { ${used.join(', ')} } from '${entry}'`)
  }
  return [...lines, "import type { ContextOf } from 'ebbtide'"].join('\n')
}

test('each main export has an @example, which compiles against the built package', async () => {
  const examples = readdirSync('runtime', { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) => [...readFileSync(`runtime/${file}`, 'utf8').matchAll(EXAMPLE)])
    .map(([, code, name]) => ({ name, code: code.replace(/^ \* ?/gm, '') }))
  expect(examples.map(({ name }) => name)).toEqual(expect.arrayContaining(MAIN_EXPORTS))

  // Inside the package, so that its own name resolves.
  const cwd = await mkdtemp(join(ROOT, 'test', '.examples-'))
  onTestFinished(() => rm(cwd, { recursive: true }))
  for (const { name, code } of examples) await writeFile(`${cwd}/${name}.ts`, `${await importsFor(code)}\n${code}`)
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: 'nodenext', types: ['node'] }
  await writeFile(`${cwd}/tsconfig.json`, JSON.stringify({ compilerOptions }))
  expect(await startProgram(`${ROOT}node_modules/.bin/tsc`, [], { cwd }).done).toMatchObject({ code: 0, stdout: '' })
})

test('the types take what a function declares, and nothing else', async () => {
  const flags = ['--ignoreConfig', '--strict', '--noEmit', '--skipLibCheck', '--module', 'nodenext', '--types', 'node']
  const { done } = startProgram(`${ROOT}node_modules/.bin/tsc`, [...flags, 'test/fixtures/sets/typed.ts'], {
    cwd: ROOT,
  })
  expect(await done).toMatchObject({ code: 0, stdout: '' })
})
