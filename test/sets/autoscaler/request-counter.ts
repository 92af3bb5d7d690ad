import { once } from 'node:events'
import { readFile, writeFile } from 'node:fs/promises'
import { Agent, createServer, request } from 'node:https'
import { dirname, join } from 'node:path'

/** A proxy in front of the sandbox's API server that notes each answer, and a kubeconfig that leads through it. */
export async function countRequests(kubeconfig) {
  const config = JSON.parse(await readFile(kubeconfig, 'utf8'))
  const [{ cluster }] = config.clusters
  const upstream = cluster.server
  const [cert, key] = await Promise.all(['tls.crt', 'tls.key'].map((name) => readFile(join(dirname(kubeconfig), name))))
  const agent = new Agent({ ca: cert, keepAlive: true })
  const answered = []
  const server = createServer({ cert, key }, (incoming, response) => {
    // Uncompressed, so that the bytes are those that must be parsed.
    const {
      url: path,
      method,
      headers: { 'accept-encoding': _, ...headers },
    } = incoming
    const outgoing = request(new URL(path, upstream), { method, headers, agent }, (answer) => {
      const noted = { path, accept: headers.accept, status: answer.statusCode, at: performance.now(), bytes: 0 }
      answered.push(noted)
      answer.on('data', ({ length }) => {
        noted.bytes += length
      })
      answer.pipe(response.writeHead(answer.statusCode, answer.headers))
    })
    incoming.pipe(outgoing.on('error', () => response.destroy()))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  cluster.server = `https://127.0.0.1:${server.address().port}`
  await writeFile(`${kubeconfig}.counted`, JSON.stringify(config))
  return {
    answered,
    kubeconfig: `${kubeconfig}.counted`,
    close() {
      server.close().closeAllConnections()
      agent.destroy()
    },
  }
}
