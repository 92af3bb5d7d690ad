/** A definition that takes any fields, for another project's kind whose real one is not at hand. */
export function fakeCrd({ apiVersion, kind, plural, namespaced }, subresources = { status: {} }) {
  const [group, version] = apiVersion.split('/')
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, a stand-in' } },
    spec: {
      group,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, subresources, schema }],
    },
  }
}
