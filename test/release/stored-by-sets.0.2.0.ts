import { functionSet } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { ModelAutoscaler } from '../../functions/autoscaler/api/model-autoscaler.ts'
import { pausesOn } from '../../functions/autoscaler/cluster/pauses.ts'
import { SECTIONS } from '../../functions/autoscaler/cycle/learning.ts'
import { monitor } from '../../functions/autoscaler/handlers/monitor.ts'
import { shieldedIn } from '../../functions/autoscaler/scale-from-zero/keda.ts'
import { History, readHistory } from '../../functions/autoscaler/store/history.ts'
import { Learned, loadLearned } from '../../functions/autoscaler/store/learned.ts'
import { Reservations } from '../../functions/cozystack/quota/plan/reservations.ts'
import { isCopy } from '../../functions/modelmesh/etcd-secret/plan.ts'
import { recheckDelayMs } from '../../functions/modelmesh/readiness/plan.ts'
import { EXTERNAL_MARK } from '../../functions/modelmesh/runtimes/plan/deployment.ts'
import { externalScale } from '../../functions/modelmesh/runtimes/plan/scale.ts'
import { NutanixCluster } from '../../functions/nutanix/api/index.ts'
import { release } from '../../functions/nutanix/cluster/write/claims.ts'
import { TARGET_LABEL, targetLabelOf } from '../../functions/tortoise/api/target-label.ts'
import { noteEdits } from '../../functions/tortoise/tortoise/plan/edits.ts'
import { usersSpec } from '../../functions/tortoise/tortoise/plan/user-hpa.ts'
import { entriesIn, inRunOver, runOver, sample } from './samples.ts'

/** When the samples were written, but for those from the demo. */
const THEN = Date.parse('2030-01-01T00:00:00Z')

describe('the autoscaler reads what 0.2.0 stored:', () => {
  test('what it learned under an objective', async () => {
    const stored = sample('0.2.0/autoscaler-learned')
    const { value } = await inRunOver(stored, 'autoscaler', { state: [Learned] }, (c) =>
      loadLearned({ ...c, now: () => new Date(THEN) }, SECTIONS, { interval: 30_000, timeZone: 'UTC' }),
    )
    const recalled = Object.entries(value.memory).flatMap(([section, entries]) =>
      [...entries].map(([id, entry]) => [`${section} ${id}`, entry]),
    )
    const { started: _started, clock: _clock, ...learned } = entriesIn(stored)
    expect(value).toMatchObject({ damage: undefined, isNew: false })
    expect(Object.fromEntries(recalled)).toEqual(learned)
  })

  test("a ModelAutoscaler's status and history", async () => {
    const [model, history] = sample('0.2.0/autoscaler-model-and-history')
    const uses = { reads: [ModelAutoscaler], state: [History] }
    const { value } = await inRunOver([model, history], 'autoscaler', uses, (c) =>
      Promise.all([c.get(ModelAutoscaler, model.metadata), readHistory(c, model.metadata)]),
    )
    expect(value[0].status).toEqual(model.status)
    expect(new Set(value[1])).toEqual(new Set(Object.values(entriesIn([history]))))
  })

  test('a ServiceMonitor that it had seen, and which has gone', async () => {
    const set = functionSet('autoscaler', { monitor })
    const { writes } = await runOver(sample('0.2.0/autoscaler-monitors'), set, 'monitor')
    expect(writes[0].body).toMatchObject({ reason: 'ServiceMonitorDeleted', involvedObject: { uid: 'uid-monitor' } })
  })

  test('its own pause of a ScaledObject', () => {
    const scalers = sample('0.2.0/autoscaler-woken')
    expect([shieldedIn({ scalers }), pausesOn(scalers[0])]).toEqual([scalers, []])
  })
})

describe('modelmesh reads what 0.2.0 stored:', () => {
  test('the ready addresses, and since when', () => {
    const [{ metadata }] = sample('0.2.0/modelmesh-readiness')
    expect(recheckDelayMs('placement', metadata, ['10.0.0.2:8033', '10.0.0.1:8033'], new Date(THEN + 4000))).toBe(6000)
  })

  test("an outside autoscaler's zero", () => {
    const [{ metadata, spec }] = sample('0.2.0/modelmesh-scaled-externally')
    const isHandedOver = EXTERNAL_MARK in metadata.annotations
    expect(externalScale({ wanted: 2, liveReplicas: spec.replicas }, isHandedOver).replicas).toBe(0)
  })

  test('which etcd user it wrote', () => {
    const [copy] = sample('0.2.0/modelmesh-etcd-copy')
    const takenOver = { ...copy, data: { etcd_connection: btoa('{"userid":"their-own"}') } }
    expect([copy, takenOver].map(isCopy)).toEqual([true, false])
  })
})

describe('tortoise reads what 0.2.0 stored:', () => {
  test("a user's HPA as it was", () => {
    const [{ metadata, spec }] = sample('0.2.0/tortoise-hpa')
    expect(usersSpec(metadata, spec)).toMatchObject({
      minReplicas: 2,
      maxReplicas: 50,
      metrics: [{ resource: { target: { averageUtilization: 60 } } }],
    })
  })

  test('a request that was raised, and the label of its target', () => {
    const [{ metadata }] = sample('0.2.0/tortoise-declared')
    const declared = [{ containerName: 'web', resource: { cpu: '1', memory: '2Gi' } }]
    const raised = noteEdits(metadata, declared, THEN + 1000).filter(({ isRaised }) => isRaised)
    expect(raised).toMatchObject([{ resource: 'memory', request: '2Gi' }])
    expect(metadata.labels[TARGET_LABEL]).toBe(targetLabelOf('oven'))
  })
})

test('nutanix reads which clusters 0.2.0 held a Secret for', async () => {
  const [secret] = sample('0.2.0/nutanix-claim')
  const c = {
    get: async () => secret,
    listMetadata: async (kind) => (kind === NutanixCluster ? [{ name: 'green' }] : [secret.metadata]),
    patch: async (object, change) => change(object),
  }
  await release(c, { metadata: { name: 'blue' } }, Secret)
  expect(Object.values(secret.metadata.annotations)).toEqual(['green'])
  expect(secret.metadata.finalizers).toHaveLength(1)
})

test('cozystack reads the reservations that 0.2.0 stored', async () => {
  const stored = sample('0.2.0/cozystack-reservations')
  const { value } = await inRunOver(stored, 'cozystack', { state: [Reservations] }, (c) => c.state(Reservations))
  expect(Object.fromEntries(value)).toEqual(entriesIn(stored))
})
