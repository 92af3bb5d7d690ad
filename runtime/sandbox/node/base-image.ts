import { execFile } from 'node:child_process'
import { chmod, cp, mkdir, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import type { CondaEnvironment } from '../conda.ts'

export const NODE_JS: CondaEnvironment = { packages: ['nodejs=24'], programs: ['node'] }

/** Some of these are loaded only on demand, and so `ldd` does not list them. */
const GLIBC = ['libc.so.6', 'libm.so.6', 'libdl.so.2', 'libpthread.so.0', 'librt.so.1', 'libresolv.so.2']

const FILES: Readonly<Record<string, string>> = {
  'etc/passwd': 'root:x:0:0::/root:/bin/sh\n',
  'etc/group': 'root:x:0:\n',
  'etc/nsswitch.conf': 'hosts: files dns\n',
}

const run = promisify(execFile)

/** Fills a directory as the build context of the image that holds a Pod's namespaces. */
export async function writePauseContext(context: string, catatonit: string): Promise<void> {
  await cp(catatonit, join(context, 'pause'), { dereference: true })
  await writeFile(join(context, 'Dockerfile'), 'FROM scratch\nCOPY pause /\nENTRYPOINT ["/pause", "-P"]\n')
}

/**
 * Fills a directory as the build context of an image with Node, npm, BusyBox and this machine's glibc. It takes the place
 * of `node:24-slim`, which needs a registry.
 *
 * @param nodeJs The directory of the `NODE_JS` environment.
 */
export async function writeBaseContext(context: string, nodeJs: string, busybox: string): Promise<void> {
  const at = (path: string): string => join(context, 'root', path)
  for (const directory of ['bin', 'etc', 'root', 'tmp', 'usr/bin', 'usr/local'])
    await mkdir(at(directory), { recursive: true })
  await chmod(at('tmp'), 0o1777)
  for (const [path, content] of Object.entries(FILES)) await writeFile(at(path), content)

  await cp(busybox, at('bin/busybox'), { dereference: true })
  const applets = (await run(busybox, ['--list'])).stdout.trim().split('\n')
  for (const name of applets.filter((each) => each !== 'busybox')) await symlink('busybox', at(`bin/${name}`))
  await symlink('/bin/busybox', at('usr/bin/env'))

  await run('cp', ['-a', join(nodeJs, 'bin'), join(nodeJs, 'lib'), at('usr/local')])
  for (const library of await glibcOf(join(nodeJs, 'bin/node'))) await cp(library, at(library), { dereference: true })
  await writeFile(join(context, 'Dockerfile'), 'FROM scratch\nCOPY root /\nENV PATH=/usr/local/bin:/usr/bin:/bin\n')
}

async function glibcOf(program: string): Promise<string[]> {
  const { stdout } = await run('ldd', [program])
  const [, directory] = /=> (\S+)\/libc\.so\.6 /.exec(stdout) ?? []
  const [, loader] = /^\s*(\/\S+) \(/m.exec(stdout) ?? []
  if (!directory || !loader) throw new Error(`${program} does not use glibc. ldd says:\n${stdout}`)
  return [loader, ...GLIBC.map((name) => join(directory, name))]
}
