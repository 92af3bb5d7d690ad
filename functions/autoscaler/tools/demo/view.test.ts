import { expect, test } from 'vitest'
import { viewFor } from './view.ts'

const row = { variant: 'v', cost: 1, usage: 0.5, queue: 0, ready: 1, replicas: 1, desired: 1, reason: 'Steady' }

test('a terminal gets a table that is redrawn; anything else gets plain lines for what changed', () => {
  const show = (isTTY) => {
    const written = []
    const output = { isTTY, columns: 100, write: (text) => written.push(text) }
    const view = viewFor(output, output, { json: false, usage: 'kv' })
    for (const [seconds, desired] of [1, 1, 2].entries()) view.frame({ seconds, load: 7, rows: [{ ...row, desired }] })
    return written.join('')
  }
  expect(show(true).split('\u001B[3F\u001B[J')).toHaveLength(3)
  expect(
    show(false)
      .split('\n')
      .map((line) => line.replace(/ +/g, ' ')),
  ).toEqual([
    'TIME LOAD VARIANT COST KV QUEUE READY WANTED REASON',
    '0s 7 v 1 50% 0 1/1 1 Steady',
    '2s 7 v 1 50% 0 1/1 2 Steady',
    '',
  ])
})

test.each(['kv', 'slots'])('a line of JSON has the fields of the table, with the usage as %s', (usage) => {
  const written = []
  const output = { write: (text) => written.push(text) }
  viewFor(output, output, { json: true, usage }).frame({ seconds: 1, load: 7, rows: [row], sampledPods: 1, cycles: 1 })
  const fields = `"variant":"v","cost":1,"${usage}":0.5,"queue":0,"ready":1,"replicas":1,"desired":1,"reason":"Steady"`
  expect(written).toEqual([`{"type":"frame","seconds":1,"load":7,"rows":[{${fields}}]}\n`])
})
