import { functionSet, singleton } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { gate } from '../../support/sandbox.ts'
import { operate, sandbox } from './sandbox.ts'

describe("a list with triggers: 'kept'", () => {
  const isWanted = ({ data }) => data.wanted === 'yes'

  async function start({ isRelevant = isWanted, listsAgain = false, afterList = () => {} } = {}) {
    const namespace = await sandbox.namespace()
    const at = (name) => ({ namespace, name })
    const add = (name, wanted, labels = { listed: 'yes' }) =>
      sandbox.kube.create(ConfigMap, { metadata: { ...at(name), labels }, data: { wanted } })
    await add('old-kept', 'yes')
    await add('old-other', 'no')
    const runs = []
    const census = singleton({
      reads: [ConfigMap],
      isRelevant: isRelevant || undefined,
      async run(c) {
        const options = { namespace, labels: { listed: 'yes' } }
        if (listsAgain) await c.list(ConfigMap, options)
        const nameOf = (each) => (isWanted(each) ? each.metadata.name : undefined)
        runs.push(await c.collect(ConfigMap, { ...options, triggers: 'kept' }, nameOf))
        await afterList()
      },
    })
    const operator = await operate(functionSet('kept', { census }), { settings: { WATCH_NAMESPACE: namespace } })
    return {
      ...operator,
      add,
      runs,
      touch: (name, labels = { touched: 'yes' }) => sandbox.kube.patch(ConfigMap, at(name), { metadata: { labels } }),
      remove: (name) => sandbox.kube.delete(ConfigMap, at(name)),
    }
  }

  test('costs one read for a new object, nothing for one that was left out, and a run for one that matters', async () => {
    const { during, add, touch, remove, runs } = await start()
    expect(await during(() => add('new-other', 'no'))).toEqual(['GET configmaps/new-other'])
    for (const name of ['old-other', 'new-other']) {
      expect(await during(() => touch(name))).toEqual([])
      expect(await during(() => remove(name))).toEqual([])
    }
    expect(await during(() => add('unlisted', 'yes', {}))).toEqual([])
    runs.length = 0
    await during(() => add('new-kept', 'yes'))
    await during(() => touch('unlisted', { listed: 'yes' }))
    await during(() => touch('new-kept', { listed: null }))
    await during(() => remove('old-kept'))
    expect(runs).toEqual([
      ['new-kept', 'old-kept'],
      ['new-kept', 'old-kept', 'unlisted'],
      ['old-kept', 'unlisted'],
      ['unlisted'],
    ])
  })

  test('does not miss an object that comes while the key runs', async () => {
    let held: Promise<unknown> | undefined
    const { add, runs, trigger, settled } = await start({ afterList: () => held })
    const { open, opened } = gate()
    held = opened
    runs.length = 0
    trigger('census')
    await expect.poll(() => runs.length).toBe(1)
    await add('late', 'yes')
    open()
    await settled()
    expect(runs).toEqual([['old-kept'], ['late', 'old-kept']])
  })

  test.each([
    ['is absent', false],
    ['fails', () => Promise.reject(new Error('no answer'))],
  ])('runs the key for a new object if isRelevant %s', async (_, isRelevant) => {
    const { during, add } = await start({ isRelevant })
    expect(await during(() => add('new-other', 'no'))).toContain('GET configmaps')
  })

  test('hides nothing from a run that also read the whole list', async () => {
    const { during, touch } = await start({ listsAgain: true })
    expect(await during(() => touch('old-other'))).toEqual(['GET configmaps', 'GET configmaps'])
  })
})
