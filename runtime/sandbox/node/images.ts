import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { delimiter, join, resolve } from 'node:path'
import { findIn } from '../executables.ts'
import type { ProgramSearch } from '../program-cache.ts'
import { findCondaEnvironment } from '../programs.ts'
import { outputOf } from '../waiting.ts'
import { NODE_JS, writeBaseContext, writePauseContext } from './base-image.ts'
import type { Box } from './box.ts'
import { Builder } from './builder.ts'
import { PAUSE_IMAGE } from './configuration.ts'
import { pathIn } from './shell.ts'

const BASE_IMAGE = 'dev.local/node:24'

/** The images of a node, which has no registry to pull from. */
export class Images {
  readonly #box: Box
  readonly #search: ProgramSearch
  readonly #builder: Builder
  #base: Promise<void> | undefined
  #built = 0

  constructor(box: Box, search: ProgramSearch) {
    this.#box = box
    this.#search = search
    this.#builder = new Builder(box.workspace, pathIn(search.env))
  }

  async addPause(): Promise<void> {
    await this.#buildOwn(PAUSE_IMAGE, (context) => writePauseContext(context, this.#program('catatonit')))
    await this.#add(PAUSE_IMAGE)
  }

  async build(directory: string, args: Readonly<Record<string, string>>): Promise<string> {
    if (!existsSync(join(directory, 'Dockerfile'))) throw new Error(`there is no Dockerfile in ${resolve(directory)}`)
    // With the tag `latest`, the kubelet would try to pull it.
    const name = `dev.local/built:${++this.#built}`
    this.#base ??= this.#buildOwn(BASE_IMAGE, async (context) =>
      writeBaseContext(context, await findCondaEnvironment(NODE_JS, this.#search), this.#program('busybox')),
    )
    const [npm] = await Promise.all([this.#builder.npmFlags(), this.#base])
    const given = Object.entries({ BASE: BASE_IMAGE, ...args }).map(([key, value]) => `--build-arg=${key}=${value}`)
    await this.#builder.build(name, directory, [...npm, ...given])
    await this.#add(name)
    return name
  }

  async load(archive: string): Promise<void> {
    await outputOf(this.#box.enter('ctr', 'ctr', ['--namespace=k8s.io', 'images', 'import', resolve(archive)]))
  }

  async #buildOwn(name: string, write: (context: string) => Promise<void>): Promise<void> {
    const context = await this.#builder.newDirectory()
    await write(context)
    await this.#builder.build(name, context)
    await rm(context, { recursive: true })
  }

  async #add(name: string): Promise<void> {
    const archive = await this.#builder.save(name)
    await this.load(archive)
    await rm(archive)
  }

  #program(name: string): string {
    return findIn(pathIn(this.#search.env).split(delimiter), name) ?? name
  }
}
