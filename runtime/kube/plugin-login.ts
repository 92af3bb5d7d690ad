import type { RequestOptions } from 'node:https'
import { resolve } from 'node:path'
import { KubeConfig } from '@kubernetes/client-node'
import type { JsonObject } from '../support/json.ts'
import type { Credentials } from './credentials.ts'

export type PluginLogin = () => Promise<Credentials>

interface PluginUser {
  readonly exec?: JsonObject | null | undefined
  readonly 'auth-provider'?: JsonObject | null | undefined
}

/** Gets credentials from a kubeconfig user's exec plug-in or auth provider, as the cloud providers' clusters need. */
export function pluginLogin({ exec, 'auth-provider': authProvider }: PluginUser, directory: string): PluginLogin {
  const command = String(exec?.command)
  const config = new KubeConfig()
  config.loadFromClusterAndUser(
    { name: 'unused', server: 'https://unused.invalid', skipTLSVerify: false },
    {
      name: 'user',
      authProvider,
      exec: exec && { ...exec, command: command.includes('/') ? resolve(directory, command) : command },
    },
  )
  return async () => {
    const options: RequestOptions = {}
    await config.applyToHTTPSOptions(options).catch((cause: unknown) => {
      throw new Error(`could not log in with the kubeconfig's ${exec ? `plug-in ${command}` : 'auth provider'}`, {
        cause,
      })
    })
    const headers = Object.entries(options.headers ?? {}).map(([name, value]) => [name.toLowerCase(), String(value)])
    const tls = options.cert ? { cert: options.cert.toString(), key: options.key?.toString() } : {}
    return { headers: Object.fromEntries(headers), tls }
  }
}
