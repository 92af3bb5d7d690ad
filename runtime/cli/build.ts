import { execFile } from 'node:child_process'
import { hash } from 'node:crypto'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { basename, join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { build as esbuild, type Plugin } from 'esbuild'
import { PLUGIN_LOGIN_MODULE } from '../kube/plugin-login.ts'
import { ownPackage, packageRoot } from '../util/package-root.ts'
import { BUNDLE_MAIN_MODULE } from './bundle-main.ts'
import { print, printJson, type SetCall } from './command.ts'
import { explainFailure, resolvePackage } from './compile.ts'
import { DEPLOYED_BRIDGE_MODULE } from './deployed-bridge.ts'
import { isShipped, type Shipped } from './load-set.ts'

export interface BuildOptions {
  readonly out: string
  readonly json?: boolean
}

/*
 * Compiling is the largest part of a cold start, so the bundle is run through a loader that hands V8 the code it
 * compiled at build time. V8 ignores a cache made by another version of Node, which then costs only the speed.
 */
const loaderOf = (digest: string): string => `'use strict'
process.env.EBBTIDE_BUILD = '${digest}'
const fs = require('node:fs')
const [code, cache] = ['code.cjs', 'code.cache'].map((name) => require('node:path').join(__dirname, name))
// The heap has its size by now. V8 refuses code that was saved under other flags, so these go back to their defaults.
if (process.env.NODE_OPTIONS) require('node:v8').setFlagsFromString('--max-old-space-size=0 --max-semi-space-size=0')
const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined
const script = new (require('node:vm').Script)(fs.readFileSync(code, 'utf8'), { filename: code, cachedData })
const bundle = {}
script.runInThisContext()(bundle, require, __filename, __dirname)
if (require.main === module) bundle.exports.run()
else bundle.exports.warmUp().then(() => fs.writeFileSync(cache, script.createCachedData())).then(() => process.exit())
`
const WARM_UP_MS = 60_000

export async function build(
  { set, reference, options: { out, json } }: SetCall<BuildOptions>,
  shipped: Shipped,
): Promise<void> {
  const code = await bundle(
    isShipped(reference, shipped) ? fileURLToPath(shipped.moduleOf(reference)) : resolve(reference),
  )
  const file = resolve(out, 'main.cjs')
  await mkdir(out, { recursive: true })
  // First, as V8 tells one source from another only by its length.
  await rm(join(out, 'code.cache'), { force: true })
  await writeFile(join(out, 'code.cjs'), code)
  await writeFile(file, loaderOf(hash('sha256', code).slice(0, 16)))
  await promisify(execFile)(process.execPath, ['-e', 'require(process.argv[1])', file], { timeout: WARM_UP_MS }).catch(
    (error: { stderr?: string }) => {
      throw new Error(`the bundle does not load: ${/^\w*Error\b.*/m.exec(error.stderr ?? '')?.[0] ?? error}`)
    },
  )
  if (json) printJson({ set: set.name, file, codeBytes: code.length })
  else
    print(
      `Wrote ${set.name} to ${out} (${(code.length / 1e6).toFixed(1)} MB of code). Run it with:\n\n  node ${join(out, 'main.cjs')} serve ${set.name}`,
    )
}

async function bundle(module: string): Promise<Uint8Array> {
  const main = JSON.stringify(fileURLToPath(BUNDLE_MAIN_MODULE))
  const contents = `
    import set from ${JSON.stringify(module)}
    import { runBundle, warmUpBundle } from ${main}
    export const warmUp = () => warmUpBundle(set)
    export const run = () => runBundle(set, ${JSON.stringify(ownPackage().version)})`
  const { outputFiles } = await esbuild({
    stdin: { contents, resolveDir: packageRoot() },
    bundle: true,
    write: false,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    // A script that is loaded this way has no `import()`.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__url', 'import.meta.dirname': '__dirname' },
    banner: {
      js: '(function (module, require, __filename, __dirname) { const __url = require("node:url").pathToFileURL(__filename).href;',
    },
    footer: { js: '})' },
    // Names are kept, so that stack traces can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    logLevel: 'silent',
    plugins: [forAnImage],
  }).catch(explainFailure)
  return outputFiles[0]?.contents ?? new Uint8Array()
}

/** What a Pod has no use for, and would bring in `@kubernetes/client-node`: a module, its export, and the error. */
const LEFT_OUT = [
  [
    PLUGIN_LOGIN_MODULE,
    'pluginLogin',
    "a bundle cannot run a kubeconfig's plug-in: use a token or a certificate, or the ebbtide command",
  ],
  [DEPLOYED_BRIDGE_MODULE, 'deployedBridge', 'a bundle cannot port-forward: give --url, or use the ebbtide command'],
] as const

const forAnImage: Plugin = {
  name: 'for-an-image',
  setup(builder) {
    builder.onResolve({ filter: /^(ebbtide|zod)($|\/)/ }, (request) =>
      request.pluginData ? undefined : resolvePackage(builder, request),
    )
    for (const [module, name, refusal] of LEFT_OUT) {
      const file = fileURLToPath(module)
      const contents = `export function ${name}() { throw new Error(${JSON.stringify(refusal)}) }`
      builder.onLoad({ filter: new RegExp(basename(file)) }, ({ path }) => (path === file ? { contents } : undefined))
    }
  },
}
