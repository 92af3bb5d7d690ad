import { X509Certificate } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { isIPv6 } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Context, messageOf } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { z } from 'zod'
import { type NutanixClusterObject, PrismCentral } from '../api/cluster.ts'
import { UnusableReference } from '../errors.ts'
import type { NutanixSettings } from '../settings.ts'
import { loginIn, parseJson } from './credentials.ts'
import { Prism } from './prism/client.ts'
import type { Connections } from './prism/connection.ts'
import { Session } from './prism/session.ts'

export type Reader = Pick<
  Context<typeof Secret | typeof ConfigMap, Record<never, never>, NutanixSettings>,
  'get' | 'settings' | 'signal' | 'dryRun' | 'now'
>

export interface Place {
  readonly namespace: string
  readonly name: string
}

/** Strict, or a misspelt or misplaced port or trust bundle would silently give way to the default. */
const Fallback = z.strictObject({
  ...PrismCentral.shape,
  credentialRef: z.strictObject({
    kind: z.string().optional(),
    name: z.string().min(1),
    namespace: z.string().optional(),
  }),
  additionalTrustBundle: z.strictObject(PrismCentral.shape.additionalTrustBundle.unwrap().shape).optional(),
})
type Described = Omit<z.output<typeof Fallback>, 'credentialRef'> & {
  readonly credentialRef?: z.output<typeof Fallback>['credentialRef'] | undefined
}

/** Whoever can make an object must not be able to have another namespace's Secret sent to a server of their choice. */
export function secretPlace(
  { name = '', namespace }: { readonly name?: string | undefined; readonly namespace?: string | undefined },
  home: string,
  { allowsCrossNamespace }: NutanixSettings,
): Place {
  if (!namespace || namespace === home || allowsCrossNamespace) return { namespace: namespace || home, name }
  throw new Error(
    `the Secret ${namespace}/${name} is in another namespace, which needs --allow-cross-namespace-secrets`,
  )
}

/** A client for the cluster's Prism Central, with the credentials and trust that are stored now. It calls nothing. */
export async function connect(
  c: Reader,
  connections: Connections,
  { metadata, spec }: NutanixClusterObject,
): Promise<Prism> {
  const { settings } = c
  const described: Described = spec.prismCentral ?? (await readFallback(settings.configFile ?? ''))
  const { credentialRef, insecure } = described
  const origin = originOf(described)
  if (!credentialRef) throw new Error('spec.prismCentral needs a credentialRef')
  const locate = (name: string, given: string | undefined): Place => {
    const namespace = given || (spec.prismCentral ? metadata.namespace : settings.ownNamespace)
    if (!namespace) throw new Error(`${settings.configFile} gives ${name} no namespace, and POD_NAMESPACE is not set`)
    return { namespace, name }
  }
  const place = spec.prismCentral
    ? secretPlace(credentialRef, metadata.namespace, settings)
    : locate(credentialRef.name, credentialRef.namespace)
  const secretName = `the Secret ${place.namespace}/${place.name}`
  const secret = await c.get(Secret, place)
  if (!secret) throw new UnusableReference(`${secretName} does not exist`, { isAbsent: true })
  const login = loginIn(secret.data, secretName)
  const trustBundle = checked(await readBundle(c, described, locate))
  const { redirectHosts } = settings
  const connection = connections.to({
    redirectHosts,
    origin,
    login,
    trustBundle,
    insecure,
    timeoutMs: settings.requestTimeoutMs,
  })
  return new Prism(new Session(connection, { signal: c.signal, dryRun: c.dryRun, now: () => c.now().getTime(), sleep }))
}

/** Where a cluster's Prism Central is, or `undefined` if that cannot be told. */
export async function addressOf(
  { spec }: NutanixClusterObject,
  { configFile = '' }: NutanixSettings,
): Promise<Pick<Described, 'address' | 'port'> | undefined> {
  return spec.prismCentral ?? (await readFallback(configFile).catch(() => undefined))
}

async function readFallback(path: string): Promise<Described> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new Error(`there is no spec.prismCentral, and --prism-config-file cannot be read: ${messageOf(error)}`)
  })
  const parsed = Fallback.safeParse(parseJson(bytes, path))
  if (parsed.success) return parsed.data
  const faults = parsed.error.issues.map(({ path, message }) => [...path, ` ${message}`].join(':'))
  throw new Error(`${path} is not an endpoint: ${faults.join('; ').trim()}`)
}

export function originOf({ address, port }: Pick<Described, 'address' | 'port'>): string {
  const bare = address.replace(/^\[(.*)\]$/, '$1')
  const origin = `https://${isIPv6(bare) ? `[${bare}]` : address}:${port}`
  if ((isIPv6(bare) || /^[\w.-]+$/.test(address)) && URL.canParse(origin)) return origin
  // Not quoted: a URL that was pasted here may have a password in it.
  throw new Error("Prism Central's address must be a host name or an IP address, with no scheme, port or path")
}

async function readBundle(
  c: Reader,
  { additionalTrustBundle: bundle }: Described,
  locate: (name: string, namespace: string | undefined) => Place,
): Promise<string> {
  if (bundle?.kind !== 'ConfigMap') return bundle?.data ?? ''
  if (!bundle.name) throw new Error('a trust bundle of kind ConfigMap needs a name')
  const place = locate(bundle.name, bundle.namespace)
  const configMap = await c.get(ConfigMap, place)
  if (!configMap)
    throw new UnusableReference(`the ConfigMap ${place.namespace}/${place.name} does not exist`, { isAbsent: true })
  return configMap.data?.['ca.crt'] ?? Buffer.from(configMap.binaryData?.['ca.crt'] ?? '', 'base64').toString()
}

/** Node passes over what it cannot read, which would show later as an unknown authority. */
function checked(bundle: string): string {
  const pem = bundle.trim()
  try {
    if (pem) new X509Certificate(pem)
    return pem
  } catch {
    throw new Error('the trust bundle holds no certificate in PEM form')
  }
}
