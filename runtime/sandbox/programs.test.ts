import { createHash } from 'node:crypto'
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import { create as createTar } from 'tar'
import { expect, test } from 'vitest'
import { ROOT, startProgram, temporaryDirectory } from '../../test/support/cli.ts'
import { serve } from '../../test/support/http.ts'
import { processesUsing } from '../../test/support/processes.ts'
import { findPrograms } from './programs.ts'
import { releaseOf } from './releases.ts'
import { waitFor } from './waiting.ts'

const NAMES = ['etcd', 'kube-apiserver', 'prometheus']

/** A loopback stand-in for the makers' download sites, with the same paths, redirects and checksum formats. */
async function makers(corrupt) {
  const directory = await temporaryDirectory()
  const files = new Map()
  for (const name of NAMES) {
    const { url, checksumsUrl, member } = releaseOf(name, 'linux', 'x64')
    let content = Buffer.from(`the real ${name}`)
    if (member) {
      await mkdir(dirname(`${directory}/${member}`))
      await writeFile(`${directory}/${member}`, content)
      content = await createTar({ cwd: directory, gzip: true }, [member]).concat()
    }
    const digest = createHash('sha256').update(content).digest('hex')
    files.set(url.replace('https:/', ''), name === corrupt ? Buffer.from('something else') : content)
    files.set(
      checksumsUrl.replace('https:/', ''),
      member ? `${'0'.repeat(64)}  other.tar.gz\n${digest}  ${basename(url)}\n` : digest,
    )
  }
  return serve(({ url }, response) => {
    if (!url.startsWith('/storage')) response.writeHead(302, { location: `/storage${url}` }).end()
    else response.end(files.get(url.slice('/storage'.length)))
  })
}

async function search(env = {}) {
  const said = []
  const base = {
    EBBTIDE_CACHE_DIR: await temporaryDirectory(),
    EBBTIDE_DOWNLOAD_MIRROR: await serve((_, response) => response.writeHead(404).end()),
  }
  return { env: { ...base, ...env }, platform: 'linux', arch: 'x64', said, progress: (message) => said.push(message) }
}

async function directoryWith(scripts) {
  const directory = await temporaryDirectory()
  for (const [name, script] of Object.entries(scripts))
    await writeFile(`${directory}/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  return directory
}

test('programs are taken from KUBEBUILDER_ASSETS, then PATH, and nothing is installed', async () => {
  const [assets, path] = [await directoryWith({ etcd: '' }), await directoryWith({ etcd: '', prometheus: '' })]
  const given = await search({ KUBEBUILDER_ASSETS: assets, PATH: path })
  expect([await findPrograms(['etcd', 'prometheus'], given), given.said]).toEqual([
    { etcd: `${assets}/etcd`, prometheus: `${path}/prometheus` },
    [],
  ])
})

test('else they are installed once, by the first conda tool that works', async () => {
  const install = 'PATH=/usr/bin:/bin; mkdir -p "$5/bin"; echo "$@" > "$5/bin/etcd"; chmod +x "$5/bin/etcd"'
  const given = await search({ PATH: await directoryWith({ micromamba: 'exit 3', conda: install }) })
  const { etcd } = await findPrograms(['etcd'], given)
  expect(await readFile(etcd, 'utf8')).toMatch(/--override-channels --channel conda-forge .*etcd=3\.4\.16/)
  given.said.length = 0
  expect([await findPrograms(['etcd'], given), given.said]).toEqual([{ etcd }, []])
})

test("else the makers' releases are downloaded once, with progress", async () => {
  const given = await search({ EBBTIDE_DOWNLOAD_MIRROR: await makers() })
  const paths = await findPrograms(NAMES, given)
  expect(await Promise.all(NAMES.map((name) => readFile(paths[name], 'utf8')))).toEqual(
    NAMES.map((name) => `the real ${name}`),
  )
  expect(given.said.splice(0)).toContain('Downloading kube-apiserver: 100%')
  expect([await findPrograms(NAMES, given), given.said]).toEqual([paths, []])
})

test('a download that fails its checksum is not kept, and the error says what to install', async () => {
  const given = await search({ EBBTIDE_DOWNLOAD_MIRROR: await makers('kube-apiserver') })
  await expect(findPrograms(NAMES, given)).rejects.toThrow(
    /needs kube-apiserver,.*the checksum of kube-apiserver is.*conda create.*KUBEBUILDER_ASSETS/s,
  )
  expect(await readdir(given.env.EBBTIDE_CACHE_DIR)).toEqual(['etcd-3.4.16', 'prometheus-2.34.0'])
  await expect(findPrograms(['kube-apiserver'], { ...given, platform: 'darwin' })).rejects.toThrow(
    'no release to download for darwin',
  )
})

test('a workspace leaves no process or file behind, even when its owner is killed', async () => {
  const parent = await temporaryDirectory()
  const script = `
    const { Workspace } = await import('${ROOT}dist/runtime/sandbox/workspace.js')
    const workspace = await Workspace.create(process.env.PARENT)
    workspace.spawn('idle', process.execPath, ['-e', 'setTimeout(() => {}, 100000)', workspace.directory])
    setImmediate(() => console.log('started'))`
  const owner = startProgram(process.execPath, ['--input-type=module', '-e', script], {
    env: { PARENT: parent, PATH: process.env.PATH },
  })
  await waitFor('the owner to start', () => owner.seen.stdout.includes('started'))
  expect(await processesUsing(parent)).toHaveLength(2)
  owner.child.kill('SIGKILL')
  await expect.poll(async () => [await processesUsing(parent), await readdir(parent)]).toEqual([[], []])
})
