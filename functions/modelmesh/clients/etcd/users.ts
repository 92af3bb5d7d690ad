import { z } from 'zod'
import type { Peer } from '../grpc.ts'
import { logIn, openEtcd, rangeOf } from './client.ts'
import type { EtcdConnection, Login } from './secret.ts'

/** The part of etcd's v3 API that manages users. Only the numbers and types reach the wire. */
const PROTO = `
syntax = "proto3";
message Nothing {}
message Name { string name = 1; }
message Login { string name = 1; string password = 2; }
message Membership { string user = 1; string role = 2; }
message Grant {
  message Permission { int32 type = 1; bytes key = 2; bytes end = 3; }
  string name = 1;
  Permission permission = 2;
}
message Names { repeated string names = 2; }`

const READ_WRITE = 2
const UNAVAILABLE = 14
const DEADLINE_EXCEEDED = 4

type Send = (method: string, request: string, body: object, response?: string) => Promise<unknown>

function isUnreachable(error: unknown): boolean {
  return error instanceof Error && 'code' in error && (error.code === UNAVAILABLE || error.code === DEADLINE_EXCEEDED)
}

async function atAnyMember<T>(peers: readonly Peer[], work: (peer: Peer) => Promise<T>): Promise<T> {
  let failure: unknown
  for (const peer of peers) {
    try {
      return await work(peer)
    } catch (error) {
      if (!isUnreachable(error)) throw error
      failure = error
    }
  }
  throw failure
}

function administer<T>(
  { peers, login }: EtcdConnection,
  signal: AbortSignal,
  work: (send: Send) => Promise<T>,
): Promise<T> {
  return atAnyMember(peers, async (peer) => {
    const { call } = await import('../grpc.ts')
    let options = await logIn(peer, login, signal)
    return work(async (name, request, body, response = 'Nothing') => {
      const method = { path: `/etcdserverpb.Auth/${name}`, proto: PROTO, request, response }
      return call(peer, method, body, options).catch(async (error: Error) => {
        // Each change to a user or a role outdates the JSON Web Tokens that etcd has issued.
        if (!/revision .* is old|invalid auth token/.test(error.message)) throw error
        options = await logIn(peer, login, signal)
        return call(peer, method, body, options)
      })
    })
  })
}

const despite =
  (outcome: RegExp) =>
  (error: Error): 'was so' => {
    if (outcome.test(error.message)) return 'was so'
    throw error
  }

/** Resolves if this connection may read below the prefix. It asks for a range in which the mesh keeps nothing. */
export async function tryLogin({ peers, login }: EtcdConnection, prefix: string, signal: AbortSignal): Promise<void> {
  const nothing = { path: `${prefix}ebbtide-check/`, needsValues: false }
  await atAnyMember(peers, async (peer) => (await openEtcd(peer, login, signal)).list([nothing]))
}

/** Makes or repairs a user, and a role of the same name, that can read and write only below the prefix. */
export function grantPrefix(admin: EtcdConnection, login: Login, prefix: string, signal: AbortSignal): Promise<void> {
  const { name } = login
  return administer(admin, signal, async (send) => {
    await send('RoleAdd', 'Name', { name }).catch(despite(/already exists/))
    await send('RoleGrantPermission', 'Grant', { name, permission: { type: READ_WRITE, ...rangeOf(prefix) } })
    const added = await send('UserAdd', 'Login', login).catch(despite(/already exists/))
    if (added === 'was so') await send('UserChangePassword', 'Login', login)
    await send('UserGrantRole', 'Membership', { user: name, role: name })
  })
}

/** Deletes a user and its role. The keys stay. */
export function revoke(admin: EtcdConnection, name: string, signal: AbortSignal): Promise<void> {
  return administer(admin, signal, async (send) => {
    // The user goes last, because what is left over is found by its name.
    await send('RoleDelete', 'Name', { name }).catch(despite(/not found/))
    await send('UserDelete', 'Name', { name }).catch(despite(/not found/))
  })
}

export function listUsers(admin: EtcdConnection, signal: AbortSignal): Promise<string[]> {
  return administer(
    admin,
    signal,
    async (send) =>
      z.object({ names: z.array(z.string()) }).parse(await send('UserList', 'Nothing', {}, 'Names')).names,
  )
}
