import { expect, test } from 'vitest'
import { strayKeys } from './stray-keys.ts'
import { parseYaml } from './yaml.ts'

test('a scalar keeps its spelling where a number or a boolean would lose it', () => {
  const text = '[1.10, 0123456, 1e3, 0x1f, 12345678901234567890, True, .inf, 1.5, 7, true, null, ~, &a 2.0, *a]'
  expect(parseYaml(text, { keepSpelling: true })).toEqual([
    ...['1.10', '0123456', '1e3', '0x1f', '12345678901234567890', 'True', '.inf'],
    ...[1.5, 7, true, null, null, '2.0', '2.0'],
  ])
})

const KNOWN = { replicas: 1, tls: { secretName: '' }, metrics: { port: 1 }, labels: {}, env: [{ name: '' }] }

test.each([
  ['tls:\nsecretName: a', true, 'secretName is no setting here: check its indent, if you meant tls.secretName'],
  ['metrics: {port: 1}\nsecretname: a', true, 'tls.secretName'],
  ['metrics:\n  tls: {secretName: a}', true, 'metrics.tls is no setting here: check its indent, if you meant tls'],
  ['labels:\nteam: a', true, 'labels.team'],
  ['labels:\nreplica: 1', false, 'did you mean replicas?'],
  ['Replicas: 1', false, 'did you mean replicas?'],
  ['env: [{name: a}, {nam: b}]', false, 'env.1.nam is no setting'],
  ['labels: {any: key}\ntls: {SECRETNAME: a}\nconstructor: 1', false, 'constructor is no setting'],
])('the stray key of %j is misplaced: %s', (text, isMisplaced, message) => {
  expect(strayKeys(parseYaml(text), KNOWN, 1)).toMatchObject([
    { isMisplaced, message: expect.stringContaining(message) },
  ])
})
