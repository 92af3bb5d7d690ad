import { mkdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { digest } from '../util/digest.ts'
import { messageOf } from '../util/errors.ts'
import { type CondaEnvironment, installWithConda } from './conda.ts'
import { download } from './download.ts'
import { findIn, isExecutable } from './executables.ts'
import { type ReleasedProgram, releaseOf } from './releases.ts'
import { Workspace } from './workspace.ts'

export interface ProgramSearch {
  readonly env: Readonly<Record<string, string | undefined>>
  readonly progress: (message: string) => void
  readonly platform?: string
  readonly arch?: string
}

export function cacheDirectory(env: ProgramSearch['env']): string {
  return resolve(env.EBBTIDE_CACHE_DIR || join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'ebbtide'))
}

/** The directory that programs are installed into. A failed install is noted and not thrown, as another may work. */
export class ProgramCache {
  readonly failures: string[] = []
  readonly #directory: string
  readonly #search: Required<ProgramSearch>

  constructor({ env, progress, platform = process.platform, arch = process.arch }: ProgramSearch) {
    this.#directory = cacheDirectory(env)
    this.#search = { env, progress, platform, arch }
  }

  installed(environment: CondaEnvironment, name: string): string | undefined {
    return findIn([join(this.#prefixOf(environment), 'bin')], name)
  }

  async install(environment: CondaEnvironment, tool: { readonly name: string; readonly path: string }): Promise<void> {
    const { env, progress } = this.#search
    progress(`Installing ${environment.packages.join(', ')} into ${this.#directory} with ${tool.name}`)
    await this.#attempt(`Installing with ${tool.name}`, (scratch) =>
      installWithConda(environment, this.#prefixOf(environment), { tool: tool.path, scratch, env, progress }),
    )
  }

  downloaded(name: ReleasedProgram): string | undefined {
    return [this.#downloadOf(name)].find(isExecutable)
  }

  async download(name: ReleasedProgram): Promise<void> {
    const { env, progress, platform, arch } = this.#search
    await this.#attempt(`Downloading ${name}`, async ({ directory: scratch }) => {
      const release = releaseOf(name, platform, arch)
      if (!release) throw new Error(`there is no release to download for ${platform} on ${arch}`)
      await download(release, this.#downloadOf(name), { mirror: env.EBBTIDE_DOWNLOAD_MIRROR, scratch, progress })
    })
  }

  #prefixOf({ packages }: CondaEnvironment): string {
    return join(this.#directory, `conda-${digest(packages.join(), 8)}`)
  }

  #downloadOf(name: ReleasedProgram): string {
    return join(this.#directory, `${name}-${releaseOf(name, this.#search.platform, this.#search.arch)?.version}`)
  }

  async #attempt(what: string, install: (scratch: Workspace) => Promise<void>): Promise<void> {
    let scratch: Workspace | undefined
    try {
      await mkdir(this.#directory, { recursive: true })
      scratch = await Workspace.create(this.#directory)
      await install(scratch)
    } catch (error) {
      this.failures.push(`${what}: ${messageOf(error)}`)
      this.#search.progress(`${what} failed`)
    } finally {
      await scratch?.close()
    }
  }
}
