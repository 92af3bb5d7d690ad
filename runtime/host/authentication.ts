import type { FunctionSet } from '../api/function-set.ts'
import { type Authorize, allowAccounts, allowEveryone, type Sender } from '../http/callers.ts'
import { type Address, isLoopback } from '../http/listen.ts'
import { refusalLog } from '../http/refusal-log.ts'
import { bySigningKeys, byTokenReview, cached, rateLimited } from '../http/tokens.ts'
import { audienceOf } from '../protocol/names.ts'
import { UsageError } from '../util/errors.ts'
import type { Environment } from './environment.ts'
import { callerSettings } from './settings/receiving.ts'

export interface Authentication {
  readonly address: Address
  readonly authorize: Authorize
}

/** Where an event listener binds and whom it lets in. Without a way to check callers, it stays on loopback. */
export function authenticationFor(environment: Environment, address: Address, bridgeAccount?: string): Authentication {
  const { set, settings, env } = environment
  const { senders, allowUnauthenticated } = settings.of(callerSettings)
  checkSenders(set, senders)
  if (bridgeAccount || senders.length > 0) {
    if (allowUnauthenticated)
      throw new UsageError('--allow-unauthenticated contradicts --allow-senders and --bridge-account')
    return { address, authorize: sendersOnly(environment, bridgeAccount) }
  }
  if (allowUnauthenticated) return { address, authorize: allowEveryone }
  const remedy = 'name the callers with --allow-senders or --bridge-account, or give --allow-unauthenticated'
  // Knative's sidecar forwards the whole cluster's requests to loopback.
  if (env.K_SERVICE) throw new UsageError(`under Knative any pod can call the functions: ${remedy}`)
  if (address.host && !isLoopback(address.host))
    throw new UsageError(`anyone could send events to ${address.host}: ${remedy}`)
  return { address: { ...address, host: address.host ?? '127.0.0.1' }, authorize: allowEveryone }
}

/** Lets in the bridge and the allowed senders, by their tokens, and so nobody if there are none. */
export function sendersOnly(
  { set, settings, kube, clock, log, watchNamespace }: Environment,
  bridgeAccount?: string,
): Authorize {
  const audience = audienceOf(set.name)
  const bySignature = bySigningKeys(kube, audience, clock)
  const verify = watchNamespace ? bySignature : rateLimited(byTokenReview(kube, audience), bySignature, clock)
  const authorize = allowAccounts(cached(verify, clock), bridgeAccount, settings.of(callerSettings).senders)
  const logged = refusalLog(log, clock)
  return (call) => logged(call.functionName, () => authorize(call))
}

export function checkSenders(set: FunctionSet, senders: readonly Sender[]): void {
  const has = (name: string): boolean => set.functions.has(name) || set.handlers.has(name) || set.routes.has(name)
  const stranger = senders.find(({ functionName }) => functionName && !has(functionName))
  if (stranger)
    throw new UsageError(`ALLOW_SENDERS names the function ${stranger.functionName}, which ${set.name} does not have`)
}
