import { functionSet } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { SECTIONS } from '../../functions/autoscaler/cycle/learning.ts'
import { Decisions, openDocumentStore } from '../../functions/autoscaler/store/in-document.ts'
import { Learned, loadLearned } from '../../functions/autoscaler/store/learned.ts'
import { apiRollout } from '../../functions/cozystack/api-rollout.ts'
import { STATE_MAP } from '../../functions/cozystack/gpu/names.ts'
import { SharedRecord } from '../../functions/cozystack/gpu/write/record.ts'
import { digestOf, planOn } from '../../functions/cozystack/quota/plan/annotation.ts'
import { loadConfig } from '../../functions/modelmesh/config/read.ts'
import { changesDemand, DEMAND_RECORD } from '../../functions/modelmesh/predictor/plan/demand.ts'
import { IDLE_MARK, revised } from '../../functions/modelmesh/runtimes/plan/deployment.ts'
import { decideScale } from '../../functions/modelmesh/runtimes/plan/scale.ts'
import { meshSettings } from '../../functions/modelmesh/settings.ts'
import { hasMarker, operationOf, recordOf } from '../../functions/nutanix/machine/plan/record.ts'
import { entriesIn, inRunOver, runOver, sample } from './samples.ts'

/** When the samples were written. */
const THEN = Date.parse('2030-01-01T00:00:00Z')

describe('the autoscaler reads what 0.1.0 stored:', () => {
  test('what it learned', async () => {
    const stored = sample('0.1.0/autoscaler-learned')
    const { value } = await inRunOver(stored, 'autoscaler', { state: [Learned] }, (c) =>
      loadLearned(c, SECTIONS, { interval: 30_000, timeZone: 'UTC' }),
    )
    const recalled = Object.entries(value.memory).flatMap(([section, entries]) =>
      [...entries].map(([id, entry]) => [`${section} ${id}`, entry]),
    )
    expect(value).toMatchObject({ damage: undefined, isNew: false })
    expect({ ...Object.fromEntries(recalled), started: true }).toEqual(entriesIn(stored))
  })

  test('its decisions', async () => {
    const stored = sample('0.1.0/autoscaler-decisions')
    const { value } = await inRunOver(stored, 'autoscaler', { state: [Decisions] }, (c) => c.state(Decisions))
    expect(Object.fromEntries(value)).toEqual(entriesIn(stored))
    const { value: store } = await inRunOver(stored, 'autoscaler', { state: [Decisions] }, openDocumentStore)
    // A shortage is not read back from the words of a reason. The next cycle works it out again.
    expect(store.lastOf({ id: 'llm/cheap', object: { metadata: { uid: 'uid-cheap' } } })).toEqual({
      decided: 3,
      isMeasured: true,
      isShortOfGpus: false,
    })
  })
})

describe('modelmesh reads what 0.1.0 stored:', () => {
  test('the last valid config', async () => {
    const invalid = { kind: 'ConfigMap', metadata: { namespace: 'system', name: 'model-serving-config' }, data: {} }
    const objects = [invalid, ...sample('0.1.0/modelmesh-last-valid')]
    const { value } = await inRunOver(objects, 'modelmesh', { reads: [ConfigMap], settings: meshSettings }, loadConfig)
    expect(value).toMatchObject({ podsPerRuntime: 7, inferenceServiceName: 'models' })
  })

  test('the idle mark', () => {
    const [{ metadata }] = sample('0.1.0/modelmesh-idle')
    const facts = { wanted: 2, isInUse: false, liveReplicas: 2, now: new Date(THEN + 45_000) }
    const idleSince = metadata.annotations[IDLE_MARK]
    expect(decideScale({ ...facts, idleSince }, { enabled: true, gracePeriodSeconds: 60 }).againMs).toBe(15_000)
  })

  test('what it last applied, so that it removes only its own', () => {
    const [live] = sample('0.1.0/modelmesh-idle')
    const theirs = { name: 'THEIRS', value: '1' }
    live.spec.template.spec.containers[0].env.push(theirs)
    const wanted = { metadata: live.metadata, spec: { template: { spec: { containers: [{ name: 'mm' }] } } } }
    expect(revised(live, wanted, { replicas: 2 }).spec.template.spec.containers).toEqual([
      { name: 'mm', env: [theirs] },
    ])
  })

  test('the demand record', () => {
    const record = sample('0.1.0/modelmesh-demand')[0].metadata.annotations[DEMAND_RECORD]
    const spec = { modelType: { name: 'onnx', version: '1' }, storage: { parameters: { type: 'pvc', name: 'models' } } }
    const changes = (name, spec) => changesDemand(record, { source: 'ksp', name, spec })
    // Only the going of the demand's witness is changes.
    expect([changes('other', spec), changes('other', undefined), changes('mnist', undefined)]).toEqual([
      false,
      false,
      true,
    ])
  })
})

describe('nutanix reads what 0.1.0 stored:', () => {
  const [first, second, vm] = sample('0.1.0/nutanix-machine')

  test.each([first, second])('the records of $metadata.name', ({ metadata }) => {
    expect(recordOf(metadata)).toEqual(JSON.parse(metadata.annotations['ebbtide.dev/vm-create']))
    expect(operationOf(metadata)).toEqual(JSON.parse(metadata.annotations['ebbtide.dev/vm-op']))
  })

  test("a VM's description", () => {
    expect([first, second].map(({ metadata }) => hasMarker(vm, recordOf(metadata)))).toEqual([true, false])
  })
})

describe('cozystack reads what 0.1.0 stored:', () => {
  test('the GPU state', async () => {
    const read = async (c) => new SharedRecord(await c.get(ConfigMap, STATE_MAP))
    const { value } = await inRunOver(sample('0.1.0/cozystack-gpu-state'), 'cozystack', { reads: [ConfigMap] }, read)
    expect(value.loaded).toEqual({
      degradedSince: new Map([['nvidia.com/GH100@node-1', THEN]]),
      attachedSince: new Map([['tenant-a/gpu/vm', THEN + 1500]]),
      bookings: new Map([['uid-gpu', '4711']]),
    })
  })

  test('a quota plan', () => {
    expect(planOn(sample('0.1.0/cozystack-quota-plan')[0].metadata)).toEqual({
      version: 1,
      budget: digestOf({ cpu: '8', memory: '16Gi' }),
      pool: 'tenant-a',
      shares: { members: ['tenant-a', 'tenant-a-b'], available: { cpu: '6', memory: '12Gi' } },
    })
  })

  const rollOut = (objects) =>
    runOver(objects, functionSet('cozystack', { rollout: apiRollout }), 'rollout', { now: THEN + 2000 })

  test('a pending rollout, whose wait goes on', async () => {
    expect(await rollOut(sample('0.1.0/cozystack-pending-rollout'))).toMatchObject({
      result: { requeueAfterMs: 3000 },
      writes: [],
    })
  })

  test("and starts the wait again for a later release's", async () => {
    const objects = sample('0.1.0/cozystack-pending-rollout')
    objects[0].metadata.annotations['cozystack.io/pending-config-version'] = '2'
    expect((await rollOut(objects)).result.requeueAfterMs).toBe(5000)
  })
})
