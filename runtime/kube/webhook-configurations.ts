import type { KubeObject, TypedKind } from './objects.ts'

type Configuration = KubeObject & { webhooks?: { clientConfig: { caBundle?: string } }[] }

function configurationKind(kind: string): TypedKind<Configuration> {
  return { apiVersion: 'admissionregistration.k8s.io/v1', kind, plural: `${kind.toLowerCase()}s`, namespaced: false }
}

/** By the form of function that each lists. */
export const WEBHOOK_CONFIGURATIONS = {
  validator: configurationKind('ValidatingWebhookConfiguration'),
  mutator: configurationKind('MutatingWebhookConfiguration'),
} as const
