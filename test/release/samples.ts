import { readFileSync } from 'node:fs'
import { functionSet, singleton } from 'ebbtide'
import { expect } from 'vitest'
import { parseAllDocuments } from 'yaml'
import { withEventSink } from '../../runtime/host/event-sink.ts'
import { decodeResult } from '../../runtime/protocol/result.ts'
import { encodeRun, REPLY_HEADER } from '../../runtime/protocol/run-event.ts'
import { createHandler } from '../../runtime/server/http/handler.ts'
import { holding } from './holding.ts'

/** The objects of a file in `samples/`, which is never edited once its release is out. */
export function sample(path) {
  const text = readFileSync(new URL(`samples/${path}.yaml`, import.meta.url), 'utf8')
  return parseAllDocuments(text).map((document) => document.toJS())
}

/** Of a state document that has one part. */
export const entriesIn = ([{ data }]) => Object.fromEntries(JSON.parse(data['part.json']).entries)

/** One run of a function over those objects: its result, and the writes that it sent. */
export async function runOver(objects, set, name, { key = {}, now = Date.now(), settings = {} } = {}) {
  const { environment, writes } = await holding(set, objects, settings)
  const event = encodeRun('/test', { key }, { [REPLY_HEADER]: 'result' })
  const answer = await createHandler({ ...withEventSink(environment), now: () => now })(name, event, environment.signal)
  return { result: decodeResult(answer), writes }
}

/** What `read` returns, given the context of a function with these declarations in a set of this name. */
export async function inRunOver(objects, setName, declarations, read) {
  let value: unknown
  const run = async (c) => {
    value = await read(c)
  }
  const set = functionSet(setName, { read: singleton({ ...declarations, run }) })
  const { result, writes } = await runOver(objects, set, 'read')
  expect(result.error).toBeUndefined()
  return { value, writes }
}
