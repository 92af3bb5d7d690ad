import { expect, test } from 'vitest'
import { counter, gauge } from '../../api/metrics.ts'
import { bridgeMetrics, gaugeRegistry } from './registry.ts'
import { SeriesStore } from './series.ts'

async function exported(type, ...reports) {
  const series = new SeriesStore()
  for (const [index, [labels, value]] of reports.entries()) {
    const samples = [{ name: 'm', labels, value }]
    series.record('f', `/${index}`, type === 'gauge' ? samples : [], type === 'counter' ? samples : [])
  }
  const declared = [{ type, name: 'm', help: 'h', labels: ['a', 'b'] }]
  const registry =
    type === 'gauge' ? gaugeRegistry(declared, series) : bridgeMetrics(declared, () => ({ series })).registry
  return (await registry.getSingleMetricAsString('m')).split('\n').slice(1)
}

test.each(['gauge', 'counter'])('series of a %s stay apart whatever their labels hold', async (type) => {
  expect(await exported(type, [{ a: '1,b:2' }, 1], [{ a: '1', b: '2' }, 2], [{ a: '"\\\n' }, 3])).toEqual([
    `# TYPE m ${type}`,
    'm{a="1,b:2"} 1',
    'm{a="1",b="2"} 2',
    String.raw`m{a="\"\\\n"} 3`,
  ])
})

test("a counter's series goes with the last series of its gauge, and outlasts a change of that one's other labels", () => {
  const series = new SeriesStore([counter('c', 'h', ['of', 'why'], { goesWith: gauge('g', 'h', ['of', 'type']) })])
  const report = (key, ...all) =>
    series.record(
      'f',
      key,
      all.map((labels) => ({ name: 'g', labels, value: 1 })),
      [],
    )
  const counted = () => [...series.counters()].map(({ labels }) => labels.of)
  series.record(
    'job',
    '/',
    [],
    ['a', 'b'].map((of) => ({ name: 'c', labels: { of, why: 'x' }, value: 1 })),
  )
  report('/1', { of: 'a', type: 'old' }, { of: 'b' })
  report('/2', { of: 'b' })
  report('/1', { of: 'a', type: 'new' })
  expect(counted()).toEqual(['a', 'b'])
  series.drop('f', '/2')
  expect(counted()).toEqual(['a'])
  report('/1')
  expect(counted()).toEqual([])
})

test.each([
  ['gauge', 2],
  ['counter', 3],
])('a series of a %s that two keys report is exported once', async (type, value) => {
  const [, ...lines] = await exported(type, [{ b: 'y', a: 'x' }, 1], [{ a: 'x', b: 'y' }, 2])
  expect(lines).toEqual([expect.stringMatching(`} ${value}$`)])
})
