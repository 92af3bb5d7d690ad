import { once } from 'node:events'
import { createServer } from 'node:https'
import { connect } from 'node:net'
import { constants, deflateRawSync } from 'node:zlib'
import { Node, Pod } from 'ebbtide/kinds'
import { onTestFinished } from 'vitest'
import { WebSocketServer } from 'ws'

let nodes = 0

/**
 * A fake of a kubelet's streaming endpoints, on loopback until the end of the test, to which the real API server
 * proxies. It runs no program: `exec` and `log` say what a container would do.
 *
 * - `exec({ pod, container, command, stdin, stdout, stderr, closed, hangUp })` gives an exit code, or throws.
 * - `log({ pod, container, query })` gives the text.
 * - A forwarded port of a Pod is that port of 127.0.0.1, if `ports` has it under the Pod's name.
 */
export async function fakeKubeletStreams(sandbox, { exec, log } = {}) {
  const nodeName = `streaming-${++nodes}`
  const ports = new Map()
  const sockets = new Set()
  const parse = ({ url }) => {
    const { pathname, searchParams: query } = new URL(url, 'https://127.0.0.1')
    const [, endpoint, , pod, container] = pathname.split('/')
    return { endpoint, pod, container, query }
  }
  const server = createServer(sandbox.plane.tls, async (request, response) => {
    const call = parse(request)
    response.end(Buffer.from(await log(call)).subarray(0, Number(call.query.get('limitBytes') ?? Infinity)))
  })
  const webSockets = new WebSocketServer({ noServer: true, handleProtocols: () => 'v4.channel.k8s.io' })
  server.on('secureConnection', (socket) => sockets.add(socket.on('error', () => {})))
  server.on('upgrade', (request, socket, head) => {
    const call = parse(request)
    if (call.endpoint === 'exec') return serveExec(socket, call, exec)
    const port = Number(call.query.get('port'))
    webSockets.handleUpgrade(request, socket, head, (peer) => forward(peer, port, ports.get(call.pod) === port))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
  })
  const status = {
    addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
    daemonEndpoints: { kubeletEndpoint: { Port: server.address().port } },
  }
  await sandbox.kube.create(Node, { metadata: { name: nodeName }, status })
  return {
    ports,
    addPod: (metadata, names = ['main']) =>
      sandbox.kube.create(Pod, {
        metadata,
        spec: { nodeName, containers: names.map((name) => ({ name, image: 'none' })) },
      }),
  }
}

/** Channel 0 has the data and channel 1 the errors. Each starts with the port's number. */
function forward(peer, port, isOpen) {
  const send = (channel, bytes) => peer.send(Buffer.concat([Buffer.of(channel), Buffer.from(bytes)]))
  const refuse = () => {
    send(1, `error forwarding port ${port}: connection refused`)
    peer.close()
  }
  for (const channel of [0, 1]) send(channel, [port & 0xff, port >> 8])
  if (!isOpen) return refuse()
  const target = connect(port, '127.0.0.1')
  target.on('data', (bytes) => send(0, bytes))
  target.on('error', refuse).on('end', () => peer.close())
  peer.on('message', (message) => target.write(message.subarray(1))).on('close', () => target.destroy())
}

const [SYN_STREAM, SYN_REPLY, PING, FIN] = [1, 2, 6, 1]
const CONTROL = 0x80030000
const ZLIB_HEADER = Buffer.of(0x78, 0x9c)
const NO_HEADERS = deflateRawSync(Buffer.alloc(4), { finishFlush: constants.Z_SYNC_FLUSH })

/**
 * The API server translates an exec's WebSocket to SPDY/3.1. It opens the streams in a fixed order, so their
 * compressed headers need not be read.
 */
function serveExec(socket, { pod, container, query }, exec) {
  socket.write(
    'HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: SPDY/3.1\r\n' +
      'X-Stream-Protocol-Version: v4.channel.k8s.io\r\n\r\n',
  )
  const order = ['status', ...['input', 'output', 'error'].filter((name) => query.get(name) === '1')]
  const ids = {}
  const input = []
  const frame = (first, flags, payload) => {
    const header = Buffer.alloc(8)
    header.writeUInt32BE(first)
    header.writeUInt32BE(flags * 2 ** 24 + payload.length, 4)
    socket.write(Buffer.concat([header, payload]))
  }
  const writer = (name) => (text) => frame(ids[name], 0, Buffer.from(text))
  const run = async () => {
    const status = await Promise.resolve()
      .then(() =>
        exec({
          ...{ pod, container, command: query.getAll('command'), stdin: Buffer.concat(input).toString() },
          ...{ stdout: writer('output'), stderr: writer('error'), hangUp: () => socket.destroy() },
          closed: new Promise((resolve) => socket.once('end', resolve).once('close', resolve)),
        }),
      )
      .then(statusOf, ({ message }) => ({ status: 'Failure', reason: 'InternalError', message }))
    writer('status')(JSON.stringify(status))
    for (const id of Object.values(ids)) frame(id, FIN, Buffer.alloc(0))
  }
  const take = (first, flags, payload) => {
    if (first === CONTROL + PING) frame(first, 0, payload)
    if (first === CONTROL + SYN_STREAM) {
      const opened = Object.keys(ids).length
      ids[order[opened]] = payload.readUInt32BE()
      const start = opened === 0 ? [ZLIB_HEADER] : []
      frame(CONTROL + SYN_REPLY, 0, Buffer.concat([payload.subarray(0, 4), ...start, NO_HEADERS]))
      if (opened === order.length - 1 && !ids.input) void run()
    }
    if (first === ids.input) {
      input.push(payload)
      if (flags & FIN) void run()
    }
  }
  let unread = Buffer.alloc(0)
  socket.on('data', (bytes) => {
    unread = Buffer.concat([unread, bytes])
    while (unread.length >= 8 && unread.length >= 8 + unread.readUIntBE(5, 3)) {
      const end = 8 + unread.readUIntBE(5, 3)
      take(unread.readUInt32BE(), unread[4], unread.subarray(8, end))
      unread = unread.subarray(end)
    }
  })
}

function statusOf(exitCode = 0) {
  if (exitCode === 0) return { status: 'Success' }
  const causes = [{ reason: 'ExitCode', message: String(exitCode) }]
  return { status: 'Failure', reason: 'NonZeroExitCode', message: 'non-zero exit code', details: { causes } }
}
