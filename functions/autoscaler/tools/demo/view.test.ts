import { expect, test } from 'vitest'
import { viewFor } from './view.ts'

const row = { variant: 'v', cost: 1, usage: 0.5, queue: 0, ready: 1, replicas: 1, desired: 1, reason: 'Steady' }

test('the table has a line for each new count, and one for a hold that is part of the story', () => {
  const written = []
  const output = { write: (text) => written.push(text.replace(/ +/g, ' ').trim()) }
  const view = viewFor(output, output, { json: false, usage: 'kv' })
  view.heading('The load rises')
  const changes = [{}, { ready: 0 }, { desired: 2 }, { desired: 2, hold: 'IncompleteMetrics' }]
  const stuck = { desired: 2, hold: 'Unschedulable', reason: 'No node' }
  for (const [seconds, change] of [...changes, stuck, stuck].entries())
    view.frame({ seconds, load: 7, rows: [{ ...row, ...change }] })
  expect(written).toEqual([
    'TIME LOAD VARIANT REPLICAS REASON',
    '-- The load rises',
    '2s 7 v 1 → 2 Steady',
    '4s 7 v 2 No node',
  ])
})

test.each(['kv', 'slots'])('a line of JSON has the fields of the table, with the usage as %s', (usage) => {
  const written = []
  const output = { write: (text) => written.push(text) }
  viewFor(output, output, { json: true, usage }).frame({ seconds: 1, load: 7, rows: [row], cycles: 1 })
  const fields = `"variant":"v","cost":1,"${usage}":0.5,"queue":0,"ready":1,"replicas":1,"desired":1,"reason":"Steady"`
  expect(written).toEqual([`{"type":"frame","seconds":1,"load":7,"rows":[{${fields}}]}\n`])
})
