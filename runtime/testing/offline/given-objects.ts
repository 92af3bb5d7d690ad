import type { Kind } from '../../api/kind.ts'
import { isOfKind, type KindRef, kindId } from '../../kube/kind-ref.ts'
import { applyMergePatch } from '../../kube/merge-patch.ts'
import { describeObject, type KubeObject, type ObjectRef } from '../../kube/objects.ts'
import { withoutStringData } from '../../kube/secret-data.ts'
import { isSecretKind } from '../../kube/secret-values.ts'
import { formatRequirements, matchesSelector, type Selector, toRequirements } from '../../kube/selector.ts'
import { type ApiRequest, type ApiResponse, WholeBody } from '../../kube/transport.ts'
import { bodyOf, isOf, type Target, targetOf, verbOf } from '../../server/run/requests.ts'
import { asJson, type JsonObject } from '../../util/json.ts'
import { fieldOf } from '../../util/rebase.ts'
import { type GivenObject, uidOf } from './given.ts'

type Held = KubeObject & JsonObject
type Known = KindRef & Pick<Kind, 'definition'>

const idOf = (kind: KindRef, { namespace, name }: Partial<ObjectRef>): string =>
  `${kindId(kind)} ${namespace ?? ''}/${name}`
const valueAt = (object: unknown, path: string): unknown => path.split('.').filter(Boolean).reduce(fieldOf, object)

/**
 * Answers a run's reads from a test's objects. A write is answered with the object and what was sent laid over it, so
 * that the function can go on. This is no API server: nothing is defaulted, validated, admitted or collected.
 */
export class GivenObjects {
  readonly #kinds: readonly Known[]
  readonly #objects = new Map<string, Held>()
  #generated = 0

  constructor(kinds: readonly Known[], objects: readonly GivenObject[], manager: string) {
    this.#kinds = kinds
    for (const object of objects) {
      const kind = kinds.find((each) => isOfKind(object, each))
      if (!kind) throw new TypeError(`the function does not use ${kindId(object)}, so it would never see that object`)
      // A child of another project's kind is pruned only if the set wrote it, which a test should not have to say.
      const held = stored(kind, { ...object, metadata: { managedFields: [{ manager }], ...object.metadata } })
      if (this.find(kind, held.metadata)) throw new TypeError(`${describeObject(kind, held.metadata)} is given twice`)
      this.#objects.set(idOf(kind, held.metadata), held)
    }
  }

  find(kind: KindRef, ref: Partial<ObjectRef>): Held | undefined {
    return this.#objects.get(idOf(kind, ref))
  }

  all(kind: KindRef): Held[] {
    return [...this.#objects.values()].filter((object) => isOfKind(object, kind))
  }

  readonly send = async (request: ApiRequest): Promise<ApiResponse> => {
    const target = targetOf(request)
    const kind = this.#kinds.find((each) => isOf(target, each))
    if (!kind || target.subresource === 'log') throw new Error(`${request.path} needs a cluster: use startSandbox`)
    // A kind with fallback versions is served in the one that the test's objects have.
    const served = (kind.fallbacks && this.all(kind)[0]?.apiVersion) ?? target.apiVersion
    if (served !== target.apiVersion) return { status: 404, body: new WholeBody(Buffer.from('no such version')) }
    const [status, body] = request.method === 'GET' ? this.#read(kind, target) : this.#write(kind, target, request)
    return { status, body: new WholeBody(Buffer.from(JSON.stringify(body))) }
  }

  #read(kind: Known, target: Target): [number, object] {
    const { namespace, name, subresource, query } = target
    if (name !== undefined) {
      const found = this.find(kind, target)
      return found ? [200, subresource === 'scale' ? scaleOf(kind, found) : found] : refusal(404, 'NotFound', name)
    }
    const fields = query.get('fieldSelector')?.match(/(?:\\.|[^,])+/g) ?? []
    const items = this.all(kind).filter(
      (object) =>
        (namespace === undefined || object.metadata.namespace === namespace) &&
        matchesSelector(query.get('labelSelector') ?? '', object.metadata.labels) &&
        fields.every((clause) => {
          const [path = '', ...value] = clause.split('=')
          return String(valueAt(object, path) ?? '') === value.join('=').replace(/\\(.)/g, '$1')
        }),
    )
    return [200, { metadata: { resourceVersion: '1' }, items }]
  }

  #write(kind: Known, target: Target, request: ApiRequest): [number, object] {
    const [verb, body] = [verbOf(request, target), bodyOf(request)]
    const metadata = body.metadata as { name?: string; generateName?: string } | undefined
    const name = target.name ?? metadata?.name ?? `${metadata?.generateName}${++this.#generated}`
    const ref = { namespace: target.namespace, name }
    const before = this.find(kind, ref)
    if (before && verb === 'create') return refusal(409, 'AlreadyExists', name)
    if (!before && verb !== 'create' && verb !== 'apply') return refusal(404, 'NotFound', name)
    if (verb === 'delete') {
      // One with finalizers lingers, as the caller can tell from the answer.
      if (!before?.metadata.finalizers?.length) this.#objects.delete(idOf(kind, ref))
      return [200, before ?? {}]
    }
    const path = (kind.definition?.scale?.spec ?? '.spec.replicas').split('.').slice(1)
    const changes =
      verb === 'scale' ? path.reduceRight((inner, field) => ({ [field]: inner }), fieldOf(body.spec, 'replicas')) : body
    const merged = applyMergePatch(before, changes) as GivenObject
    const after = stored(kind, { ...merged, metadata: { ...merged.metadata, ...ref } })
    if (!target.query.has('dryRun')) this.#objects.set(idOf(kind, ref), after)
    return [before ? 200 : 201, after]
  }
}

function stored(kind: KindRef, object: GivenObject): Held {
  const namespace = kind.namespaced ? (object.metadata.namespace ?? 'default') : undefined
  const metadata = {
    resourceVersion: '1',
    generation: 1,
    ...(asJson(object.metadata) as GivenObject['metadata']),
    namespace,
  }
  const content = isSecretKind(kind) ? withoutStringData({ data: undefined, ...object }) : object
  return asJson({ ...content, metadata: { ...metadata, uid: uidOf(kind.kind, metadata) } }) as Held
}

function scaleOf({ definition }: Known, object: Held): object {
  const { spec = '.spec.replicas', status = '.status.replicas', selector = '.spec.selector' } = definition?.scale ?? {}
  const labels = valueAt(object, selector) as Selector | undefined
  return {
    spec: { replicas: valueAt(object, spec) },
    status: { replicas: valueAt(object, status), selector: labels && formatRequirements(toRequirements(labels)) },
  }
}

function refusal(code: number, reason: string, name: string): [number, object] {
  const message = `"${name}" ${code === 404 ? 'is not among the given objects' : 'already exists'}`
  return [code, { kind: 'Status', code, reason, message, details: { name } }]
}
