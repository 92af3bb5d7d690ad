import { mkdir, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { build as bundle, type Plugin } from 'esbuild'
import { ownPackage, packageRoot } from '../support/package-root.ts'
import { print, printJson, type SetCall } from './command.ts'
import { explainFailure, resolvePackage } from './compile.ts'
import { isShipped } from './load-set.ts'

export interface BuildOptions {
  readonly out: string
  readonly json?: boolean
}

export async function build({ set, reference, options }: SetCall<BuildOptions>): Promise<void> {
  const dist = join(packageRoot(), 'dist')
  const module = isShipped(reference) ? join(dist, 'functions', reference, 'index.js') : resolve(reference)
  const contents = `
    import set from ${JSON.stringify(module)}
    import { runBundle } from ${JSON.stringify(join(dist, 'runtime/cli/bundle-main.js'))}
    void runBundle(set, ${JSON.stringify(ownPackage().version)})`
  const { outputFiles } = await bundle({
    stdin: { contents, resolveDir: dist },
    bundle: true,
    write: false,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    minifyWhitespace: false,
    minifySyntax: false,

    legalComments: 'eof',
    logLevel: 'silent',
    plugins: [oneRuntime],
  }).catch(explainFailure)
  await mkdir(options.out, { recursive: true })
  const file = join(options.out, 'main.cjs')
  await writeFile(file, outputFiles[0]?.contents ?? '')

  if (options.json) printJson({ set: set.name, file })
  else print(file)
}

const oneRuntime: Plugin = {
  name: 'one-runtime',
  setup(builder) {
    builder.onResolve({ filter: /^(ebbtide|zod)($|\/)/ }, (request) =>
      request.pluginData ? undefined : resolvePackage(builder, request),
    )
    builder.onLoad({ filter: /runtime[\\/]kube[\\/]plugin-login\.js$/ }, () => ({
      contents: `export function pluginLogin() { throw new Error('x') }`,
    }))
  },
}
