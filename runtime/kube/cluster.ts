import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { checkServerIdentity, type PeerCertificate } from 'node:tls'
import type { Clock } from '../util/clock.ts'
import { type Cluster, rotating } from './credentials.ts'

export interface ClusterOptions {
  /** One path, or several joined as in `KUBECONFIG`. */
  readonly kubeconfig?: string | undefined
  readonly env: Readonly<Record<string, string | undefined>>
  readonly clock: Clock
  readonly serviceAccountDirectory?: string
}

/** The given kubeconfig; else the pod's ServiceAccount; else `~/.kube/config`. */
export async function findCluster(options: ClusterOptions): Promise<Cluster> {
  const { kubeconfig, env, clock } = options
  if (!kubeconfig && env.KUBERNETES_SERVICE_HOST) return podCluster(env.KUBERNETES_SERVICE_HOST, options)
  const paths = kubeconfig ? kubeconfig.split(delimiter) : [join(env.HOME ?? homedir(), '.kube', 'config')]
  const present = paths.filter((path) => existsSync(path))
  if (present.length === 0) {
    throw new Error(
      kubeconfig
        ? `the kubeconfig ${kubeconfig} does not exist`
        : 'no cluster was found: give --kubeconfig, set KUBECONFIG, or run in a pod',
    )
  }
  // Loaded on demand: a pod's cold start has no use for a YAML parser.
  const { kubeconfigCluster } = await import('./kubeconfig.ts')
  return kubeconfigCluster(present, clock)
}

/** Some releases of Node cannot match an IPv6 address in a certificate. Every API server also has this name. */
function byServiceNameOrHost(host: string, certificate: PeerCertificate): Error | undefined {
  return checkServerIdentity('kubernetes.default.svc', certificate) && checkServerIdentity(host, certificate)
}

async function podCluster(host: string, options: ClusterOptions): Promise<Cluster> {
  const directory = options.serviceAccountDirectory ?? '/var/run/secrets/kubernetes.io/serviceaccount'
  const read = async (name: string): Promise<string> => {
    try {
      return (await readFile(join(directory, name), 'utf8')).trim()
    } catch (cause) {
      throw new Error(`could not read the pod's ServiceAccount ${name}`, { cause })
    }
  }
  const address = host.includes(':') ? `[${host}]` : host
  return {
    server: new URL(`https://${address}:${options.env.KUBERNETES_SERVICE_PORT ?? 443}`),
    namespace: await read('namespace'),
    credentials: rotating(options.clock, async () => ({
      headers: { authorization: `Bearer ${await read('token')}` },
      tls: { ca: await read('ca.crt'), checkServerIdentity: byServiceNameOrHost },
    })),
  }
}
