import { HTTP } from 'cloudevents'
import fc from 'fast-check'
import jsonPatch from 'fast-json-patch'
import { expect, test } from 'vitest'
import { senderList } from '../http/callers.ts'
import { bindAddress } from '../http/listen.ts'
import { mergePatch } from '../kube/merge-patch.ts'
import { isObjectName } from '../kube/names.ts'
import { readEvents } from '../kube/watch.ts'
import { decodeEvent } from './cloud-event.ts'
import { keyFromId, keyId } from './key.ts'
import { Refusal } from './message.ts'
import { formatParent, parseParent } from './names.ts'
import { newPathSecret, splitPath } from './path-secret.ts'
import { collapseReads, decodeResult } from './result.ts'
import { decodeRuns, encodeRun } from './run-event.ts'
import { continueTrace } from './trace.ts'

const KEYS = { form: 'object', kind: { apiVersion: 'v1', kind: 'Thing', namespaced: true } }
const key = fc.record(
  {
    namespace: fc.stringMatching(/^[a-z0-9]{1,9}$/),
    name: fc.string({ unit: 'grapheme', minLength: 1 }).filter(isObjectName),
  },
  { noNullPrototype: true },
)

test('any key survives its event, whose headers are plain ASCII that the SDK accepts', () => {
  fc.assert(
    fc.property(key, (sent) => {
      const message = encodeRun('/test', { key: sent })
      const event = decodeEvent(message)
      expect([decodeRuns(event, { keys: KEYS })[0].key, event.subject, keyFromId(keyId(sent))]).toEqual([
        sent,
        `${sent.namespace}/${sent.name}`,
        sent,
      ])
      expect(Object.values(message.headers).join()).toMatch(/^[!-~ ]*$/)
      expect(HTTP.toEvent(message).validate()).toBe(true)
    }),
  )
})

test.each([
  ['"a/b"', 'a/b'],
  ['"say \\"%41\\""', 'say "A"'],
  ['%22a%22', '"a"'],
  ['"a" and "b"', '"a" and "b"'],
  ['100%', '100%'],
])('the header value %s is unquoted and then decoded', (header, subject) => {
  const { headers, body } = encodeRun('/test', { key: {} })
  expect(decodeEvent({ headers: { ...headers, 'ce-subject': header }, body }).subject).toBe(subject)
})

test("a structured event continues its request's trace, and else its own", () => {
  const body = JSON.stringify({ specversion: '1.0', id: '1', source: '/', type: 't', traceparent: 'own' })
  const headers = { 'content-type': 'application/cloudevents+json' }
  expect(decodeEvent({ headers, body }).traceparent).toBe('own')
  expect(decodeEvent({ headers: { ...headers, traceparent: 'hop' }, body }).traceparent).toBe('hop')
})

test('any message is a key or a 4xx', () => {
  const either = (...likely) => fc.oneof(fc.constantFrom(...likely), fc.constantFrom(...likely), fc.string())
  const type = either('dev.ebbtide.run.v1', 'dev.knative.apiserver.ref.add', 'other')
  const data = fc.dictionary(
    fc.constantFrom('name', 'namespace', 'metadata', 'kind', 'apiVersion', 'children'),
    fc.oneof(fc.constantFrom('a', 'Thing', 'v1', { toString: 1 }), fc.jsonValue()),
  )
  const binary = fc.record({
    headers: fc.record({
      'ce-specversion': either('1.0'),
      'ce-id': either('1'),
      'ce-source': either('/'),
      'ce-type': type,
      'ce-subject': either('a/b', '%', '%2F'),
      'content-type': either('application/json'),
    }),
    body: fc.oneof(
      data.map((value) => JSON.stringify(value)),
      fc.json(),
      fc.string(),
    ),
  })
  const structured = fc
    .record(
      {
        specversion: either('1.0'),
        id: either('1'),
        source: either('/'),
        type,
        subject: fc.jsonValue(),
        data,
        data_base64: fc.base64String(),
      },
      { requiredKeys: ['specversion', 'id', 'source', 'type'] },
    )
    .map((event) => ({ headers: { 'content-type': 'application/cloudevents+json' }, body: JSON.stringify(event) }))
  fc.assert(
    fc.property(fc.oneof(binary, structured), (message) => {
      try {
        expect(isObjectName(decodeRuns(decodeEvent(message), { keys: KEYS })[0].key.name)).toBe(true)
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal)
        expect(error.status).toBeOneOf([400, 415, 422])
      }
    }),
    { numRuns: 3000 },
  )
})

test('a reply with any other data is not taken for a result', () => {
  const headers = {
    'ce-specversion': '1.0',
    'ce-id': '1',
    'ce-source': '/',
    'ce-type': 'dev.ebbtide.result.v1',
    'content-type': 'application/json',
  }
  fc.assert(
    fc.property(
      fc.json(),
      (body) =>
        void expect(() => decodeResult({ status: 200, headers, body })).toThrow("the function's result is invalid"),
    ),
  )
})

test('watch events are the same however the bytes are cut', async () => {
  const sent = ['é', '🌊', 'a\nb'].map((name, index) => ({
    type: 'ADDED',
    metadata: { name, resourceVersion: `${index}` },
  }))
  const bytes = Buffer.from(
    sent.map(({ type, metadata }) => `${JSON.stringify({ type, object: { metadata } })}\n`).join(''),
  )
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(bytes.length)), async (cuts) => {
      const edges = [0, ...cuts.sort((a, b) => a - b)]
      const received = []
      await readEvents(
        edges.map((start, index) => bytes.subarray(start, edges[index + 1])),
        (event) => received.push(event),
      )
      expect(received).toEqual(sent)
    }),
  )
})

test('a merge patch turns one object into the other', () => {
  const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value)
  const merged = (target, patch) => {
    if (!isObject(patch)) return patch
    const result = isObject(target) ? { ...target } : {}
    for (const [name, value] of Object.entries(patch)) {
      if (value === null) delete result[name]
      else result[name] = merged(Object.hasOwn(result, name) ? result[name] : undefined, value)
    }
    return result
  }
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(
      fc.constantFrom('a', 'b', 'constructor'),
      fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.array(fc.nat(1)), tie('object')),
      { noNullPrototype: true },
    ),
  }))
  fc.assert(
    fc.property(object, object, (before, after) => {
      expect(jsonPatch.compare(merged(before, mergePatch(before, after) ?? {}), after)).toEqual([])
      expect(mergePatch(before, structuredClone(before))).toBeUndefined()
    }),
  )
})

test('collapsed reads cover every read that they replace', () => {
  const read = fc.record({
    kind: fc.constantFrom('A', 'B'),
    namespace: fc.option(fc.nat(300).map(String), { nil: undefined, freq: 500 }),
    name: fc.nat().map(String),
  })
  fc.assert(
    fc.property(fc.array(read, { maxLength: 900, size: 'max' }), (reads) => {
      const collapsed = collapseReads(reads)
      const covers = (wide, one) =>
        wide.kind === one.kind &&
        (wide.namespace ?? one.namespace) === one.namespace &&
        (wide.name ?? one.name) === one.name
      return collapsed.length <= 400 && reads.every((one) => collapsed.some((wide) => covers(wide, one)))
    }),
    { numRuns: 30 },
  )
})

test("a parent's mark, an address and a list of senders come back from their text", () => {
  fc.assert(
    fc.property(key, fc.uuid(), fc.nat(65535), ({ namespace, name }, uid, port) => {
      const parent = { uid, kind: 'a.io/v1/Thing', namespace, name }
      expect(parseParent(formatParent(parent))).toEqual(parent)
      expect([`:${port}`, `${namespace}:${port}`, `[::1]:${port}`].map((text) => bindAddress.parse(text))).toEqual(
        [undefined, namespace, '::1'].map((host) => ({ host, port })),
      )
      expect(senderList.parse(`f=${namespace}/a, ${namespace}/b`)).toEqual([
        { functionName: 'f', username: `system:serviceaccount:${namespace}:a` },
        { username: `system:serviceaccount:${namespace}:b` },
      ])
    }),
  )
  expect(['8080', ':65536', 'a:b', '::1:80'].map((text) => bindAddress.safeParse(text).success)).toEqual(
    Array(4).fill(false),
  )
})

test("a webhook's path gives back its secret and its age, and one that is cut short gives none", () => {
  fc.assert(
    fc.property(fc.webPath(), fc.nat(), (base, seconds) => {
      const secret = newPathSecret(seconds * 1000 + 999)
      expect(splitPath(`${base}/${secret}`)).toEqual({ base, secret, issuedAt: seconds * 1000 })
      expect(splitPath(`${base}/${secret.slice(0, -1)}`).secret).toBeUndefined()
    }),
  )
})

test('whatever traceparent comes in, a valid one goes on', () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.constant(`00-${'0'.repeat(32)}-${'1'.repeat(16)}-01`)), (incoming) => {
      const { traceparent, traceId } = continueTrace(incoming)
      expect(traceparent).toMatch(/^00-(?!0{32})[0-9a-f]{32}-[0-9a-f]{16}-00$/)
      expect(continueTrace(traceparent).traceId).toBe(traceId)
    }),
  )
})
