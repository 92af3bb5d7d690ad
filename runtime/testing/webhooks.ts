import { randomUUID } from 'node:crypto'
import type { FunctionSet } from '../api/function-set.ts'
import { ConfigMap, Secret } from '../kinds.ts'
import { KubeClient } from '../kube/client.ts'
import { dryRunning } from '../kube/dry-run.ts'
import { WEBHOOK_CONFIGURATIONS } from '../kube/webhook-configurations.ts'
import { crdsOf } from '../manifests/crd.ts'
import type { Manifest, Placement } from '../manifests/manifest.ts'
import { webhooksOf } from '../manifests/webhooks.ts'
import { namesOf } from '../protocol/names.ts'
import { newPathSecret } from '../protocol/path-secret.ts'
import type { ControlPlane } from '../sandbox/control-plane.ts'
import { applyManifests } from '../sandbox/install.ts'
import { waitFor } from '../sandbox/waiting.ts'
import { messageOf } from '../util/errors.ts'
import { registerConversions } from './conversions.ts'

const MARKER = 'ebbtide.dev/probe'

/** Points the API server at a bridge on loopback, and resolves once it calls there. Returns the way to undo that. */
export async function registerWebhooks(
  plane: ControlPlane,
  set: FunctionSet,
  placement: Placement,
  url: string,
  crds: readonly Manifest[] = crdsOf(set, placement),
): Promise<() => Promise<void>> {
  const { namespace, installation } = placement
  const names = namesOf(installation, namespace)
  // The bridge would fill in its bundle and a path's secret too, but only at its next poll.
  // A mounted certificate is taken to be the sandbox's.
  const secret = await plane.kube.get(Secret, { namespace, name: names.webhookSecret })
  const caBundle = secret?.data?.['tls.crt'] ?? Buffer.from(plane.tls.cert).toString('base64')
  const pathSecret = newPathSecret(Date.now())
  await plane.network.expose(Number(new URL(url).port))
  await registerConversions(plane, set, crds, { url, caBundle: secret?.data?.['ca.crt'] ?? caBundle })
  const probes: Probe[] = []
  for (const configuration of webhooksOf(set, placement, { url, caBundle, secret: pathSecret })) {
    const probe = new Probe(plane, `${url}/sandbox/probe/${pathSecret}`, caBundle)
    await applyManifests(plane, [{ ...configuration, webhooks: [...configuration.webhooks, probe.webhook] }])
    await waitFor('the API server to load the webhooks', () => probe.isCalled())
    probes.push(probe)
  }
  return async () => {
    for (const kind of Object.values(WEBHOOK_CONFIGURATIONS)) await plane.kube.delete(kind, { name: names.clusterWide })
    for (const probe of probes)
      await waitFor('the API server to drop the webhooks', async () => !(await probe.isCalled()))
  }
}

/**
 * The API server loads a webhook configuration a moment after storing it, and does not say when. So each gets one more
 * webhook, which always fails and which matches only a dry-run request of ours.
 */
class Probe {
  readonly webhook: object
  readonly #id = randomUUID()
  readonly #kube: KubeClient

  constructor(plane: ControlPlane, url: string, caBundle: string) {
    this.#kube = new KubeClient(dryRunning(plane.kube.send), 'sandbox')
    this.webhook = {
      name: 'probe.sandbox.ebbtide.dev',
      clientConfig: { url, caBundle },
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      objectSelector: { matchLabels: { [MARKER]: this.#id } },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] }],
    }
  }

  isCalled(): Promise<boolean> {
    const metadata = { namespace: 'kube-system', name: this.#id, labels: { [MARKER]: this.#id } }
    return this.#kube.create(ConfigMap, { metadata }).then(
      () => false,
      (error: unknown) => (messageOf(error).includes('probe.sandbox.ebbtide.dev') ? true : Promise.reject(error)),
    )
  }
}
