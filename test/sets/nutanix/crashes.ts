import { mapConcurrently } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { NutanixCluster, NutanixMachine } from '../../../functions/nutanix/api/index.ts'
import { MARKER_PREFIX } from '../../../functions/nutanix/machine/plan/record.ts'
import { gate } from '../../support/sandbox.ts'
import { isAtRest } from './world.ts'

const SITES = 2
const STEP_MS = 16_000

/** Calls `at` before and after every write to Kubernetes and every call to Prism. If it returns true, that is lost. */
function watchSteps(site, at) {
  site.aroundWrite = async ({ method, path }, send) => {
    const step = `${method} ${/\/(status|events|secrets)/.exec(path)?.[1] ?? 'object'}`
    if (await at({ moment: 'before', step, isWrite: true })) throw new Error('crashed')
    const answer = await send()
    if (await at({ moment: 'after', step, isWrite: true })) throw new Error('crashed')
    return answer
  }
  for (const moment of ['before', 'after']) {
    site.prism[moment] = async ({ operation, method }) =>
      (await at({ moment, step: operation, isWrite: method !== 'GET' })) ? 'drop' : undefined
  }
  return () => {
    site.aroundWrite = site.prism.before = site.prism.after = undefined
  }
}

/** Runs a key until it reaches the point with this number, and kills the run there. Returns the points that it passed. */
export async function crashAt(site, key, index = Infinity) {
  const life = new AbortController()
  const passed = []
  site.restart()
  const stop = watchSteps(site, (point) => {
    if (passed.push(point) > index) life.abort(new Error('crashed'))
    return life.signal.aborted
  })
  for (;;) {
    const result = await site.run(key, life)
    if (life.signal.aborted || isAtRest(result)) break
    const { requeueAfterMs, error } = result
    expect(error).toBeUndefined()
    site.clock.advance(Math.max(STEP_MS, requeueAfterMs))
  }
  stop()
  site.restart()
  expect(life.signal.aborted).toBe(index < Infinity)
  return passed
}

/**
 * Finds the points of an undisturbed `prepare`d machine, then tries `scenario` at each that `keep` takes. Prism forgets
 * request ids, and must never see one again that it acted on: each history is then also that of a Prism which does not.
 */
export async function atEachPoint(world, { newSite = () => world.site(), prepare, keep = () => true, scenario }) {
  const idle = await Promise.all(Array.from({ length: SITES }, newSite))
  for (const site of idle) site.prism.recognisesRequestIds = false
  await Promise.all(idle.map((site) => site.settle('infra')))
  for (const site of idle) site.keepSurroundings()
  await prepare(idle[0], 'probe')
  const points = (await crashAt(idle[0], 'probe')).map((point, index) => ({ ...point, index })).filter(keep)
  await mapConcurrently(points, SITES, async (point) => {
    const site = idle.pop()
    const name = `m${point.index}`
    try {
      await prepare(site, name)
      await scenario(site, name, point)
      expect(site.prism.repeats).toEqual([])
    } catch (error) {
      error.message = `${point.moment} ${point.step} (point ${point.index}): ${error.message}`
      throw error
    }
    idle.push(site)
  })
  return [...new Set(points.map(({ step }) => step))]
}

const timesMade = ({ prism }, name) => prism.made.filter((made) => made === `${name}-vm`).length

/** Lets every task that is still under way end. */
function vmsInTheEnd({ prism, clock }, name) {
  clock.advance('10m')
  return prism.named(`${name}-vm`)
}

export async function expectOneVm(site, name) {
  const { spec, status } = await site.settle(name, { stepMs: STEP_MS })
  expect(status).toMatchObject({ ready: true })
  expect(vmsInTheEnd(site, name)).toMatchObject([{ extId: status.vmUUID, powerState: 'ON' }])
  expect(spec.providerID).toBe(`nutanix://${status.vmUUID}`)
  expect(timesMade(site, name)).toBe(1)
}

export async function expectNoVm(site, name) {
  expect(await site.settle(name, { stepMs: STEP_MS })).toBeUndefined()
  expect(vmsInTheEnd(site, name)).toEqual([])
  expect(timesMade(site, name)).toBeLessThan(2)
}

const fresh = (site, name) => site.add(name)
const writes = ({ isWrite }) => isWrite

/** A ready machine with a volume group, being deleted. Only a site's first is made the long way; the rest copy it. */
export async function doomed(site, name) {
  site.original ??= { vm: structuredClone(await site.running('original')), machine: await site.machine('original') }
  const { vm, machine } = site.original
  const [extId, requestId] = [crypto.randomUUID(), crypto.randomUUID()]
  const copy = (value) =>
    JSON.parse(
      JSON.stringify(value)
        .replaceAll('original', name)
        .replaceAll(vm.extId, extId)
        .replaceAll(vm.description.slice(MARKER_PREFIX.length), requestId),
    )
  const { metadata, spec, status } = copy(machine)
  site.prism.attach(site.prism.addVm(copy(vm)))
  await site.add(name, { metadata: { annotations: metadata.annotations, finalizers: metadata.finalizers }, spec })
  await site.patch(NutanixMachine, name, { status }, 'status')
  await site.delete(NutanixMachine, name)
}

/** Holds one run at a point while a second, in another process, runs from start to end. */
export async function overlapAt(site, name, index, meanwhile = () => {}) {
  const [reached, resumed] = [gate(), gate()]
  let passed = 0
  site.restart()
  const stop = watchSteps(site, async () => {
    if (passed++ !== index) return
    reached.open()
    await resumed.opened
  })
  for (;;) {
    const first = site.run(name)
    const result = await Promise.race([first, reached.opened])
    if (result) {
      expect(result.requeueAfterMs).toBeDefined()
      site.clock.advance(Math.max(STEP_MS, result.requeueAfterMs))
      continue
    }
    site.restart()
    await meanwhile()
    await site.run(name)
    resumed.open()
    await first
    return stop()
  }
}

export function crashTests(world) {
  test('a crash before or after any write or call of a create ends in exactly one VM', async () => {
    const scenario = async (site, name, { index }) => {
      await crashAt(site, name, index)
      site.prism.listLagMs = 25_000
      await expectOneVm(site, name)
      site.prism.listLagMs = 0
    }
    const steps = await atEachPoint(world, { prepare: fresh, scenario })
    expect(steps).toEqual(expect.arrayContaining(['PATCH object', 'PATCH status', 'create VM', 'get task', 'power on']))
  })

  test('a crash before or after any write or call of a delete ends in no VM', async () => {
    const scenario = (site, name, { index }) => crashAt(site, name, index).then(() => expectNoVm(site, name))
    const steps = await atEachPoint(world, { prepare: doomed, scenario })
    expect(steps).toEqual(expect.arrayContaining(['PATCH object', 'PATCH status', 'get VM', 'detach', 'delete VM']))
  })

  // A crash at a read leaves what a crash before the next write leaves, so the tests below stop only at writes.
  test.each([
    ['at once', 0],
    ['while tasks stay queued for longer than the settling time', 100_000],
  ])('a machine that is deleted after any crash of its create leaves no VM: %s', async (_, holdMs) => {
    const scenario = async (site, name, { index }) => {
      await crashAt(site, name, index)
      Object.assign(site.prism, { heldUntil: site.clock.now() + holdMs, listLagMs: 25_000 })
      await site.delete(NutanixMachine, name)
      await expectNoVm(site, name)
      site.prism.listLagMs = 0
    }
    expect(await atEachPoint(world, { prepare: fresh, keep: writes, scenario })).toContain('create VM')
  })

  test('a machine that is moved after any crash of its create keeps its one VM', async () => {
    const scenario = async (site, name, { index }) => {
      await crashAt(site, name, index)
      await site.move(name)
      await expectOneVm(site, name)
    }
    expect(await atEachPoint(world, { prepare: fresh, keep: writes, scenario })).toContain('create VM')
  })

  test('two runs that overlap at any write of a create send one create', async () => {
    const scenario = async (site, name, { index }) => {
      const earlier = site.prism.count('create VM')
      await overlapAt(site, name, index)
      await expectOneVm(site, name)
      expect(site.prism.count('create VM') - earlier).toBe(1)
    }
    expect(await atEachPoint(world, { prepare: fresh, keep: writes, scenario })).toContain('create VM')
  })

  test('a deletion that overtakes a create at any write leaves no VM', async () => {
    const scenario = async (site, name, { index }) => {
      await overlapAt(site, name, index, () => site.delete(NutanixMachine, name))
      await expectNoVm(site, name)
    }
    expect(await atEachPoint(world, { prepare: fresh, keep: writes, scenario })).toContain('create VM')
  })

  test('two runs that overlap at any write of a delete leave no VM', async () => {
    const scenario = (site, name, { index }) => overlapAt(site, name, index).then(() => expectNoVm(site, name))
    expect(await atEachPoint(world, { prepare: doomed, keep: writes, scenario })).toContain('delete VM')
  })

  test('a cluster goes after a crash at any point of its deletion, and needs no Prism once that is recorded', async () => {
    const doomedCluster = async () => {
      const site = await world.site()
      await site.settle('infra')
      await site.delete(NutanixCluster, 'infra')
      return site
    }
    const points = await crashAt(await doomedCluster(), 'infra')
    const recorded = points.findIndex(({ moment, step }) => moment === 'after' && step === 'PATCH status')
    expect(recorded).toBeGreaterThan(0)
    await mapConcurrently([...points.keys()], SITES, async (index) => {
      const site = await doomedCluster()
      await crashAt(site, 'infra', index)
      const calls = site.prism.calls.length
      expect(await site.settle('infra')).toBeUndefined()
      // It is the user's, so it is let go and not deleted.
      expect((await site.get(Secret, 'login')).metadata.finalizers).toBeUndefined()
      expect(site.prism.categories).toEqual([])
      if (index >= recorded) expect(site.prism.calls).toHaveLength(calls)
    })
  })
}
