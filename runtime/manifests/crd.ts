import { type FunctionSet, kindsOf } from '../api/function-set.ts'
import type { Kind, ResourceDefinition } from '../api/kind.ts'
import type { Packaging } from '../api/resource.ts'
import { groupOf } from '../kube/kind-ref.ts'
import { isJsonObject, type JsonObject } from '../util/json.ts'
import type { Manifest } from './manifest.ts'
import { structuralSchema, withFullDefault } from './schema.ts'
import { SchemaError } from './schema-error.ts'

/** The CRDs of the resources that a set owns. */
export function crdsOf(set: FunctionSet): Manifest[] {
  const companions = (definition?: ResourceDefinition & Packaging): readonly Kind[] => definition?.installedWith ?? []
  const all = kindsOf(set).flatMap((kind) => [kind, ...companions(kind.definition)])
  const unique = new Map(all.map((kind) => [kind.id, kind]))
  const crds = [...unique.values()].flatMap((kind) => (kind.definition?.crd ? crdOf(kind, kind.definition) : []))
  const names = crds.map(({ metadata }) => metadata.name)
  const repeated = names.find((name, index) => names.indexOf(name) !== index)
  // The second would replace the first, and with it the version that stored objects have.
  if (repeated) throw new TypeError(`${set.name} defines ${repeated} twice: a CRD of several versions needs crd: false`)
  return crds
}

export function crdOf(
  { apiVersion, kind, plural, namespaced }: Kind,
  definition: ResourceDefinition & Packaging,
): Manifest {
  const { spec, status, shortNames, categories, columns, scale, statusSubresource, rules, selectableFields } =
    definition
  const group = groupOf(apiVersion)
  const specSchema = spec && structuralSchema(spec, `${kind}.spec`)
  const statusSchema = status && structuralSchema(status, `${kind}.status`)
  if (statusSchema) refuseRequiredNulls(statusSchema, `${kind}.status`)
  // An empty spec may break a rule, and the API server refuses a CRD whose default does.
  const isSpecOptional = spec?.safeParse({}).success && !specSchema?.['x-kubernetes-validations']
  const schema = {
    type: 'object',
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object' },
      // The API server fills in a field's default only if the object around it exists.
      ...(specSchema ? { spec: withFullDefault({ ...(isSpecOptional ? { default: {} } : {}), ...specSchema }) } : {}),
      ...(statusSchema ? { status: statusSchema } : {}),
    },
    ...(!spec || isSpecOptional || spec.meta()?.mayBeAbsent ? {} : { required: ['spec'] }),
    ...(rules.length > 0 ? { 'x-kubernetes-validations': rules } : {}),
  }
  const subresources = {
    ...(status && statusSubresource ? { status: {} } : {}),
    ...(scale
      ? { scale: { specReplicasPath: scale.spec, statusReplicasPath: scale.status, labelSelectorPath: scale.selector } }
      : {}),
  }
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, ...(definition.labels ? { labels: definition.labels } : {}) },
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
          ...(selectableFields.length > 0
            ? { selectableFields: selectableFields.map((jsonPath) => ({ jsonPath })) }
            : {}),
          subresources,
          schema: { openAPIV3Schema: schema },
        },
      ],
    },
  }
}

/**
 * Status is written as a merge patch, where null removes a field. Nulls in lists are written another way, and are safe.
 */
function refuseRequiredNulls({ properties, required, additionalProperties }: JsonObject, path: string): void {
  for (const [name, field] of Object.entries({
    ...(isJsonObject(properties) ? properties : {}),
    '*': additionalProperties,
  })) {
    if (!isJsonObject(field)) continue
    if (
      field.nullable &&
      !('x-kubernetes-preserve-unknown-fields' in field && !field.type) &&
      Array.isArray(required) &&
      required.includes(name)
    ) {
      throw new SchemaError(`${path}.${name}`, 'a null in status is stored as absent; use .nullish() or .optional()')
    }
    refuseRequiredNulls(field, `${path}.${name}`)
  }
}
