import { type FunctionSet, kindsOf } from '../api/function-set.ts'
import type { Kind, ResourceDefinition } from '../api/kind.ts'
import type { Packaging } from '../api/resource.ts'
import { kindsIn, type Versions } from '../api/versions.ts'
import { crdName, versionOf } from '../kube/definitions.ts'
import { groupOf } from '../kube/kind-ref.ts'
import { namesOf } from '../protocol/names.ts'
import { isJsonObject, type JsonObject } from '../util/json.ts'
import type { Manifest, Placement } from './manifest.ts'
import { defaultNamespace } from './namespace.ts'
import { structuralSchema, withFullDefault } from './schema.ts'
import { SchemaError } from './schema-error.ts'

type Definition = ResourceDefinition & Packaging

/**
 * The CRDs of the resources that a set owns.
 *
 * @param placement Where the bridge is, which serves the conversions.
 */
export function crdsOf(set: FunctionSet, placement?: Placement): Manifest[] {
  const companions = (definition?: Definition): readonly Kind[] => definition?.installedWith ?? []
  const versioned = [...set.versions.values()].flatMap(kindsIn)
  const all = [...kindsOf(set), ...versioned].flatMap((kind) => [kind, ...companions(kind.definition)])
  const unique = new Map(all.map((kind) => [kind.id, kind]))
  for (const { id } of versioned) unique.delete(id)
  const crds = [
    ...[...unique.values()].flatMap((kind) => (kind.definition?.crd ? crdOf(kind, kind.definition) : [])),
    ...[...set.versions].map(([name, declared]) =>
      versionedCrd(name, declared, placement ?? { installation: set.name, namespace: defaultNamespace(set) }),
    ),
  ]
  const names = crds.map(({ metadata }) => metadata.name)
  const repeated = names.find((name, index) => names.indexOf(name) !== index)
  // The second would replace the first, and with it the version that stored objects have.
  if (repeated)
    throw new TypeError(`${set.name} defines ${repeated} twice: add versions(…) to the set, with a conversion`)
  return crds
}

export function crdOf(kind: Kind, definition: Definition): Manifest {
  return withVersions(kind, definition, { versions: [versionEntry(kind, definition, { served: true, storage: true })] })
}

function versionedCrd(
  name: string,
  { hub, others, storage }: Versions,
  { installation, namespace }: Placement,
): Manifest {
  const versions = [{ kind: hub, served: true, deprecated: false }, ...others].map(
    ({ kind, served = true, deprecated }) =>
      versionEntry(kind, kind.definition as Definition, {
        served,
        storage: kind.id === storage.id,
        ...(deprecated ? { deprecated: true } : {}),
        ...(deprecated && deprecated !== true ? { deprecationWarning: deprecated } : {}),
      }),
  )
  // The bridge writes the CA bundle. One that was given here would conflict at the next apply.
  const service = { namespace, name: namesOf(installation, namespace).bridge, path: `/${name}`, port: 443 }
  const conversion = { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig: { service } } }
  return withVersions(hub, hub.definition as Definition, { versions, conversion })
}

function withVersions(kind: Kind, { shortNames, categories, labels }: Definition, fields: object): Manifest {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: crdName(kind), ...(labels ? { labels } : {}) },
    spec: {
      group: groupOf(kind.apiVersion),
      scope: kind.namespaced ? 'Namespaced' : 'Cluster',
      names: {
        kind: kind.kind,
        listKind: `${kind.kind}List`,
        plural: kind.plural,
        singular: kind.kind.toLowerCase(),
        ...(shortNames.length > 0 ? { shortNames } : {}),
        ...(categories.length > 0 ? { categories } : {}),
      },
      ...fields,
    },
  }
}

function versionEntry({ apiVersion, kind }: Kind, definition: Definition, standing: object): object {
  const { spec, status, columns, scale, statusSubresource, rules, selectableFields } = definition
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
    name: versionOf(apiVersion),
    ...standing,
    ...(columns.length > 0
      ? { additionalPrinterColumns: columns.map((column) => ({ type: 'string', ...column })) }
      : {}),
    ...(selectableFields.length > 0 ? { selectableFields: selectableFields.map((jsonPath) => ({ jsonPath })) } : {}),
    subresources,
    schema: { openAPIV3Schema: schema },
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
