import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { Agent, createServer, request } from 'node:https'
import { buffer } from 'node:stream/consumers'

/**
 * A proxy in front of the sandbox's API server. It records each call, and lets a test take
 * calls over: an interceptor returns true when it has answered, or will never answer.
 */
export async function openFaultProxy({ plane }) {
  const agent = new Agent({ ca: plane.tls.cert, keepAlive: true })
  const calls = []
  const interceptors = new Set()
  const server = createServer(plane.tls, async (incoming, response) => {
    const url = new URL(incoming.url, plane.url)
    const body = await buffer(incoming).catch(() => Buffer.alloc(0))
    const upstream = (headers = {}) =>
      new Promise((resolve, reject) => {
        request(url, { method: incoming.method, headers: { ...incoming.headers, ...headers }, agent }, resolve)
          .on('error', reject)
          .end(body)
      })
    const call = {
      method: incoming.method,
      path: url.pathname,
      query: url.searchParams,
      headers: incoming.headers,
      body: body.toString(),
      response,
      isWatch: url.searchParams.has('watch'),
      // One item is asked for only to learn the version.
      isList: Number(url.searchParams.get('limit')) > 1,
      isOpen: true,
      /** Sends the call on, and gives the API server's answer without relaying it. */
      upstream,
      answer(code, message = 'injected', headers = {}) {
        response.writeHead(code, { 'content-type': 'application/json', ...headers })
        response.end(JSON.stringify({ kind: 'Status', status: 'Failure', code, message }))
        return true
      },
      /** Relays the call, passing each chunk of the answer through `filter`, which may delay it or return nothing. */
      async relay(filter = (chunk) => chunk, headers = {}) {
        const answer = await upstream(headers)
        call.status = answer.statusCode
        response.writeHead(answer.statusCode, answer.headers).flushHeaders()
        response.once('close', () => answer.destroy())
        for await (const chunk of answer) response.write((await filter(chunk)) ?? '')
        if (!call.keepOpen) response.end()
        return true
      },
    }
    response.once('close', () => {
      call.isOpen = false
    })
    calls.push(call)
    try {
      for (const intercept of [...interceptors]) if (await intercept(call)) return
      await call.relay()
    } catch {
      response.destroy()
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `https://127.0.0.1:${server.address().port}`

  return {
    url,
    calls,
    close() {
      server.close().closeAllConnections()
      agent.destroy()
    },
    /** The control plane, except that the kubeconfigs it writes lead through this proxy. */
    plane: new Proxy(plane, {
      get(_, field) {
        if (field === 'writeKubeconfig')
          return (name, user, namespace) =>
            plane.writeKubeconfig(`${crypto.randomUUID()}.${name}`, user, namespace, url)
        return typeof plane[field] === 'function' ? plane[field].bind(plane) : plane[field]
      },
    }),
    writes: () => calls.filter(({ method }) => method !== 'GET'),
    /** Returns the way to remove the interceptor. */
    intercept(interceptor) {
      interceptors.add(interceptor)
      return () => interceptors.delete(interceptor)
    },
    /** Takes over the next call that matches, and resolves when that has been handled. */
    once(matches, handle) {
      return new Promise((resolve, reject) => {
        const interceptor = (call) => {
          if (!matches(call) || !interceptors.delete(interceptor)) return false
          const handled = Promise.resolve(handle(call))
          handled.then(() => resolve(call), reject)
          return handled
        }
        interceptors.add(interceptor)
      })
    },
    /** The same variables, with a kubeconfig that leads through this proxy. */
    async through(env) {
      const { users, contexts } = JSON.parse(readFileSync(env.KUBECONFIG, 'utf8'))
      const KUBECONFIG = await plane.writeKubeconfig(
        crypto.randomUUID(),
        users[0].user,
        contexts[0].context.namespace,
        url,
      )
      return { ...env, KUBECONFIG }
    },
  }
}
