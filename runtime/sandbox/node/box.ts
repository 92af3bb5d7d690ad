import { readFile } from 'node:fs/promises'
import type { Network } from '../network.ts'
import { waitOn } from '../waiting.ts'
import type { Program, Workspace } from '../workspace.ts'
import { API_SERVICE_ADDRESS, CLUSTER_DOMAIN, NODE_ADDRESS } from './addresses.ts'
import { createCgroups, type Hierarchy, joining } from './cgroups.ts'
import { CONFINED, confinement } from './confinement.ts'
import { Relays } from './relay.ts'

const API_NAME = 'kubernetes.default.svc'
const NAMESPACES = ['--net', '--mount', '--pid', '--uts', '--ipc', '--cgroup']

/**
 * The namespaces and cgroups that hold a node. When the workspace kills their first process, the kernel ends every other
 * one in them, and their mounts and links go with the last.
 */
export class Box implements Network {
  readonly workspace: Workspace
  readonly relays: Relays
  readonly hosts = [
    'localhost',
    '127.0.0.1',
    NODE_ADDRESS,
    API_SERVICE_ADDRESS,
    API_NAME,
    `${API_NAME}.${CLUSTER_DOMAIN}`,
  ]
  readonly apiServerFlags = [
    '--bind-address=0.0.0.0',
    `--advertise-address=${NODE_ADDRESS}`,
    `--service-account-issuer=https://${API_NAME}.${CLUSTER_DOMAIN}`,
    '--kubelet-preferred-address-types=InternalIP',
  ]
  /** On a busy machine, a late heartbeat would otherwise make every Pod unready. */
  readonly controllerManagerFlags = ['--node-monitor-grace-period=5m']
  readonly #cgroups: readonly Hierarchy[]
  readonly #path: string
  readonly #pid: string
  readonly #exposed = new Map<number, Promise<void>>()

  private constructor(workspace: Workspace, cgroups: readonly Hierarchy[], path: string, pid: string) {
    this.workspace = workspace
    this.#cgroups = cgroups
    this.#path = path
    this.#pid = pid
    this.relays = new Relays(workspace.directory, (command, args) => this.spawn('relay', command, args))
  }

  /** @param path The `PATH` of the programs in it. */
  static async open(workspace: Workspace, path: string): Promise<Box> {
    const cgroups = await createCgroups(workspace)
    // catatonit reaps containerd's shims, which leave their parent.
    const init = ['catatonit', '--', '/bin/sh', '-c', confinement(workspace.directory, cgroups)]
    const command = ['unshare', ...NAMESPACES, '--fork', '--kill-child', '--mount-proc', ...init]
    const program = workspace.spawn('namespaces', '/bin/sh', within(cgroups, command), { PATH: path })
    await waitOn(program, () => program.output().includes(CONFINED))
    const pid = await readFile(`/proc/${program.pid}/task/${program.pid}/children`, 'utf8')
    return new Box(workspace, cgroups, path, pid.trim())
  }

  /** Starts a program in the network namespace alone. It stays this process's child, so that it can be restarted. */
  spawn(name: string, command: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): Program {
    const entering = ['--target', this.#pid, '--net', '--', command, ...args]
    return this.workspace.spawn(name, 'nsenter', entering, { ...env, PATH: this.#path })
  }

  /** Starts a program in all of the namespaces and cgroups. It ends with them at the latest. */
  enter(name: string, command: string, args: readonly string[]): Program {
    const entering = ['nsenter', '--target', this.#pid, ...NAMESPACES, '--', command, ...args]
    const env = { PATH: this.#path, TMPDIR: '/var/lib/tmp' }
    return this.workspace.spawn(name, '/bin/sh', within(this.#cgroups, entering), env)
  }

  async publish(port: number): Promise<void> {
    await this.relays.inwards({ host: '127.0.0.1', port }, port)
  }

  expose(port: number): Promise<void> {
    const exposed = this.#exposed.get(port) ?? this.relays.outwards(port)
    this.#exposed.set(port, exposed)
    return exposed
  }

  close(): Promise<void> {
    this.relays.close()
    return this.workspace.close()
  }
}

/** The arguments with which a shell joins the cgroups, and then becomes the command. */
function within(cgroups: readonly Hierarchy[], command: readonly string[]): string[] {
  return ['-ec', `${joining(cgroups)}\nexec "$@"`, 'sh', ...command]
}
