import type { EventToEmit, EventType } from '../../api/events.ts'
import { PermanentError } from '../../api/outcome.ts'
import { describeIssues } from '../../util/errors.ts'
import { asJson } from '../../util/json.ts'
import { LIMITS, TooLargeError } from '../../util/limits.ts'
import type { StoredEvent } from './sink.ts'

export interface Emitted extends StoredEvent {
  /** The author's own. */
  readonly id: string | undefined
}

const RANDOM_UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}$/
/** The runtime sets these, or they are no attributes. */
const NOT_COPIED = ['id', 'data', 'data_base64', 'datacontenttype', 'specversion']

/** Checks what an author gave `c.emit`, and turns it into text. */
export function toEmitted(
  { type, data: schema }: EventType,
  given: EventToEmit<unknown>,
  defaults: Readonly<Record<string, string | undefined>>,
): Emitted {
  const refuse = (why: string): never => {
    throw new PermanentError('InvalidEvent', `the event ${type} cannot be emitted: ${why}`)
  }
  if (given.type !== undefined && given.type !== type) refuse(`its type is given as ${given.type}`)
  const parsed = schema.safeParse(given.data)
  if (!parsed.success) refuse(`its data fails the schema: ${describeIssues(parsed.error)}`)
  const data = parsed.data === undefined ? '' : JSON.stringify(asJson(parsed.data))
  if (Buffer.byteLength(data) > LIMITS.emittedDataBytes)
    refuse(new TooLargeError('its data', LIMITS.emittedDataBytes).message)
  const own = Object.entries(given).filter(([name, value]) => value !== undefined && !NOT_COPIED.includes(name))
  for (const [name, value] of own) {
    if (!/^[a-z0-9]+$/.test(name)) refuse(`the attribute name "${name}" must be lower-case letters and digits`)
    if (!['string', 'number', 'boolean'].includes(typeof value)) refuse(`${name} must be text, a number or a boolean`)
  }
  const attributes = [...Object.entries(defaults), ...own, ['type', type]].filter(
    ([, value]) => value !== undefined && value !== '',
  )
  // The SDK's class makes up a UUID for each event that has no id, which would differ on a repeat.
  const isMadeUp = typeof given.toJSON === 'function' && RANDOM_UUID.test(given.id ?? '')
  return {
    id: isMadeUp ? undefined : given.id || undefined,
    attributes: Object.fromEntries(attributes.map(([name, value]) => [name, String(value)])),
    data,
  }
}
