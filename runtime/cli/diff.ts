import { structuredPatch } from 'diff'
import { stringify } from 'yaml'
import type { Change } from '../kube/dry-run.ts'
import { describeObject, type KubeObject } from '../kube/objects.ts'
import { isJsonObject, type JsonObject } from '../util/json.ts'

export interface Difference {
  readonly action: 'create' | 'change' | 'delete'
  readonly object: string
  /** Unified, between the objects as YAML. Empty for a delete. */
  readonly diff: string
}

const BOOKKEEPING = new Set(['managedFields', 'resourceVersion', 'generation', 'uid', 'creationTimestamp'])
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'

/** The writes of a dry run that would have changed something. */
export function differences(changes: readonly Change[]): Difference[] {
  return changes.flatMap(({ before, after }): Difference[] => {
    const subject = (after ?? before) as KubeObject | undefined
    if (!subject) return []
    const object = describeObject(subject, subject.metadata)
    if (!after) return [{ action: 'delete', object, diff: '' }]
    const { hunks } = structuredPatch('', '', before ? render(before) : '', render(after, before))
    const diff = hunks.map(({ lines }) => lines.join('\n')).join('\n ...\n')
    return hunks.length > 0 ? [{ action: before ? 'change' : 'create', object, diff }] : []
  })
}

function render(object: JsonObject, earlier?: JsonObject): string {
  const fields = (value: unknown): [string, unknown][] => Object.entries(isJsonObject(value) ? value : {})
  const metadata = Object.fromEntries(fields(object.metadata).filter(([name]) => !BOOKKEEPING.has(name)))
  if (object.kind !== 'Secret') return stringify({ ...object, metadata }, { sortMapEntries: true })
  const was = new Map(fields(earlier?.data))
  const data = fields(object.data).map(([name, value]) => [
    name,
    was.has(name) && was.get(name) !== value ? '(hidden, changed)' : '(hidden)',
  ])
  const annotations = Object.fromEntries(fields(metadata.annotations).filter(([name]) => name !== LAST_APPLIED))
  return stringify(
    { ...object, metadata: { ...metadata, annotations }, data: Object.fromEntries(data) },
    { sortMapEntries: true },
  )
}
