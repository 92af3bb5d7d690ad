import { delimiter, dirname } from 'node:path'
import type { CondaEnvironment } from './conda.ts'
import { findIn } from './executables.ts'
import { ProgramCache, type ProgramSearch } from './program-cache.ts'
import { type ClusterProgram, clusterEnvironmentFor, releaseOf } from './releases.ts'

const CONDA_TOOLS = ['micromamba', 'mamba', 'conda']

/**
 * The paths of the cluster's programs: from `KUBEBUILDER_ASSETS`, `PATH` or the cache; else installed into the cache
 * from conda-forge; else downloaded into it from their makers.
 */
export async function findPrograms<Name extends ClusterProgram>(
  names: readonly Name[],
  search: ProgramSearch,
): Promise<Record<Name, string>> {
  const { env, platform = process.platform, arch = process.arch } = search
  const cache = new ProgramCache(search)
  const environment = clusterEnvironmentFor(platform, arch)
  const locate = (name: Name): string | undefined =>
    findIn([env.KUBEBUILDER_ASSETS ?? '', ...pathOf(search)], name) ??
    cache.installed(environment, name) ??
    cache.downloaded(name)
  const missing = (): Name[] => names.filter((name) => !locate(name))
  const fromConda = (): Name[] => missing().filter((name) => environment.programs.includes(name))
  const cannotBeDownloaded = (name: Name): boolean => !releaseOf(name, platform, arch)

  // Before anything large is fetched in vain.
  const unbuilt = missing().filter((name) => cannotBeDownloaded(name) && !environment.programs.includes(name))
  if (unbuilt.length > 0)
    throw new Error(
      `the sandbox needs ${unbuilt.join(', ')}, which is not published for ${platform} on ${arch}. ` +
        'Build it and put it on PATH, or use Linux. Tests can do without it: startSandbox({ controllers: false })',
    )
  const tools = fromConda().some(cannotBeDownloaded) ? await someCondaTools(cache, search) : condaToolsOn(search)
  for (const tool of tools) if (fromConda().length > 0) await cache.install(environment, tool)
  for (const name of missing()) await cache.download(name)
  if (missing().length > 0)
    throw new Error(advice(missing(), cache.failures, environment, 'on PATH or in KUBEBUILDER_ASSETS'))
  return Object.fromEntries(names.map((name) => [name, locate(name)])) as Record<Name, string>
}

/**
 * The path of any other program: from `PATH` or the cache; else its packages are installed into the cache from
 * conda-forge. A machine with no conda tool gets micromamba from its makers first.
 */
export async function findCondaProgram(
  name: string,
  packages: readonly string[],
  search: ProgramSearch,
): Promise<string> {
  return findIn(pathOf(search), name) ?? install({ packages, programs: [name] }, name, search, 'on PATH')
}

/** The directory of a conda-forge environment in the cache, for a caller that needs these very versions. */
export async function findCondaEnvironment(environment: CondaEnvironment, search: ProgramSearch): Promise<string> {
  return dirname(dirname(await install(environment, environment.programs[0] ?? '', search)))
}

async function install(
  environment: CondaEnvironment,
  name: string,
  search: ProgramSearch,
  elsewhere?: string,
): Promise<string> {
  const cache = new ProgramCache(search)
  const locate = (): string | undefined => cache.installed(environment, name)

  const tools = locate() ? [] : await someCondaTools(cache, search)
  for (const tool of tools) if (!locate()) await cache.install(environment, tool)
  const found = locate()
  if (found) return found
  const cause = tools.length === 0 ? [`None of ${CONDA_TOOLS.join(', ')} is on PATH`] : []
  throw new Error(advice([name], [...cause, ...cache.failures], environment, elsewhere))
}

function pathOf({ env }: ProgramSearch): string[] {
  return env.PATH?.split(delimiter) ?? []
}

interface CondaTool {
  readonly name: string
  readonly path: string
}

/** Those on `PATH`, or else micromamba from its makers. */
async function someCondaTools(cache: ProgramCache, search: ProgramSearch): Promise<CondaTool[]> {
  const tools = condaToolsOn(search)
  if (tools.length > 0) return tools
  if (!cache.downloaded('micromamba')) await cache.download('micromamba')
  const path = cache.downloaded('micromamba')
  return path ? [{ name: 'micromamba', path }] : []
}

function condaToolsOn(search: ProgramSearch): CondaTool[] {
  return CONDA_TOOLS.flatMap((name) => {
    const path = findIn(pathOf(search), name)
    return path ? { name, path } : []
  })
}

function advice(
  missing: readonly string[],
  failures: readonly string[],
  { packages }: CondaEnvironment,
  where: string | undefined,
): string {
  return [
    `the sandbox needs ${missing.join(', ')}, and could not find or install ${missing.length > 1 ? 'them' : 'it'}.`,
    ...failures.map((failure) => `  ${failure}`),
    ...(where
      ? [
          'Install micromamba and try again, or install the programs yourself:',
          `  conda create --prefix DIR --channel conda-forge ${packages.map((each) => `'${each}'`).join(' ')}`,
          `and put DIR/bin ${where}.`,
        ]
      : ['Install micromamba and try again.']),
  ].join('\n')
}
