import type { KubeObject, TypedKind } from './objects.ts'

export interface Webhook {
  readonly name?: string
  readonly clientConfig: {
    readonly caBundle?: string | undefined
    readonly url?: string
    readonly service?: { readonly path?: string }
  }
}

type Configuration = KubeObject & { webhooks?: Webhook[] }

function configurationKind(kind: string): TypedKind<Configuration> {
  return { apiVersion: 'admissionregistration.k8s.io/v1', kind, plural: `${kind.toLowerCase()}s`, namespaced: false }
}

/** By the form of function that each lists. */
export const WEBHOOK_CONFIGURATIONS = {
  validator: configurationKind('ValidatingWebhookConfiguration'),
  mutator: configurationKind('MutatingWebhookConfiguration'),
} as const
