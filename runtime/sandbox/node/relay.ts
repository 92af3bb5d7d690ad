import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type ListenOptions, type NetConnectOpts, type Socket } from 'node:net'
import { join } from 'node:path'
import { waitOn } from '../waiting.ts'
import type { Program } from '../workspace.ts'
import { NODE_ADDRESS } from './addresses.ts'

/** The half of a relay that runs in the node's network namespace. It asks the cluster's DNS for names. */
const INNER_HALF = `
const { connect, createServer } = require('node:net')
const dns = require('node:dns')
const [from, to] = process.argv.slice(1).map((text) => JSON.parse(text))
dns.setServers(['${NODE_ADDRESS}'])
const lookup = (name, _, found) => dns.resolve4(name, (error, addresses) => found(error, addresses?.[0], 4))
const options = { allowHalfOpen: true, noDelay: true }
createServer(options, (near) => {
  const far = connect({ ...to, ...options, lookup, autoSelectFamily: false })
  for (const [one, other] of [[near, far], [far, near]]) one.on('error', () => other.destroy()).pipe(other)
}).listen(from, () => console.log('listening'))
`

const OPTIONS = { allowHalfOpen: true, noDelay: true }

/** Carries single TCP ports between this machine's loopback and the node, over Unix sockets, as no link joins them. */
export class Relays {
  readonly #directory: string
  readonly #spawnInside: (command: string, args: readonly string[]) => Program
  readonly #closers = new Set<() => void>()
  #count = 0

  constructor(directory: string, spawnInside: (command: string, args: readonly string[]) => Program) {
    this.#directory = directory
    this.#spawnInside = spawnInside
  }

  /** Leads a port of this machine's loopback, by default a free one, to an address in the node. Returns that port. */
  async inwards(to: { host: string; port: number }, port = 0): Promise<number> {
    const socket = this.#newSocket()
    await this.#startInnerHalf(socket, to)
    return ((await this.#startOuterHalf({ host: '127.0.0.1', port }, socket)) as AddressInfo).port
  }

  /** Leads a port on all of the node's addresses to the same one on this machine's loopback. */
  async outwards(port: number): Promise<void> {
    const socket = this.#newSocket()
    await this.#startOuterHalf(socket, { host: '127.0.0.1', port })
    await this.#startInnerHalf({ host: '0.0.0.0', port }, socket)
  }

  close(): void {
    for (const close of this.#closers) close()
  }

  #newSocket(): { path: string } {
    return { path: join(this.#directory, `${++this.#count}.sock`) }
  }

  async #startInnerHalf(from: ListenOptions, to: NetConnectOpts): Promise<void> {
    const program = this.#spawnInside(process.execPath, ['-e', INNER_HALF, JSON.stringify(from), JSON.stringify(to)])
    await waitOn(program, () => program.output().startsWith('listening'))
  }

  async #startOuterHalf(from: ListenOptions, to: NetConnectOpts): Promise<AddressInfo | string | null> {
    const server = createServer(OPTIONS, (near) => {
      const far = connect({ ...to, ...OPTIONS })
      this.#pipe(near, far)
      this.#pipe(far, near)
    })
    await once(server.listen(from), 'listening')
    this.#closers.add(() => server.close())
    return server.address()
  }

  #pipe(from: Socket, to: Socket): void {
    const close = (): void => void from.destroy()
    this.#closers.add(close)
    from.once('close', () => this.#closers.delete(close))
    from.on('error', () => to.destroy()).pipe(to)
  }
}
