import { once } from 'node:events'
import { createServer } from 'node:https'
import { text as readAll } from 'node:stream/consumers'
import { z } from 'zod'
import { selfSigned } from '../../../../runtime/http/certificates.ts'
import { Model } from './model.ts'
import { ROUTES, refusal, violation } from './routes.ts'

export const PASSWORD = 'correct-horse-9f3a'
export const REDIRECT_TOKEN = 'NTNX_IAM_SESSION=5be1c07d'

export function certificate(hosts = ['127.0.0.1']) {
  return selfSigned({ hosts, notBefore: Date.now() - 60_000, notAfter: Date.now() + 86_400_000 })
}

const usedPorts = new Set()
let ownCertificate: ReturnType<typeof certificate> | undefined

/**
 * A fake for Prism Central, on loopback. `before` and `after` hear each call around its effect, and may return
 * an answer of their own, or `'drop'` to close the connection without one.
 */
export class FakePrism extends Model {
  password = PASSWORD
  /** If set, it takes this in place of the password. */
  apiKey
  /** Answers each call with a redirect to itself, unless the call has the cookie that a redirect gave. */
  redirects = false
  /** Calls a second, for each operation. */
  rateLimit
  before
  after
  calls = []
  /** Requests that break the protocol. */
  violations = []
  /** Calls with a request id that had been acted on. Without one, `recognisesRequestIds` has made no difference. */
  repeats = []
  #answers = new Map()
  #windows = new Map()

  static async start(now, given) {
    const prism = new FakePrism(now)
    ownCertificate ??= certificate()
    const tls = given ?? (await ownCertificate)
    const server = createServer(tls, (request, response) => prism.#serve(request, response))
    // Earlier tests' clusters stay stored, and one with this port would be a namesake in the same Prism.
    do {
      if (server.listening) await once(server.close(), 'close')
      await once(server.listen(0, '127.0.0.1'), 'listening')
    } while (usedPorts.has(server.address().port))
    usedPorts.add(server.address().port)
    const close = () => void server.close().closeAllConnections()
    return Object.assign(prism, { port: server.address().port, ca: tls.cert, close })
  }

  count(operation) {
    return this.calls.filter((call) => call.operation === operation).length
  }

  /** Takes over the next calls of an operation, before or after they have their effect. */
  inject(moment, operation, answer, times = 1) {
    let left = times
    const answerTo = typeof answer === 'function' ? answer : () => answer
    this[moment] = (call) => (call.operation === operation && left-- > 0 ? answerTo(call) : undefined)
  }

  async #serve(request, response) {
    const text = await readAll(request).catch(() => undefined)
    if (text === undefined) return
    const { method, headers, url } = request
    const { pathname, searchParams: query } = new URL(url, 'https://127.0.0.1')
    const route = ROUTES.find(({ pattern }) => pattern.test(`${method} ${pathname}`))
    const call = { operation: route?.operation, method, url, pathname, query, headers, text }
    if (this.redirects && headers.cookie !== REDIRECT_TOKEN) {
      const location = `https://127.0.0.1:${this.port}${url}`
      return void response.writeHead(302, { location, 'x-redirect-token': REDIRECT_TOKEN }).end()
    }
    this.calls.push(call)
    let answer = await this.before?.(call)
    if (!answer) {
      answer = this.#answer(route, call)
      answer = (await this.after?.(call)) ?? answer
    }
    if (answer === 'drop') return void response.destroy()
    call.status = answer.status ?? 200
    const isText = typeof answer.body === 'string'
    const type = isText ? 'text/html' : 'application/json'
    response.writeHead(call.status, { 'content-type': type, ...call.limits, ...answer.headers })
    response.end(isText ? answer.body : JSON.stringify(answer.body))
  }

  #answer(route, call) {
    try {
      const login = `Basic ${Buffer.from(`admin:${this.password}`).toString('base64')}`
      const { authorization, 'x-ntnx-api-key': apiKey } = call.headers
      if (authorization && apiKey) throw violation(400, 'an API key goes in place of a password')
      if (this.apiKey ? apiKey !== this.apiKey : authorization !== login)
        return { status: 401, body: 'Authentication failed' }
      if (!route) throw { ...violation(404, 'no such path'), body: '<h1>Not Found</h1>' }
      this.#meter(call)
      const requestId = this.#check(call)
      if (this.#answers.has(requestId)) this.repeats.push(call.operation)
      const earlier = this.recognisesRequestIds && this.#answers.get(requestId)
      if (earlier && earlier.pathname !== call.pathname)
        throw violation(400, 'the request id was used for another call')
      if (earlier) return earlier.answer
      this.advance()
      const [, id = ''] = route.pattern.exec(`${call.method} ${call.pathname}`)
      const answer = route.handle(this, call, decodeURIComponent(id))
      if (requestId) this.#answers.set(requestId, { pathname: call.pathname, answer })
      return answer
    } catch (thrown) {
      if (thrown instanceof Error) throw thrown
      if (thrown.isViolation) this.violations.push(`${call.method} ${call.url}: ${thrown.message}`)
      return thrown
    }
  }

  #meter(call) {
    if (!this.rateLimit) return
    const second = Math.floor(this.now() / 1000)
    const window = this.#windows.get(call.operation)
    const used = (window?.second === second ? window.used : 0) + 1
    this.#windows.set(call.operation, { second, used })
    call.limits = {
      'x-api-ratelimit-limit': this.rateLimit,
      'x-api-ratelimit-remaining': Math.max(0, this.rateLimit - used),
      'x-api-ratelimit-refresh-period-seconds': 1,
    }
    if (used > this.rateLimit) throw refusal(429, 'too many requests', { errorGroup: 'RATE_LIMIT_EXCEEDED' })
  }

  /** Returns the request id, of a call that needs one. */
  #check(call) {
    const { method, url, headers, text } = call
    if (headers.accept !== 'application/json') throw violation(406, 'only JSON is served')
    if (url.includes('+')) throw violation(400, 'a space must be %20')
    if (text && headers['content-type'] !== 'application/json') throw violation(415, 'a body must be JSON')
    try {
      call.body = text ? JSON.parse(text) : undefined
    } catch {
      throw violation(400, 'the body is not JSON')
    }
    if (method === 'GET' || url.includes('/v3/')) return undefined
    const id = headers['ntnx-request-id']
    if (!z.uuid().safeParse(id).success) throw violation(400, 'NTNX-Request-Id must be a UUID')
    return id
  }
}
