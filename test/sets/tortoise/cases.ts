import { readdirSync, readFileSync } from 'node:fs'
import { groupBy, Quantity } from 'ebbtide'
import { HorizontalPodAutoscaler, Pod } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { Tortoise } from '../../../functions/tortoise/api/tortoise.ts'
import { restartedAt } from './fixtures.ts'

const DIRECTORY = new URL('../../fixtures/cases/tortoise/', import.meta.url)
const CASES = readdirSync(DIRECTORY)
  .filter((file) => file.endsWith('.yaml'))
  .flatMap((file) => parse(readFileSync(new URL(file, DIRECTORY), 'utf8')))
const FINALIZER = 'tortoise.autoscaling.mercari.com/finalizer'

/** Quantities by value, no messages, and nothing that is null or empty. */
function comparable(value, field = '') {
  if (typeof value === 'string' && ['cpu', 'memory', 'quantity'].includes(field)) {
    return Quantity.parse(value)?.milliValue ?? value
  }
  if (typeof value !== 'object' || value === null) return value === '' || value === null ? undefined : value
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => comparable(item)) : undefined
  const fields = Object.entries(value)
    .map(([name, inner]) => [name, comparable(inner, name)])
    .filter(([name, inner]) => name !== 'message' && inner !== undefined)
  return fields.length > 0 ? Object.fromEntries(fields) : undefined
}

export function caseTests(sandbox, world) {
  const expectSame = (actual, expected) => expect(comparable(actual)).toEqual(comparable(expected))
  // No webhook of ours is called in that namespace.
  const withServerDefaults = async (kind, spec) =>
    spec && (await sandbox.kube.create(kind, { metadata: { namespace: 'kube-system', generateName: 'x-' }, spec })).spec

  test.each(CASES.filter((each) => each.function === 'reconcile'))('$name', async (example) => {
    const { given, now, expect: expected } = example
    // A Tortoise that has had a pass before has its finalizer.
    if (expected.writes === 0) given.tortoise.metadata.finalizers = [FINALIZER]
    const oven = await world.load(given)
    const config = JSON.parse(JSON.stringify(example.config).replaceAll('bakery', oven.namespace))
    const result = await oven.pass({ now, config })
    expect(result.error).toBeUndefined()
    const tortoise = await oven.get('tortoise')
    expect(tortoise.metadata.finalizers).toEqual([FINALIZER])
    if (expected.writes === 0) {
      expect([result.sent, await oven.events()]).toEqual([[], []])
      expect(result.requeueAfterMs).toBe(expected.requeueAfterSeconds * 1000)
      return
    }
    expect(result.requeueAfterMs).toBe(15_000)
    expectSame(tortoise.status, expected.tortoiseStatus)
    expectSame((await oven.get('hpa'))?.spec, await withServerDefaults(HorizontalPodAutoscaler, expected.hpaSpec))
    expectSame((await oven.get('vpa'))?.spec, expected.vpaSpec)
    expectSame(restartedAt(await oven.get('deployment')), expected.restartedAt)
  })

  const reviews = CASES.filter((each) => each.function !== 'reconcile')
  for (const examples of groupBy(reviews, ({ config, now }) => JSON.stringify([config, now])).values()) {
    describe('through the API server', () => {
      const [{ config, now }] = examples
      const kindOf = ({ request }) =>
        ({ Pod, Tortoise, HorizontalPodAutoscaler })[(request.object ?? request.oldObject).kind]
      const namespaces = new Map()
      const load = async (example) => {
        const { given, request } = example
        const { namespace } = await world.load(given)
        namespaces.set(example, namespace)
        const old = request.oldObject
        const isStored = old && (await sandbox.kube.get(kindOf(example), { namespace, name: old.metadata.name }))
        if (old && !isStored) await world.put(kindOf(example), namespace, old)
      }
      world.admitting(() => Promise.all(examples.map(load)), { config, clock: fixedClock(now) })

      test.each(examples)('$function: $name', async (example) => {
        const { request, expect: expected } = example
        const [kind, namespace] = [kindOf(example), namespaces.get(example)]
        const at = { namespace, name: (request.object ?? request.oldObject).metadata.name }
        const answer = {
          CREATE: () => world.put(kind, namespace, request.object),
          UPDATE: () => sandbox.kube.patch(kind, at, { spec: request.object.spec }),
          DELETE: () => sandbox.kube.delete(kind, at),
        }[request.operation]()
        if (!expected.allowed) {
          await expect(answer).rejects.toThrow(
            `${example.function}.tortoise.ebbtide.dev" denied the request: ${expected.field ?? ''}`,
          )
          return
        }
        const stored = await answer
        if (request.operation === 'DELETE') expect(stored).toBe('removed')
        else if (kind === Pod) {
          // The API server turns a limit without a request into a request, before it calls any webhook.
          expectSame(
            stored.spec.containers,
            (await withServerDefaults(Pod, { containers: expected.containers })).containers,
          )
          const annotations = stored.metadata.annotations ?? {}
          expect('tortoise.autoscaling.mercari.com/pod-mutation' in annotations).toBe(expected.hasMutationAnnotation)
        } else expectSame(stored.spec, expected.spec ?? request.object.spec)
      })
    })
  }
}
