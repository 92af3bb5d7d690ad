import { existsSync } from 'node:fs'
import { Agent } from 'undici'
import { plainHeaders } from '../protocol/message.ts'
import type { EventSink } from '../server/events/sink.ts'
import type { Host } from '../server/run/host.ts'
import { exchange } from '../util/exchange.ts'
import { LIMITS } from '../util/limits.ts'
import { readToken } from '../util/token-file.ts'
import type { Environment } from './environment.ts'
import { eventSinkSettings } from './settings/sending.ts'

/** Where a SinkBinding mounts its token, when Knative Eventing authenticates senders. */
const SINK_BINDING_TOKEN = '/oidc/token'

/** The host of a process that runs functions: the environment, with the sink that its settings name. */
export function withEventSink(environment: Environment): Host {
  const { url, overrides, ca, tokenFile: given } = environment.settings.of(eventSinkSettings)
  if (!url) return environment
  const tokenFile = given ?? (existsSync(SINK_BINDING_TOKEN) ? SINK_BINDING_TOKEN : undefined)
  const agent = new Agent({ connect: { ca, allowPartialTrustChain: ca !== undefined } })
  environment.signal.addEventListener('abort', () => void agent.destroy())
  const login = `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`
  const basic = url.username ? `Basic ${Buffer.from(login).toString('base64')}` : undefined
  const post: EventSink['post'] = async ({ headers, body }, signal) => {
    const authorization = tokenFile ? `Bearer ${await readToken(tokenFile)}` : basic
    const request = {
      origin: url.origin,
      path: url.pathname + url.search,
      method: 'POST',
      headers: { ...headers, authorization },
      body,
    }
    const answer = await exchange(agent, request, {
      signal,
      limit: { bytes: LIMITS.replyBytes, what: "the sink's answer" },
    })
    return { status: answer.status, headers: plainHeaders(answer.headers), body: answer.body.toString('utf8') }
  }
  return { ...environment, sink: { overrides, post } }
}
