import { tokenSettings } from '../host/settings/sending.ts'
import { readToken } from '../util/token-file.ts'
import { type BridgeAddress, UnavailableError } from './bridge-client.ts'
import type { SetCall } from './command.ts'
import { urlOption } from './target.ts'

/** The bridge at `url`, or without one the bridge that is deployed in the kubeconfig's cluster. */
export async function bridgeAddress(call: SetCall, given: string | undefined): Promise<BridgeAddress> {
  if (given === undefined) return (await import('./deployed-bridge.ts')).deployedBridge(call)
  const url = urlOption(given)
  const { tokenFile } = call.values.of(tokenSettings)
  const message = `nothing answers at ${url.origin}; give a bridge's events address with --url, or use --deployed`
  return {
    url,
    token: async () => (tokenFile ? readToken(tokenFile) : undefined),
    unanswered: (cause) => new UnavailableError(message, { cause }),
  }
}
