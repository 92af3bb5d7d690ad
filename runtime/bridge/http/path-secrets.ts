import { hash } from 'node:crypto'
import type { KubeClient } from '../../kube/client.ts'
import { hasStatus, isConflict } from '../../kube/errors.ts'
import { WEBHOOK_CONFIGURATIONS, type Webhook } from '../../kube/webhook-configurations.ts'
import { newPathSecret, splitPath } from '../../protocol/path-secret.ts'
import { type Clock, sleep } from '../../util/clock.ts'
import { messageOf } from '../../util/errors.ts'
import type { Logger } from '../../util/logger.ts'

/*
 * The API server of a managed cluster shows no certificate, so it is known by a secret at the end of each webhook's
 * path. The secret is stored only in the webhook configurations, and every replica takes it from there. The API server
 * quotes the path to a user when a call fails, so the secret is replaced often.
 */

export interface PathSecretOptions {
  readonly kube: KubeClient
  readonly configurationName: string
  readonly functionNames: readonly string[]
  readonly rotationMs: number
  readonly clock: Clock
  readonly log: Logger
  readonly signal: AbortSignal
}

const POLL_MS = 5000
/** An API server goes on using a secret until it has loaded the next. */
const OVERLAP_MS = 60_000
/** A stream of guesses must not become a stream of requests to the API server. */
const SHORTEST_REREAD_MS = 250
/** A replica of 0.1.0 knows no secret. Its paths stay in use until a rollout has had time to replace it. */
const ROLLOUT_MS = 120_000

const digestOf = (secret: string): string => hash('sha256', secret)

export class PathSecrets {
  readonly #options: PathSecretOptions
  /** By digest, so that the time of a look-up says nothing of the secret. The value is when each stops being accepted. */
  readonly #accepted = new Map<string, number>()
  /** Whether a webhook configuration of ours exists. `undefined` until one has been looked for. */
  #isConfigured: boolean | undefined
  #plainUntil = Number.NEGATIVE_INFINITY
  #readAt = Number.NEGATIVE_INFINITY
  #nextRead: Promise<void> | undefined
  #reading: Promise<void> = Promise.resolve()

  constructor(options: PathSecretOptions) {
    this.#options = options
  }

  async start(): Promise<void> {
    const { clock, signal, rotationMs } = this.#options
    await this.#reread()
    const poll = async (): Promise<void> => {
      while (!signal.aborted) {
        await sleep(clock, Math.min(POLL_MS, rotationMs / 4), signal)
        if (!signal.aborted) await this.#reread()
      }
    }
    void poll()
  }

  /** Whether the reviews come under someone else's webhook configuration, which holds no secret of ours. */
  get isUnconfigured(): boolean {
    return this.#isConfigured === false
  }

  /** Whether the configuration still has the plain paths that 0.1.0 served. */
  get isUpgrading(): boolean {
    return this.#options.clock.elapsed() < this.#plainUntil
  }

  async accepts(secret: string): Promise<boolean> {
    const isKnown = (): boolean => (this.#accepted.get(digestOf(secret)) ?? 0) > this.#options.clock.elapsed()
    // Another replica may have just issued this secret, so read the configurations again before refusing it.
    if (!isKnown()) await this.#reread()
    return isKnown()
  }

  /** Resolves after a read that began after this call. */
  #reread(): Promise<void> {
    const { clock, log, signal } = this.#options
    this.#nextRead ??= this.#reading.then(async () => {
      await sleep(clock, this.#readAt + SHORTEST_REREAD_MS - clock.elapsed(), signal)
      this.#nextRead = undefined
      this.#readAt = clock.elapsed()
      this.#reading = this.#sync().catch((error: unknown) => {
        if (!signal.aborted) log.warn({ error: messageOf(error) }, "could not renew the secret in the webhooks' paths")
      })
      await this.#reading
    })
    return this.#nextRead
  }

  async #sync(): Promise<void> {
    const { configurationName: name, clock, signal } = this.#options
    const kube = this.#options.kube.until(signal)
    const found = await Promise.all(
      Object.values(WEBHOOK_CONFIGURATIONS).map(async (kind) => {
        const configuration = await kube.get(kind, { name }).catch((error: unknown) => {
          // Forbidden counts as absent: an installation that has a configuration of ours also has the RBAC to read it.
          if (!hasStatus(error, 403) || this.#isConfigured) throw error
        })
        return configuration ? [{ kind, metadata: configuration.metadata, webhooks: configuration.webhooks ?? [] }] : []
      }),
    ).then((each) => each.flat())
    const all = found.flatMap(({ webhooks }) => webhooks)
    if (this.#isConfigured === undefined && all.some(isInPlainUse)) this.#plainUntil = clock.elapsed() + ROLLOUT_MS
    this.#isConfigured = found.length > 0
    // This replica writes no secret during an upgrade, so one that shows up comes from a replica that has finished its
    // own.
    if (this.isUpgrading && !all.some(isInPlainUse)) this.#plainUntil = clock.elapsed()
    this.#accept(all)
    for (const { kind, metadata, webhooks } of this.isUpgrading ? [] : found) {
      const renewed = this.#renewed(webhooks)
      if (!renewed) continue
      try {
        await kube.patch(kind, metadata, { metadata: { resourceVersion: metadata.resourceVersion }, webhooks: renewed })
        this.#accept([...all, ...renewed])
        all.push(...renewed)
      } catch (error) {
        if (!isConflict(error)) throw error
      }
    }
  }

  #accept(webhooks: readonly Webhook[]): void {
    const now = this.#options.clock.elapsed()
    for (const [digest, until] of this.#accepted) {
      if (until <= now) this.#accepted.delete(digest)
      else this.#accepted.set(digest, Math.min(until, now + Math.min(OVERLAP_MS, this.#options.rotationMs)))
    }
    for (const { secret } of webhooks.map((webhook) => splitPath(addressOf(webhook)))) {
      if (secret) this.#accepted.set(digestOf(secret), Number.POSITIVE_INFINITY)
    }
  }

  /** The webhooks with a new secret, or `undefined` while each of ours has one that is recent. */
  #renewed(webhooks: readonly Webhook[]): Webhook[] | undefined {
    const { functionNames, rotationMs, clock } = this.#options
    const functionOf = ({ name }: Webhook): string | undefined =>
      functionNames.find((each) => name?.startsWith(`${each}.`))
    const isDue = (webhook: Webhook): boolean =>
      !(clock.now() - (splitPath(addressOf(webhook)).issuedAt ?? 0) < rotationMs)
    if (!webhooks.some((webhook) => functionOf(webhook) && isDue(webhook))) return undefined
    const secret = newPathSecret(clock.now())
    return webhooks.map((webhook) => {
      const [name, { service, url }] = [functionOf(webhook), webhook.clientConfig]
      if (!name) return webhook
      const address = url
        ? { url: `${splitPath(url).base}/${secret}` }
        : { service: { ...service, path: `/${name}/${secret}` } }
      return { ...webhook, clientConfig: { ...webhook.clientConfig, ...address } }
    })
  }
}

function addressOf({ clientConfig }: Webhook): string {
  return clientConfig.url ?? clientConfig.service?.path ?? ''
}

/** Whether the webhook is in use with no secret in its path, as 0.1.0 left it. Later manifests give no path. */
function isInPlainUse(webhook: Webhook): boolean {
  const address = addressOf(webhook)
  return Boolean(webhook.clientConfig.caBundle) && address.length > 1 && !splitPath(address).secret
}
