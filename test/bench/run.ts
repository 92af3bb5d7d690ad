import { readdirSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { cpus } from 'node:os'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { parseArgs } from 'node:util'
import { build } from 'esbuild'

/* Runs the benchmarks named on the command line, or all. Each is a module here whose default export returns its figures. */

const { values, positionals } = parseArgs({ options: { json: { type: 'boolean' } }, allowPositionals: true })
const known = readdirSync('test/bench').flatMap((file) =>
  file === 'run.ts' ? [] : (/^(.*)\.ts$/.exec(file)?.[1] ?? []),
)
const unknown = positionals.find((name) => !known.includes(name))
if (unknown) {
  console.error(`There is no benchmark "${unknown}": choose from ${known.join(', ')}`)
  process.exit(2)
}

const results = { machine: { node: process.version, cpus: cpus().length, cpu: cpus()[0].model } }
for (const name of positionals.length > 0 ? positionals : known) {
  console.error(`Running ${name}`)
  // Inside the package, so that `ebbtide` resolves to the build.
  const outfile = resolve(`test/bench/.${name}.mjs`)
  await build({
    entryPoints: [`test/bench/${name}.ts`],
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
  })
  const { default: measure } = await import(pathToFileURL(outfile).href).finally(() => rm(outfile))
  results[name] = await measure()
}
if (values.json) console.log(JSON.stringify(results, undefined, 2))
else console.dir(results, { depth: null })
process.exit()
