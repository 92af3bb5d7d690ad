import { X509Certificate } from 'node:crypto'
import { isIP } from 'node:net'
import { type Polling, polledCertificate } from '../../http/certificate-source.ts'
import { selfSigned } from '../../http/certificates.ts'
import type { CertificateSource, KeyPair } from '../../http/listen.ts'
import type { KubeClient } from '../../kube/client.ts'
import { convertsAt, DEFINITION } from '../../kube/definitions.ts'
import { isConflict } from '../../kube/errors.ts'
import type { Draft, KubeObject, ObjectRef, TypedKind } from '../../kube/objects.ts'
import { WEBHOOK_CONFIGURATIONS } from '../../kube/webhook-configurations.ts'
import { messageOf } from '../../util/errors.ts'

/*
 * All replicas share one Secret. It holds the certificate in use and the next one, and the webhook configurations
 * trust both, with the previous one. So the API server has trusted a certificate for a whole period before any replica
 * serves it, and still trusts the old one while a slower replica catches up.
 */

export interface IssuerOptions extends Polling {
  readonly kube: KubeClient
  readonly secret: ObjectRef
  /** The webhook configurations that must trust it. Any other client finds the same bundle under `ca.crt`. */
  readonly configurationName?: string
  /** The CustomResourceDefinitions that must trust it, for their conversions. */
  readonly crdNames?: readonly string[]
  readonly hosts: readonly string[]
  /** How long each certificate is served. */
  readonly rotationMs: number
}

type Data = Record<string, string>
type Secret = KubeObject & { data?: Data }
const SECRET: TypedKind<Secret, Draft & { data: Data }> = {
  apiVersion: 'v1',
  kind: 'Secret',
  plural: 'secrets',
  namespaced: true,
}

interface Certificates {
  readonly previous: string
  readonly current: KeyPair
  readonly next: KeyPair
  readonly rotatedAt: number
}

const FORMAT_VERSION = '1'
/** Also how soon a webhook configuration that was applied again gets its CA bundle back. */
const POLL_MS = 5000
const CLOCK_SKEW_MS = 300_000
/** A certificate waits one period and serves one. The rest covers a long outage. */
const VALID_PERIODS = 4

export function issuedCertificate(options: IssuerOptions): Promise<CertificateSource> {
  const load = async (): Promise<KeyPair> => {
    const certificates = await sharedCertificates(options)
    // Serving does not depend on this, and the configurations may not have been created yet.
    const { previous, current, next } = certificates
    const caBundle = Buffer.from(previous + current.cert + next.cert).toString('base64')
    for (const publish of [trustInConfigurations, trustInDefinitions]) {
      await publish(options, caBundle).catch((error: unknown) => {
        if (!isConflict(error)) options.log.warn({ error: messageOf(error) }, 'could not write the CA bundle')
      })
    }
    return certificates.current
  }
  return polledCertificate(load, Math.min(POLL_MS, options.rotationMs / 4), options)
}

async function sharedCertificates(options: IssuerOptions): Promise<Certificates> {
  const { kube, secret: ref } = options
  for (let tries = 1; ; tries++) {
    const secret = await kube.get(SECRET, ref)
    const stored = decode(secret?.data ?? {})
    const wanted = await rotate(stored, options)
    if (wanted === stored) return wanted
    try {
      const data = encode(wanted)
      if (secret)
        await kube.patch(SECRET, ref, { metadata: { resourceVersion: secret.metadata.resourceVersion }, data })
      else await kube.create(SECRET, { metadata: ref, data })
      options.log.info({ secret: ref.name }, 'issued a certificate')
      return wanted
    } catch (error) {
      // Another replica was first, and its certificate is the one to serve.
      if (!isConflict(error) || tries === 3) throw error
    }
  }
}

async function rotate(
  stored: Certificates | undefined,
  { hosts, rotationMs, clock }: IssuerOptions,
): Promise<Certificates> {
  const now = clock.now()
  const issue = (): Promise<KeyPair> =>
    selfSigned({ hosts, notBefore: now - CLOCK_SKEW_MS, notAfter: now + CLOCK_SKEW_MS + VALID_PERIODS * rotationMs })
  const isFit = ({ cert }: KeyPair): boolean => fits(cert, hosts, now + rotationMs)
  if (stored && now - stored.rotatedAt < rotationMs && isFit(stored.current) && isFit(stored.next)) return stored
  const current = stored && isFit(stored.next) ? stored.next : await issue()
  return { previous: stored?.current.cert ?? '', current, next: await issue(), rotatedAt: now }
}

function fits(pem: string, hosts: readonly string[], until: number): boolean {
  try {
    const certificate = new X509Certificate(pem)
    const covers = (host: string): unknown => (isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host))
    return Date.parse(certificate.validTo) > until && hosts.every(covers)
  } catch {
    return false
  }
}

function encode({ previous, current, next, rotatedAt }: Certificates): Data {
  const fields = {
    version: FORMAT_VERSION,
    'rotated-at': new Date(rotatedAt).toISOString(),
    'previous.crt': previous,
    'ca.crt': previous + current.cert + next.cert,
    'tls.crt': current.cert,
    'tls.key': current.key,
    'next.crt': next.cert,
    'next.key': next.key,
  }
  return Object.fromEntries(Object.entries(fields).map(([name, text]) => [name, Buffer.from(text).toString('base64')]))
}

function decode(data: Data): Certificates | undefined {
  const text = (name: string): string => Buffer.from(data[name] ?? '', 'base64').toString()
  if (!text('tls.key') || !text('next.key')) return undefined
  return {
    previous: text('previous.crt'),
    current: { cert: text('tls.crt'), key: text('tls.key') },
    next: { cert: text('next.crt'), key: text('next.key') },
    rotatedAt: Date.parse(text('rotated-at')),
  }
}

async function trustInDefinitions({ kube, crdNames = [], hosts }: IssuerOptions, caBundle: string): Promise<void> {
  for (const name of crdNames) {
    const crd = await kube.get(DEFINITION, { name })
    if (!crd || !convertsAt(crd, hosts)) continue
    const patch = (stored: KubeObject, metadata: object, spec?: object): Promise<KubeObject> =>
      kube.patch(
        DEFINITION,
        { name },
        { metadata: { ...metadata, resourceVersion: stored.metadata.resourceVersion }, spec },
      )
    const isCurrent = crd.spec.conversion?.webhook?.clientConfig?.caBundle === caBundle
    const written = isCurrent ? crd : await patch(crd, {}, { conversion: { webhook: { clientConfig: { caBundle } } } })
    // Nobody owns the bundle, so it goes with the rest when a release without conversions is applied. If the bridge
    // owned it, it would stay behind, and make that CRD invalid.
    const { managedFields: all = [] } = written.metadata
    const others = all.filter(({ manager, subresource }) => subresource || !manager?.endsWith('/bridge'))
    if (others.length > 0 && others.length < all.length) await patch(written, { managedFields: others })
  }
}

async function trustInConfigurations(
  { kube, configurationName: name }: IssuerOptions,
  caBundle: string,
): Promise<void> {
  if (name === undefined) return
  for (const kind of Object.values(WEBHOOK_CONFIGURATIONS)) {
    const configuration = await kube.get(kind, { name })
    if (!configuration?.webhooks?.some(({ clientConfig }) => clientConfig.caBundle !== caBundle)) continue
    const webhooks = configuration.webhooks.map((webhook) => ({
      ...webhook,
      clientConfig: { ...webhook.clientConfig, caBundle },
    }))
    await kube.patch(
      kind,
      { name },
      { metadata: { resourceVersion: configuration.metadata.resourceVersion }, webhooks },
    )
  }
}
