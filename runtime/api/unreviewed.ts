const PLATFORM_NAMESPACES = ['kube-system', 'knative-serving', 'knative-eventing', 'kourier-system']

/** The namespaces that generated webhooks skip for the kinds that a set needs in order to start, such as Pods. */
export function unreviewedNamespaces(own: string | undefined): string[] {
  return own === undefined ? [...PLATFORM_NAMESPACES] : [own, ...PLATFORM_NAMESPACES]
}
