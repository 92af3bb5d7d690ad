/** The CRD with only these versions served. Any that it lacks is a copy of its first, and none is converted. */
export function serving(crd, ...names) {
  const { versions } = crd.spec
  const added = names.filter((name) => !versions.some((each) => each.name === name))
  const all = [...versions, ...added.map((name) => ({ ...versions[0], name, storage: false }))]
  return {
    ...crd,
    spec: { ...crd.spec, versions: all.map((each) => ({ ...each, served: names.includes(each.name) })) },
  }
}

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
