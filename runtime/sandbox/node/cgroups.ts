import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { basename, dirname, join, relative } from 'node:path'
import type { Workspace } from '../workspace.ts'
import { quoted } from './shell.ts'

/** A hierarchy of cgroups v1 that the machine has mounted. */
export interface Hierarchy {
  /** Such as `cpu` and `cpuacct`, or `name=systemd`. */
  readonly controllers: readonly string[]
  /** The directory of a cgroup in it. */
  readonly directory: string
}

/** The cgroups that a process is in, from the text of its `cgroup` and `mountinfo` files. */
export function hierarchiesIn(cgroup: string, mountinfo: string): Hierarchy[] {
  const mounts = [...mountinfo.matchAll(/^\S+ \S+ \S+ (\S+) (\S+) .* - cgroup \S+ (\S+)$/gm)]
  return [...cgroup.matchAll(/^\d+:([^:\n]+):(.*)$/gm)].flatMap(([, names = '', path = '']) => {
    const controllers = names.split(',')
    const [, root, mountPoint] =
      mounts.find(([, , , options = '']) => controllers.every((name) => options.split(',').includes(name))) ?? []
    return root && mountPoint ? { controllers, directory: join(mountPoint, relative(root, path)) } : []
  })
}

export async function ownHierarchies(): Promise<Hierarchy[]> {
  return hierarchiesIn(await readFile('/proc/self/cgroup', 'utf8'), await readFile('/proc/self/mountinfo', 'utf8'))
}

/** A cgroup weighs as much as one process, 1024, which would starve a whole node on a busy machine. */
const CPU_SHARES = 4096

/**
 * Makes a cgroup below each of this process's own, so that its limits hold for the node too. They are named after the
 * workspace, and go with it.
 */
export async function createCgroups(workspace: Workspace): Promise<Hierarchy[]> {
  const cgroups = (await ownHierarchies()).map(({ controllers, directory }) => ({
    controllers,
    directory: join(directory, basename(workspace.directory)),
  }))
  await workspace.atEnd(removal(cgroups))
  for (const { controllers, directory } of cgroups) {
    await mkdir(directory)
    if (controllers.includes('cpu')) await writeFile(join(directory, 'cpu.shares'), String(CPU_SHARES))
    // A new cpuset has no processor and no memory, and so takes no process.
    for (const file of controllers.includes('cpuset') ? ['cpuset.cpus', 'cpuset.mems'] : [])
      await writeFile(join(directory, file), await readFile(join(dirname(directory), file)))
  }
  return cgroups
}

/** Lines of shell that move the shell into these cgroups. */
export function joining(cgroups: readonly Hierarchy[]): string {
  return cgroups.map(({ directory }) => `echo $$ > ${quoted(join(directory, 'cgroup.procs'))}`).join('\n')
}

/**
 * A cgroup can go once its processes have. runc freezes a container while it changes its limits, and a frozen process
 * outlives SIGKILL until it is thawed.
 */
function removal(cgroups: readonly Hierarchy[]): string {
  return `
set -- ${cgroups.map(({ directory }) => quoted(directory)).join(' ')}
for try in $(seq 600); do
  find "$@" -name freezer.state | while read -r state; do echo THAWED > "$state"; done
  find "$@" -depth -type d -exec rmdir {} +
  left=
  for cgroup; do [ ! -d "$cgroup" ] || left=yes; done
  [ -n "$left" ] || break
  sleep 0.1
done
`
}
