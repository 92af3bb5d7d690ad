import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { basename, join, resolve } from 'node:path'
import { create as createTar } from 'tar'

import { UsageError } from '../util/errors.ts'
import { type OwnPackage, ownPackage, packageRoot } from '../util/package-root.ts'
import { print, printJson } from './command.ts'

/** The name that the template's files use, so that they compile and run as they stand. */
const TEMPLATE_NAME = 'my-operator'

/** npm sets these from `package.json`, so that each is written once. */
const MODULE = '$npm_package_config_module'
const IMAGE = '$npm_package_config_image:$npm_package_version'

export async function init(directory: string, { json }: { readonly json?: boolean }): Promise<void> {
  const name = setNameFor(directory)
  await refuseUnlessEmpty(directory)
  const root = packageRoot()
  const own = ownPackage()
  const tarball = `vendor/ebbtide-${own.version}.tgz`
  const files = new Map([['package.json', `${JSON.stringify(packageFor(name, tarball, own), undefined, 2)}\n`]])
  for (const file of await readdir(join(root, 'template'))) {
    // npm leaves a .gitignore out of a package, so the template's dot files start with an underscore.
    files.set(
      file.replace(/^_/, '.'),
      (await readFile(join(root, 'template', file), 'utf8')).replaceAll(TEMPLATE_NAME, name),
    )
  }
  await mkdir(join(directory, 'vendor'), { recursive: true })
  for (const [file, content] of files) await writeFile(join(directory, file), content, { flag: 'wx' })
  // The project gets the very release that wrote it, wherever that was installed from, and its image can be built anywhere.
  await createTar({ file: join(directory, tarball), cwd: root, prefix: 'package', gzip: true, portable: true }, [
    'package.json',
    'LICENSE',
    ...own.files,
  ])
  if (json) printJson({ directory: resolve(directory), name, files: [...files.keys(), tarball].sort() })
  else print(`Wrote the operator ${name}. Next:\n\n  cd ${directory}\n  npm install\n  npm test\n  npm run dev`)
}

function setNameFor(directory: string): string {
  const words =
    basename(resolve(directory))
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? []
  return (
    words
      .join('-')
      .replace(/^[^a-z]+/, '')
      .slice(0, 28)
      .replace(/-$/, '') || TEMPLATE_NAME
  )
}

async function refuseUnlessEmpty(directory: string): Promise<void> {
  const entries = await readdir(directory).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return []
    throw error.code === 'ENOTDIR' ? new UsageError(`${directory} is not a directory`) : error
  })
  const other = entries.find((entry) => entry !== '.git')
  if (other) throw new UsageError(`${directory} is not empty (it holds ${other}): give a new or empty directory`)
}

function packageFor(
  name: string,
  tarball: string,
  { dependencies, devDependencies: { typescript, vitest } }: OwnPackage,
): object {
  return {
    name,
    private: true,
    type: 'module',
    version: '0.1.0',
    config: { module: 'operator.ts', image: `registry.example.com/${name}` },
    scripts: {
      dev: `ebbtide dev ${MODULE}`,
      test: 'tsc && vitest run',
      build: `ebbtide build ${MODULE}`,
      image: `docker build --tag ${IMAGE} .`,
      push: `docker push ${IMAGE}`,
      chart: `ebbtide manifests ${MODULE} --image ${IMAGE} --chart chart --chart-version $npm_package_version`,
      manifests: `ebbtide manifests ${MODULE} --image ${IMAGE}`,
    },
    dependencies: { ebbtide: `file:${tarball}`, zod: dependencies.zod },
    devDependencies: { typescript, vitest },
  }
}
