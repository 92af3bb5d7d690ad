import { Duplex, PassThrough } from 'node:stream'
import { PortForward } from '@kubernetes/client-node/dist/portforward.js'
import type { Cluster } from './credentials.ts'
import { openStream } from './streams.ts'

export interface PodPort {
  readonly namespace: string
  readonly name: string
  readonly port: number
}

/** One connection to a port of a Pod, through the API server. Nothing listens on this machine. */
export async function forwardPort(cluster: Cluster, target: PodPort, signal: AbortSignal): Promise<Duplex> {
  const { namespace, name, port } = target
  const action = `forward port ${port} of Pod ${namespace}/${name}`
  const [sent, received, problems] = [new PassThrough(), new PassThrough(), new PassThrough()]
  const stream = await openStream(cluster, {
    action,
    signal,
    open: (config) => new PortForward(config).portForward(namespace, name, [port], received, problems, sent),
  })
  const connection = Duplex.from({ readable: received, writable: sent })
  problems.on('data', (problem: Buffer) => connection.destroy(new Error(`could not ${action}: ${problem}`)))
  void stream.closed.then(() => received.end())
  return connection.once('close', stream.close)
}
