import { accessSync, constants, statSync } from 'node:fs'
import { mkdir, rename, rm } from 'node:fs/promises'
import { homedir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { digest } from '../support/digest.ts'
import { messageOf } from '../support/errors.ts'
import { download } from './download.ts'
import { CONDA_PACKAGES, type ProgramName, releaseOf } from './releases.ts'
import { Workspace } from './workspace.ts'

export interface ProgramSearch {
  readonly env: Readonly<Record<string, string | undefined>>
  readonly progress: (message: string) => void
  readonly platform?: string
  readonly arch?: string
}

const CONDA_TOOLS = ['micromamba', 'mamba', 'conda']

/**
 * The paths of the programs: from `KUBEBUILDER_ASSETS`, `PATH` or the cache; else installed into the cache from
 * conda-forge; else downloaded into it from their makers.
 */
export async function findPrograms<Name extends ProgramName>(
  names: readonly Name[],
  search: ProgramSearch,
): Promise<Record<Name, string>> {
  const { env, progress, platform = process.platform, arch = process.arch } = search
  const cache = resolve(
    env.EBBTIDE_CACHE_DIR || join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'ebbtide'),
  )
  const condaPrefix = join(cache, `conda-${digest(CONDA_PACKAGES.join(), 8)}`)
  const path = env.PATH?.split(delimiter) ?? []
  const downloaded = (name: Name): string => join(cache, `${name}-${releaseOf(name, platform, arch)?.version}`)
  const locate = (name: Name): string | undefined =>
    findIn([env.KUBEBUILDER_ASSETS ?? '', ...path, join(condaPrefix, 'bin')], name) ??
    [downloaded(name)].find(isExecutable)
  const missing = (): Name[] => names.filter((name) => !locate(name))

  const failures: string[] = []
  const attempt = async (what: string, install: (scratch: Workspace) => Promise<void>): Promise<void> => {
    let scratch: Workspace | undefined
    try {
      await mkdir(cache, { recursive: true })
      scratch = await Workspace.create(cache)
      await install(scratch)
    } catch (error) {
      failures.push(`${what}: ${messageOf(error)}`)
      progress(`${what} failed`)
    } finally {
      await scratch?.close()
    }
  }

  for (const tool of CONDA_TOOLS) {
    const command = missing().length > 0 ? findIn(path, tool) : undefined
    if (!command) continue
    progress(`Installing ${CONDA_PACKAGES.join(', ')} into ${cache} with ${tool}`)
    await attempt(`Installing with ${tool}`, (scratch) => installWithConda(command, condaPrefix, scratch, search))
  }
  for (const name of missing()) {
    await attempt(`Downloading ${name}`, async ({ directory }) => {
      const release = releaseOf(name, platform, arch)
      if (!release) throw new Error(`there is no release to download for ${platform} on ${arch}`)
      await download(release, downloaded(name), { mirror: env.EBBTIDE_DOWNLOAD_MIRROR, scratch: directory, progress })
    })
  }
  if (missing().length > 0) throw new Error(advice(missing(), failures))
  return Object.fromEntries(names.map((name) => [name, locate(name)])) as Record<Name, string>
}

async function installWithConda(
  command: string,
  prefix: string,
  scratch: Workspace,
  { env, progress }: ProgramSearch,
): Promise<void> {
  // Built aside and then renamed, so that an install which is interrupted or races another leaves nothing half made.
  const building = join(scratch.directory, 'prefix')
  const args = ['create', '--yes', '--quiet', '--prefix', building, '--override-channels', '--channel', 'conda-forge']
  const installer = scratch.spawn('conda', command, [...args, ...CONDA_PACKAGES], env)
  const startedAt = Date.now()
  const heartbeat = setInterval(
    () => progress(`Still installing (${Math.round((Date.now() - startedAt) / 1000)}s)`),
    10_000,
  )
  const code = await installer.exited.finally(() => clearInterval(heartbeat))
  if (code !== 0) throw new Error(`it exited with ${code}: ${installer.tail(5)}`)
  const isWhole = (): boolean =>
    ['etcd', 'kube-apiserver', 'kube-controller-manager', 'prometheus'].every((name) =>
      isExecutable(join(prefix, 'bin', name)),
    )
  if (isWhole()) return
  await rm(prefix, { recursive: true, force: true })
  await rename(building, prefix).catch((error: unknown) => (isWhole() ? undefined : Promise.reject(error)))
}

function advice(missing: readonly string[], failures: readonly string[]): string {
  return [
    `the sandbox needs ${missing.join(', ')}, and could not find or install ${missing.length > 1 ? 'them' : 'it'}.`,
    ...failures.map((failure) => `  ${failure}`),
    'Install micromamba and try again, or install the programs yourself:',
    `  conda create --prefix DIR --channel conda-forge ${CONDA_PACKAGES.join(' ')}`,
    'and put their directory on PATH or in KUBEBUILDER_ASSETS.',
  ].join('\n')
}

function findIn(directories: readonly string[], name: string): string | undefined {
  return directories
    .filter(Boolean)
    .map((directory) => resolve(directory, name))
    .find(isExecutable)
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}
