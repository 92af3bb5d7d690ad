import { createHash } from 'node:crypto'
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import { create as createTar } from 'tar'
import { describe, expect, test } from 'vitest'
import { ROOT, startProgram, temporaryDirectory } from '../../test/support/cli.ts'
import { serve } from '../../test/support/http.ts'
import { processesUsing } from '../../test/support/processes.ts'
import { findCondaProgram, findPrograms } from './programs.ts'
import { releaseOf } from './releases.ts'
import { waitFor } from './waiting.ts'

const NAMES = ['etcd', 'kube-apiserver', 'prometheus']
/** A conda tool that writes its arguments as the program that the last of them names. */
const INSTALL = `PATH=/usr/bin:/bin; for last; do :; done; file="$5/bin/\${last%%=*}"
  mkdir -p "$5/bin" "$CONDA_PKGS_DIRS"; echo "$@" > "$file"; chmod +x "$file"`

/** A loopback fake of the makers' download sites, with the same paths, redirects and checksum formats. */
async function makers(corrupt, platform = 'linux', arch = 'x64', micromamba = INSTALL) {
  const directory = await temporaryDirectory()
  const files = new Map()
  for (const name of [...NAMES, 'micromamba']) {
    const { url, checksumsUrl, member } = releaseOf(name, platform, arch)
    let content = Buffer.from(name === 'micromamba' ? `#!/bin/sh\n${micromamba}` : `the real ${name}`)
    if (member) {
      await mkdir(dirname(`${directory}/${member}`), { recursive: true })
      await writeFile(`${directory}/${member}`, content)
      // On a Mac two programs share an archive.
      content = await createTar({ cwd: directory, gzip: true }, [dirname(member)]).concat()
    }
    const [sha256, sha512] = ['sha256', 'sha512'].map((kind) => createHash(kind).update(content).digest('hex'))
    const index = `releases:\n  v1:\n    other.tar.gz:\n      hash: ab\n  v2:\n    ${basename(url)}:\n      hash: ${sha512}\n`
    const lines = member ? `${'0'.repeat(64)}  other.tar.gz\n${sha256}  ${basename(url)}\n` : sha256
    files.set(url.replace('https:/', ''), name === corrupt ? Buffer.from('something else') : content)
    files.set(checksumsUrl.replace('https:/', ''), checksumsUrl.endsWith('.yaml') ? index : lines)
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
})

describe('on a Mac', () => {
  const ALL = [...NAMES, 'kube-controller-manager']
  /** Installs what conda-forge has for that Mac, and fails as it does on any other package. */
  const condaFor = (packages, programs) => `PATH=/usr/bin:/bin; prefix=$5; shift 8
    for each; do case $each in ${packages}) ;; *) exit 1 ;; esac; done
    mkdir -p "$prefix/bin"; for name in ${programs}; do printf "conda's $name" > "$prefix/bin/$name"; done; chmod +x "$prefix"/bin/*`
  const APPLE = condaFor('kubernetes-*', 'kube-apiserver kube-controller-manager')
  const INTEL = condaFor('etcd=*|prometheus=*', 'etcd prometheus')
  const mac = async (arch, tools, corrupt = undefined) => {
    const EBBTIDE_DOWNLOAD_MIRROR = await makers(corrupt, 'darwin', arch, APPLE)
    return {
      ...(await search({ EBBTIDE_DOWNLOAD_MIRROR, PATH: await directoryWith(tools) })),
      platform: 'darwin',
      arch,
    }
  }
  const contents = async (names, given) => {
    const paths = await findPrograms(names, given)
    return Promise.all(names.map((name) => readFile(paths[name], 'utf8')))
  }

  test.each([[{ conda: APPLE }], [{}]])(
    'with Apple silicon, only Kubernetes comes from conda-forge (%#)',
    async (tools) => {
      expect(await contents(ALL, await mac('arm64', tools))).toEqual([
        'the real etcd',
        "conda's kube-apiserver",
        'the real prometheus',
        "conda's kube-controller-manager",
      ])
    },
  )

  test('with Intel, the API server is downloaded, and the lack of a controller manager is told at once', async () => {
    const given = await mac('x64', { conda: INTEL })
    await expect(findPrograms(ALL, given)).rejects.toThrow(
      /kube-controller-manager, which is not published.*controllers: false/,
    )
    expect(given.said).toEqual([])
    expect(await contents(NAMES, given)).toEqual(["conda's etcd", 'the real kube-apiserver', "conda's prometheus"])
    expect(await contents(NAMES, await mac('x64', {}))).toEqual(NAMES.map((name) => `the real ${name}`))
  })

  test("an archive that fails envtest's checksum is not kept", async () => {
    const given = await mac('x64', {}, 'kube-apiserver')
    await expect(findPrograms(['kube-apiserver'], given)).rejects.toThrow(
      /the checksum of envtest-v[\d.]+-darwin-amd64.tar.gz is/,
    )
    expect(await readdir(given.env.EBBTIDE_CACHE_DIR)).toEqual([])
  })
})

test.each([
  ['linux', 'x64', 'linux-amd64.tar.gz', 'linux/amd64/kube-apiserver', 'micromamba-linux-64'],
  ['linux', 'arm64', 'linux-arm64.tar.gz', 'linux/arm64/kube-apiserver', 'micromamba-linux-aarch64'],
  ['darwin', 'x64', 'darwin-amd64.tar.gz', 'darwin-amd64.tar.gz', 'micromamba-osx-64'],
  ['darwin', 'arm64', 'darwin-arm64.tar.gz', 'darwin-arm64.tar.gz', 'micromamba-osx-arm64'],
])('the downloads for %s on %s are built for it', (platform, arch, archive, apiServer, micromamba) => {
  const endings = { etcd: archive, prometheus: archive, 'kube-apiserver': apiServer, micromamba }
  for (const [name, ending] of Object.entries(endings))
    expect(releaseOf(name, platform, arch).url.slice(-ending.length)).toBe(ending)
  expect(releaseOf('etcd', 'win32', arch)).toBeUndefined()
})

test('another program is taken from PATH, or else installed once, apart from other packages', async () => {
  const given = await search({ PATH: await directoryWith({ mamba: INSTALL, here: '' }) })
  expect([await findCondaProgram('here', ['here=1'], given), given.said]).toEqual([`${given.env.PATH}/here`, []])
  const path = await findCondaProgram('other', ['other=1=cpu*'], given)
  expect(await readFile(path, 'utf8')).toMatch(/--override-channels --channel conda-forge other=1=cpu\*\n$/)
  given.said.length = 0
  expect([await findCondaProgram('other', ['other=1=cpu*'], given), given.said]).toEqual([path, []])
  expect(await findCondaProgram('other', ['other=2'], given)).not.toBe(path)
})

test('with no conda tool, micromamba is downloaded once to install it', async () => {
  const given = await search({ EBBTIDE_DOWNLOAD_MIRROR: await makers() })
  await findCondaProgram('first', ['first=1'], given)
  expect(given.said.splice(0)).toContain('Downloading micromamba-linux-64: 100%')
  expect(await readFile(await findCondaProgram('second', ['second=1'], given), 'utf8')).toContain('second=1')
  expect(given.said).toEqual([expect.stringMatching(/^Installing second=1 into .* with micromamba$/)])
})

test('a micromamba that fails its checksum is not run, and the error has the cause and the fix', async () => {
  const given = await search({ EBBTIDE_DOWNLOAD_MIRROR: await makers('micromamba') })
  await expect(findCondaProgram('other', ['other=1=cpu*'], given)).rejects.toThrow(
    /needs other,.*None of micromamba, mamba, conda is on PATH.*the checksum of.*conda create.*'other=1=cpu\*'/s,
  )
  expect(await readdir(given.env.EBBTIDE_CACHE_DIR)).toEqual([])
})

test('an install shows its progress, and leaves the cache empty when it is killed', async () => {
  const { env } = await search({ PATH: await directoryWith({ micromamba: `${INSTALL}; sleep 100` }) })
  const script = `
    const { findProgram } = await import('${ROOT}dist/runtime/testing/index.js')
    await findProgram('other', { packages: ['other=1'] })`
  const owner = startProgram(process.execPath, ['--input-type=module', '-e', script], {
    env: { ...env, PATH: `${env.PATH}:/usr/bin:/bin` },
  })
  await expect.poll(() => owner.seen.stderr).toMatch(/Still installing: [1-9]\d* MB on disk after \d+s/)
  owner.child.kill('SIGKILL')
  const cache = env.EBBTIDE_CACHE_DIR
  await expect.poll(async () => [await processesUsing(cache), await readdir(cache)]).toEqual([[], []])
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
