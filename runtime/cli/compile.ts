import { mkdtemp, rm } from 'node:fs/promises'
import { isBuiltin } from 'node:module'
import { tmpdir } from 'node:os'
import { dirname, join, resolve, sep } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import {
  type BuildFailure,
  build,
  type OnResolveArgs,
  type Plugin,
  type PluginBuild,
  type ResolveResult,
} from 'esbuild'
import type { FunctionSet } from '../api/function-set.ts'
import { UsageError } from '../util/errors.ts'

export interface Compiled {
  readonly set: FunctionSet
  /** The author's files that went into it. */
  readonly sources: readonly string[]
}

/** Compiles an author's TypeScript, without checking types, and loads it. Each call loads it afresh. */
export async function importSet(path: string): Promise<Compiled> {
  const entry = resolve(path)
  const directory = await mkdtemp(join(tmpdir(), 'ebbtide-set-'))
  try {
    const outfile = join(directory, 'set.mjs')
    const { metafile } = await build({
      entryPoints: [entry],
      outfile,
      bundle: true,
      format: 'esm',
      platform: 'node',
      // As Node resolves, since Node will load the packages.
      conditions: [],
      mainFields: ['main'],
      sourcemap: 'inline',
      metafile: true,
      logLevel: 'silent',
      plugins: [packagesInPlace],
      define: {
        'import.meta.url': JSON.stringify(pathToFileURL(entry)),
        'import.meta.dirname': JSON.stringify(dirname(entry)),
      },
    }).catch(explainFailure)
    process.setSourceMapsEnabled(true)
    const { default: set } = await import(pathToFileURL(outfile).href).catch((cause: unknown) => {
      throw new Error(`could not load ${path}`, { cause })
    })
    if (!(set?.functions instanceof Map)) throw new UsageError(`${path} must end with: export default functionSet(…)`)
    return { set, sources: Object.keys(metafile.inputs).map((input) => resolve(input)) }
  } finally {
    await rm(directory, { recursive: true, force: true })
  }
}

export function explainFailure(failure: BuildFailure): never {
  const lines = failure.errors?.map(({ location: at, text }) =>
    at ? `${at.file}:${at.line}:${at.column + 1}: ${text}` : text,
  )
  throw lines ? new SyntaxError(lines.join('\n')) : failure
}

const HERE = dirname(fileURLToPath(import.meta.url))

/**
 * `ebbtide` is always the copy that is running, or its classes would not be the ones that the runtime tests for.
 * `zod`, `hono` and `cloudevents` fall back to ours, so that a lone file works with nothing installed.
 */
export async function resolvePackage(
  builder: PluginBuild,
  { path, kind, resolveDir }: OnResolveArgs,
): Promise<ResolveResult> {
  const from = (directory: string): Promise<ResolveResult> =>
    builder.resolve(path, { kind, resolveDir: directory, pluginData: true })
  const found = await from(isRuntime(path) ? HERE : resolveDir)
  return found.errors.length > 0 && /^zod($|\/)/.test(path) ? from(HERE) : found
}

function isRuntime(specifier: string): boolean {
  return /^ebbtide($|\/)/.test(specifier)
}

/** Leaves packages where they are, for Node to load. */
const packagesInPlace: Plugin = {
  name: 'packages-in-place',
  setup(builder) {
    builder.onResolve({ filter: /^[^./]/ }, async (request) => {
      if (request.pluginData || isBuiltin(request.path)) return undefined
      const { path, errors } = await resolvePackage(builder, request)
      if (errors.length > 0) return { errors }
      const isPackage = isRuntime(request.path) || path.includes(`${sep}node_modules${sep}`)
      return isPackage && request.kind !== 'require-call'
        ? { path: pathToFileURL(path).href, external: true }
        : { path }
    })
  },
}
