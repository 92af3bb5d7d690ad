import { WEBHOOK_CONFIGURATIONS } from '../../runtime/kube/webhook-configurations.ts'
import { splitPath } from '../../runtime/protocol/path-secret.ts'

/** The secret by which the bridge at `url` knows the API server. */
export async function pathSecretOf({ kube }, url) {
  const lists = await Promise.all(Object.values(WEBHOOK_CONFIGURATIONS).map((kind) => kube.list(kind)))
  const urls = lists.flat().flatMap(({ webhooks }) => webhooks.map(({ clientConfig }) => clientConfig.url))
  return splitPath(urls.find((each) => each?.startsWith(`${url}/`))).secret
}
