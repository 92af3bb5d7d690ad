import type { DocumentFormat } from '../state/document.ts'

export interface State<Entry = unknown> extends DocumentFormat<Entry> {
  readonly name: string
  /** There is a document for each key that `c.state` is given. One that is saved with no entry is deleted. */
  readonly keyed?: boolean | undefined
}

/**
 * Declares a state document: a versioned map for what must outlast a run and has no place in any object's status.
 *
 * @example
 * ```ts
 * const seen = state('seen', { version: 1, entry: z.object({ at: z.number() }) })
 * const note = schedule('1h', {
 *   state: [seen],
 *   async run(c) {
 *     const document = await c.state(seen)
 *     document.set('last', { at: c.now().getTime() })
 *     await document.save()
 *   },
 * })
 * ```
 */
export function state<Entry>(name: string, format: Omit<State<Entry>, 'name'>): State<Entry> {
  if (!/^[a-z]([-a-z0-9]{0,10}[a-z0-9])?$/.test(name)) {
    throw new TypeError(`the state name "${name}" must be at most 12 lower-case letters, digits and hyphens`)
  }
  if (!Number.isInteger(format.version) || format.version < 1) {
    throw new TypeError(`the version of the state "${name}" must be a whole number from 1`)
  }
  return { name, ...format }
}
