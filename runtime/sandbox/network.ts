import type { Program, Workspace } from './workspace.ts'

export const SERVICE_RANGE = '10.96.0.0/16'

/** Where a control plane listens: on this machine's loopback, or in the network namespace of a real node. */
export interface Network {
  readonly workspace: Workspace
  /** The names and addresses that the API server's certificate needs. */
  readonly hosts: readonly string[]
  /** Say where the API server listens, and how it finds what it calls. */
  readonly apiServerFlags: readonly string[]
  readonly controllerManagerFlags: readonly string[]
  spawn(name: string, command: string, args: readonly string[], env?: NodeJS.ProcessEnv): Program
  /** Makes this loopback port of the network answer on the same port of this machine's loopback. */
  publish(port: number): Promise<void>
  /** Makes this port of this machine's loopback answer on the same port inside the network. */
  expose(port: number): Promise<void>
  /** Ends every program, and removes the workspace. */
  close(): Promise<void>
}

export function loopback(workspace: Workspace): Network {
  return {
    workspace,
    hosts: ['localhost', '127.0.0.1'],
    apiServerFlags: [
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      // Without this it refuses to advertise a loopback address.
      '--endpoint-reconciler-type=none',
      '--service-account-issuer=https://kubernetes.default.svc',
    ],
    controllerManagerFlags: [],
    spawn: (name, command, args, env) => workspace.spawn(name, command, args, env),
    publish: async () => {},
    expose: async () => {},
    close: () => workspace.close(),
  }
}
