import type { Kind } from '../../api/kind.ts'
import { type Content, kindsIn, type Versions } from '../../api/versions.ts'
import { versionOf } from '../../kube/definitions.ts'
import { isCarried } from '../../util/exact-integers.ts'
import { asJson, isJsonObject, type JsonObject } from '../../util/json.ts'
import { fieldOf } from '../../util/rebase.ts'
import { type Annotations, keepLost, restoreKept, withoutKept } from './kept-fields.ts'
import { withBlanks, withKnownFields } from './wire-form.ts'

/** One of an author's functions, with the versions that it goes between. */
export interface Direction {
  readonly from: Kind
  readonly to: Kind
  convert(content: Content): Content
}

export type Step = readonly [there: Direction, back: Direction]

const PARTS = ['spec', 'status'] as const

/** The way from one version to another, through the hub. */
export function stepsBetween(declared: Versions, from: string, to: string): Step[] {
  const { hub, others } = declared
  const known = kindsIn(declared).map(({ apiVersion }) => apiVersion)
  const unknown = [from, to].find((each) => !known.includes(each))
  if (unknown !== undefined) throw new TypeError(`${hub.kind} has no version "${unknown}", only ${known.join(', ')}`)
  const toHub = (apiVersion: string): Step[] =>
    others
      .filter(({ kind }) => kind.apiVersion === apiVersion)
      .map((other) => [
        { from: other.kind, to: hub, convert: (content) => other.toHub(content) },
        { from: hub, to: other.kind, convert: (content) => other.fromHub(content) },
      ])
  return from === to ? [] : [...toHub(from), ...toHub(to).map(([up, down]): Step => [down, up])]
}

/** An object in another version. Converting the result back gives the object again, whatever the versions lack. */
export function convertObject(declared: Versions, object: JsonObject, apiVersion: string): JsonObject {
  const { spec: _spec, status: _status, metadata: given, ...header } = object
  const { annotations: stored, ...metadata } = isJsonObject(given) ? given : {}
  let annotations = (stored ?? {}) as Annotations
  let content = contentOf(object)
  for (const [there, back] of stepsBetween(declared, String(object.apiVersion), apiVersion)) {
    const [from, to] = [versionOf(there.from.apiVersion), versionOf(there.to.apiVersion)]
    const plain = convertContent(there, content)
    const restored = restoreKept(to, annotations, plain)
    const result = restored === plain || isUsable(back, restored, plain) ? restored : plain
    const lost = keepLost(from, content, convertContent(back, result))
    annotations = { ...withoutKept(from, withoutKept(to, annotations)), ...lost }
    content = result
  }
  const hasAnnotations = Object.keys(annotations).length > 0
  return { ...header, apiVersion, metadata: { ...metadata, ...(hasAnnotations && { annotations }) }, ...content }
}

export function contentOf(object: object): Content {
  return asJson(Object.fromEntries(PARTS.map((part) => [part, fieldOf(object, part)]))) as Content
}

/** What the author's function alone makes of it, less the fields that the API server would drop. */
export function convertContent(direction: Direction, content: Content): Content {
  const { from, to } = direction
  const returned = call(direction, content)
  if (!isJsonObject(returned) || returned instanceof Promise)
    throw new TypeError(`the conversion from ${from.apiVersion} must return { spec, status }, and must not be async`)
  const status = 'status' in returned ? withReady(returned.status, content.status) : content.status
  // An object that is being put together, as by server-side apply, may have no spec yet.
  const spec = content.spec === undefined && from.definition?.spec ? undefined : returned.spec
  const parts = Object.entries({ spec, status }).flatMap(([part, value]) => {
    const schema = to.definition?.[part as keyof Content]
    return schema && value !== undefined ? [[part, withKnownFields([schema], asJson(value))]] : []
  })
  return Object.fromEntries(parts)
}

/** Server-side apply also converts objects from which it has taken fields, and required ones among them. */
function call({ from, convert }: Direction, content: Content): unknown {
  try {
    return convert(structuredClone(content))
  } catch (error) {
    const { spec, status } = from.definition ?? {}
    if (fitsShape(from, content) && content.spec !== undefined) throw error
    const filled = {
      ...(spec && { spec: withBlanks(spec, content.spec ?? {}) }),
      ...(status && content.status !== undefined && { status: withBlanks(status, content.status) }),
    }
    return convert(structuredClone(filled))
  }
}

/** The runtime keeps these two, so a conversion need not name them. */
function withReady(status: unknown, before: unknown): unknown {
  if (before === undefined) return Object.keys(asJson(status) ?? {}).length > 0 ? status : undefined
  const [conditions, observedGeneration] = [fieldOf(before, 'conditions'), fieldOf(before, 'observedGeneration')]
  return { conditions, observedGeneration, ...(asJson(status) as object | undefined) }
}

/** A refinement does not count: the API server stores objects that fail one. */
function fitsShape({ definition }: Kind, content: Content): boolean {
  return PARTS.every((part) => {
    const issues = content[part] === undefined ? [] : (definition?.[part]?.safeParse(content[part]).error?.issues ?? [])
    // Nor does a 64-bit integer, which is carried as text.
    return issues.every(
      ({ code, path }) => code === 'custom' || isCarried(path.map(String).reduce(itemOf, content[part])),
    )
  })
}

const itemOf = (value: unknown, name: string): unknown =>
  Array.isArray(value) ? value[Number(name)] : fieldOf(value, name)

/** The API server does not validate what a conversion returns, and one object that cannot be converted fails every list. */
function isUsable(back: Direction, restored: Content, plain: Content): boolean {
  try {
    convertContent(back, restored)
    return fitsShape(back.from, restored) || !fitsShape(back.from, plain)
  } catch {
    return false
  }
}
