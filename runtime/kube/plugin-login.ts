import type { RequestOptions } from 'node:https'
import type { JsonObject } from '../util/json.ts'
import type { Credentials } from './credentials.ts'
import { execLogin, type LoginContext } from './exec-login.ts'

export type PluginLogin = () => Promise<Credentials>

interface PluginUser {
  readonly exec?: JsonObject | null | undefined
  readonly 'auth-provider'?: JsonObject | null | undefined
}

/** Gets credentials from a kubeconfig user's exec plug-in or auth provider, as the cloud providers' clusters need. */
export async function pluginLogin(user: PluginUser, context: LoginContext): Promise<PluginLogin> {
  if (user.exec) return execLogin(user.exec, context)
  // This library takes longer to load than all the rest of the runtime, which is why it does not also read the file.
  const { KubeConfig } = await import('@kubernetes/client-node')
  const config = new KubeConfig()
  config.loadFromClusterAndUser(
    { name: 'unused', server: 'https://unused.invalid', skipTLSVerify: false },
    { name: 'user', authProvider: user['auth-provider'] },
  )
  return async () => {
    const options: RequestOptions = {}
    await config.applyToHTTPSOptions(options).catch((cause: unknown) => {
      throw new Error("could not log in with the kubeconfig's auth provider", { cause })
    })
    const headers = Object.entries(options.headers ?? {}).map(([name, value]) => [name.toLowerCase(), String(value)])
    const tls = options.cert ? { cert: options.cert.toString(), key: options.key?.toString() } : {}
    return { headers: Object.fromEntries(headers), tls }
  }
}

/** For `build`, which leaves this file out of a bundle wherever it is moved. */
export const PLUGIN_LOGIN_MODULE: string = import.meta.url
