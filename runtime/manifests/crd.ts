import { type FunctionSet, kindsOf } from '../author/function-set.ts'
import type { Kind, ResourceDefinition } from '../author/kind.ts'
import { groupOf } from '../protocol/description.ts'
import type { Manifest } from './manifest.ts'
import { structuralSchema, withFullDefault } from './schema.ts'

/** The definitions of the resources that a set owns. */
export function crdsOf(set: FunctionSet): Manifest[] {
  return kindsOf(set).flatMap((kind) => (kind.definition?.crd ? crdOf(kind, kind.definition) : []))
}

export function crdOf({ apiVersion, kind, plural, namespaced }: Kind, definition: ResourceDefinition): Manifest {
  const { spec, status, shortNames, categories, columns, scale } = definition
  const group = groupOf(apiVersion)
  const isSpecOptional = spec.safeParse({}).success
  const schema = {
    type: 'object',
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object' },
      // The API server fills in a field's default only if the object around it exists.
      spec: withFullDefault({ ...(isSpecOptional ? { default: {} } : {}), ...structuralSchema(spec, `${kind}.spec`) }),
      ...(status ? { status: structuralSchema(status, `${kind}.status`) } : {}),
    },
    ...(isSpecOptional ? {} : { required: ['spec'] }),
  }
  const subresources = {
    ...(status ? { status: {} } : {}),
    ...(scale
      ? { scale: { specReplicasPath: scale.spec, statusReplicasPath: scale.status, labelSelectorPath: scale.selector } }
      : {}),
  }
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: kind.toLowerCase(),
        ...(shortNames.length > 0 ? { shortNames } : {}),
        ...(categories.length > 0 ? { categories } : {}),
      },
      versions: [
        {
          name: apiVersion.slice(group.length + 1),
          served: true,
          storage: true,
          ...(columns.length > 0
            ? { additionalPrinterColumns: columns.map((column) => ({ type: 'string', ...column })) }
            : {}),
          subresources,
          schema: { openAPIV3Schema: schema },
        },
      ],
    },
  }
}
