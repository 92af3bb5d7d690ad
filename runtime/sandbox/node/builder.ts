import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { outputOf } from '../waiting.ts'
import type { Workspace } from '../workspace.ts'
import { readOnlyBut } from './shell.ts'

/** Buildah, with a store in the workspace. */
export class Builder {
  readonly #workspace: Workspace
  readonly #path: string

  constructor(workspace: Workspace, path: string) {
    this.#workspace = workspace
    this.#path = path
  }

  newDirectory(): Promise<string> {
    return mkdtemp(join(this.#workspace.directory, 'image-'))
  }

  /** Builds the directory's Dockerfile. It pulls no image. */
  async build(name: string, context: string, flags: readonly string[] = []): Promise<void> {
    // It makes no network, and yet puts a lock file among the CNI's settings.
    const cni = `--cni-config-dir=${await this.newDirectory()}`
    await this.#buildah([
      'build',
      '--isolation=chroot',
      '--pull-never',
      cni,
      `--tag=${name}`,
      ...flags,
      resolve(context),
    ])
  }

  /** Writes the image to a new archive, and returns its path. */
  async save(name: string): Promise<string> {
    const archive = join(await this.newDirectory(), 'image.tar')
    await this.#buildah(['push', '--quiet', name, `docker-archive:${archive}:${name}`])
    return archive
  }

  /**
   * The flags with which npm, in a build, reads this machine's cache, and asks this machine's registry only for what is
   * not there. The build's writes to the cache are dropped.
   */
  async npmFlags(): Promise<string[]> {
    const setting = async (name: string): Promise<string> =>
      (await promisify(execFile)('npm', ['config', 'get', name])).stdout.trim()
    const [cache, registry, cafile] = await Promise.all([setting('cache'), setting('registry'), setting('cafile')])
    const [packages, hasAuthority] = [join(cache, '_cacache'), existsSync(cafile)]
    const lines = [`registry=${registry}`, 'prefer-offline=true', 'update-notifier=false']
    const npmrc = [...lines, ...(hasAuthority ? ['cafile=/root/.npm-ca.crt'] : [])].join('\n')
    return [
      `--volume=${await this.#workspace.write('npmrc', npmrc)}:/root/.npmrc:ro`,
      ...(hasAuthority ? [`--volume=${cafile}:/root/.npm-ca.crt:ro`] : []),
      ...(existsSync(packages) ? [`--volume=${packages}:/root/.npm/_cacache:O`] : []),
    ]
  }

  /**
   * In namespaces of its own, so that a build that is killed leaves no mount or process. Buildah keeps a cache under
   * /var/lib, wherever its store is.
   */
  async #buildah(args: readonly string[]): Promise<void> {
    const home = join(this.#workspace.directory, 'buildah')
    await mkdir(home, { recursive: true })
    const store = [`--root=${home}/store`, `--runroot=${home}/run`, '--storage-driver=overlay']
    const namespaces = ['--mount', '--pid', '--fork', '--kill-child', '--mount-proc']
    const script = [...readOnlyBut(this.#workspace.directory), 'mount -t tmpfs tmpfs /var/lib', 'exec buildah "$@"']
    const shell = ['/bin/sh', '-ec', script.join('\n'), 'sh']
    const env = { PATH: this.#path, TMPDIR: home, HOME: home }
    await outputOf(this.#workspace.spawn('buildah', 'unshare', [...namespaces, ...shell, ...store, ...args], env))
  }
}
