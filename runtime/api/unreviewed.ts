const PLATFORM_NAMESPACES = [
  ...['kube-system', 'kube-node-lease', 'knative-serving', 'knative-eventing', 'kourier-system'],
  // Those that AKS manages. They go by name, as whoever may label a namespace could give it AKS's label.
  ...['aks-command', 'aks-istio-system', 'app-routing-system'],
]

/** The namespaces that generated webhooks skip for the kinds that a set needs in order to start, such as Pods. */
export function unreviewedNamespaces(own: string | undefined): string[] {
  return own === undefined ? [...PLATFORM_NAMESPACES] : [own, ...PLATFORM_NAMESPACES]
}
