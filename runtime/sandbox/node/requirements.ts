import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { readFile, statfs } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, resolve } from 'node:path'
import { findIn } from '../executables.ts'
import { cacheDirectory } from '../program-cache.ts'
import { ownHierarchies } from './cgroups.ts'
import { pathIn } from './shell.ts'

/** Each program that the node takes from the machine, and the Debian package that has it. */
const PROGRAMS: Readonly<Record<string, string>> = {
  buildah: 'buildah',
  busybox: 'busybox-static',
  catatonit: 'catatonit',
  conntrack: 'conntrack',
  containerd: 'containerd',
  ctr: 'containerd',
  ip: 'iproute2',
  iptables: 'iptables',
  nft: 'nftables',
  nsenter: 'util-linux',
  runc: 'runc',
  unshare: 'util-linux',
}

const CONTROLLERS = ['cpu', 'cpuacct', 'cpuset', 'memory', 'devices', 'freezer', 'pids']

/** What the kernel must allow, each with a command that tries it in namespaces that end with the command. */
const FEATURES: Readonly<Record<string, string>> = {
  'a bridge link': 'ip link add trial type bridge',
  'a veth link': 'ip link add trial type veth peer name peer',
  nftables: 'nft add table ip trial',
  'the br_netfilter module': 'ls /proc/sys/net/bridge/bridge-nf-call-iptables',
}

/** The node mounts its own over these. */
const COVERED = /^\/(run|var\/run|var\/lib|var\/log)(\/|$)/
const OVERLAYFS = 0x794c7630

/**
 * What this machine lacks to host a real node: nothing, if the list is empty. It changes nothing, and installs nothing.
 *
 * @example
 * ```ts
 * const missing = await missingForNode()
 * if (missing.length > 0) console.warn(`Skipping the tests in Pods, which need ${missing.join('; ')}`)
 * ```
 */
export async function missingForNode(): Promise<string[]> {
  if (process.platform !== 'linux') return [`Linux, and this is ${process.platform}`]
  const path = pathIn(process.env)
  const basics = [...(process.getuid?.() === 0 ? [] : ['root']), ...missingPrograms(path)]
  return [
    ...basics,
    ...(await missingCgroups()),
    ...(await missingStorage()),
    ...(existsSync('/dev/kmsg') ? [] : ['/dev/kmsg, where the kubelet reads of OOM kills']),
    ...(basics.length > 0 ? [] : await missingFeatures(path)),
  ]
}

function missingPrograms(path: string): string[] {
  const absent = Object.entries(PROGRAMS).filter(([name]) => !findIn(path.split(delimiter), name))
  if (absent.length === 0) return []
  const packages = new Set(absent.map(([, debian]) => debian))
  return [`${absent.map(([name]) => name).join(', ')} (apt-get install ${[...packages].join(' ')})`]
}

async function missingCgroups(): Promise<string[]> {
  const mounted = (await ownHierarchies()).flatMap(({ controllers }) => controllers)
  const absent = CONTROLLERS.filter((name) => !mounted.includes(name))
  return absent.length > 0 ? [`cgroups v1 for ${absent.join(', ')} (v2 is not supported)`] : []
}

async function missingStorage(): Promise<string[]> {
  const places = { TMPDIR: resolve(tmpdir()), EBBTIDE_CACHE_DIR: cacheDirectory(process.env) }
  const hasOverlayfs = /\soverlay$/m.test(await readFile('/proc/filesystems', 'utf8'))
  return [
    ...(hasOverlayfs ? [] : ['the overlay module']),
    ...((await statfs(places.TMPDIR)).type === OVERLAYFS
      ? [`a TMPDIR that is not on overlayfs, as ${places.TMPDIR} is`]
      : []),
    ...Object.entries(places)
      .filter(([, directory]) => COVERED.test(directory))
      .map(([name, directory]) => `${name} outside /run, /var/lib and /var/log, and it is ${directory}`),
  ]
}

async function missingFeatures(path: string): Promise<string[]> {
  const failureOf = (what: string, command: string): Promise<string[]> =>
    new Promise((done) => {
      const namespaces = ['--net', '--mount', '--pid', '--uts', '--ipc', '--cgroup', '--fork', '--mount-proc']
      execFile('unshare', [...namespaces, 'sh', '-c', command], { env: { PATH: path } }, (error, _, stderr) =>
        done(error ? [`${what} (${stderr.trim() || error.message})`] : []),
      )
    })
  const namespaces = await failureOf('permission to make namespaces', 'true')
  if (namespaces.length > 0) return namespaces
  return (await Promise.all(Object.entries(FEATURES).map(([what, command]) => failureOf(what, command)))).flat()
}
