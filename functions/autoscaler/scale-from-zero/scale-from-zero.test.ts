import { expect, test } from 'vitest'
import { gpus, variantFrom } from '../../../test/sets/autoscaler/snapshots.ts'
import { GpuBudget } from '../allocate/gpu-budget.ts'
import { urlsOf } from '../cluster/endpoints.ts'
import { chooseToStart, groupsToWatch } from './choose.ts'
import { isTrusted, queuedIn } from './poll.ts'

const names = (given, policy = 'cheapest') =>
  groupsToWatch(given.map(variantFrom), policy).map((group) => group.map(({ name }) => name))

test('variants at zero compete within their role, unless all are to be started', () => {
  const given = [
    { name: 'expensive', role: 'decode', cost: 9 },
    { name: 'cheap', role: 'decode', cost: 1 },
    { name: 'prefill', role: 'prefill', cost: 5 },
  ]
  expect(names(given)).toEqual([['cheap', 'expensive'], ['prefill']])
  expect(names(given, 'all')).toEqual([['cheap'], ['prefill'], ['expensive']])
})

test.each([
  ['can grow', { current: 1, decided: 1, max: 2 }, []],
  ['is loading', { current: 2, pending: 1, decided: 2, max: 2 }, []],
  ['was just scaled from zero', { current: 1, decided: 1, max: 1, isMeasured: false }, []],
  ['is short of GPUs', { current: 2, decided: 2, max: 9, isShortOfGpus: true }, [['zeroed']]],
  ['is short of GPUs but still loading', { current: 2, pending: 1, decided: 2, max: 9, isShortOfGpus: true }, []],
  ['is full', { current: 2, decided: 2, max: 2 }, [['zeroed']]],
])('beside an active variant that %s, the groups to watch are right', (_state, active, groups) => {
  expect(names([{ name: 'active', ...active }, { name: 'zeroed' }])).toEqual(groups)
})

test('the cheapest variant with free GPUs is chosen, then one that no node has, and never one whose pool is full', () => {
  const group = ['L4', 'H100'].map((accelerator) => variantFrom({ name: accelerator, accelerator, gpus: 2 }))
  const among = (free) => chooseToStart(group, free && GpuBudget.of(gpus(free), []))?.name
  expect(
    [{ L4: 2, H100: 2 }, { L4: 1, H100: 2 }, { H100: 2 }, { H100: 0 }, { L4: 0, H100: 0 }, undefined].map(among),
  ).toEqual([...['L4', 'H100', 'H100'], ...['L4', undefined, 'L4']])
})

test.each([undefined, 'nvidia.com/mig-1g.10gb'])(
  'a variant that asks for %s is started although no whole GPU is free',
  (resource) => {
    expect(chooseToStart([variantFrom({ name: 'a', resource })], GpuBudget.of(gpus({ H100: 0 }), []))?.name).toBe('a')
  },
)

test.each([
  [[], 'system/epp', true],
  [[], 'tenant/epp', false],
  [['tenant/epp'], 'tenant/epp', true],
  [['tenant/epp'], 'tenant/other', false],
  [['tenant'], 'tenant/other', true],
  [['tenant'], 'tenant-two/epp', false],
  [['*'], 'tenant/epp', true],
])('with %j trusted, whether %s gets the token is %s', (trustedPickers, picker, expected) => {
  expect(isTrusted({ picker }, { trustedPickers, systemNamespace: 'system' })).toBe(expected)
})

test('a picker is dialled on its target port, by number or name, with brackets around an IPv6 address', () => {
  const pod = (podIP, ready = 'True', app = 'epp') => ({
    metadata: { labels: { app } },
    spec: { containers: [{ ports: [{ name: 'stats', containerPort: 9191 }] }] },
    status: { podIP, conditions: [{ type: 'Ready', status: ready }] },
  })
  const pods = [pod('::1'), pod('127.0.0.2', 'False'), pod('127.0.0.3', 'True', 'other')]
  const via = (port, selector = { app: 'epp' }) =>
    urlsOf({ spec: { selector, ports: [{ name: 'grpc', port: 1 }, port] } }, pods)
  expect(via({ name: 'http-metrics', port: 80, targetPort: 9090 })).toEqual(['http://[::1]:9090/metrics'])
  expect(via({ name: 'metrics', port: 80, targetPort: 'stats' })).toEqual(['http://[::1]:9191/metrics'])
  expect(via({ name: 'metrics', port: 80, appProtocol: 'https' })).toEqual(['https://[::1]:80/metrics'])
  expect(via({ name: 'http', port: 80 })).toContain('no port')
  expect(via({ name: 'metrics', port: 80 }, {})).toContain('no selector')
})

test('a queue is read for its exact metric and label, whatever the model is called', () => {
  const size = 'inference_extension_flow_control_queue_size'
  const lines = [
    `# HELP ${size}{target_model_name="comment"} 1`,
    `${size}{priority="0",target_model_name="org/\\"m\\" {a,b} \\\\n",} 2e0 1700000000`,
    `${size}{target_model_name="empty"} 0`,
    `${size}{target_model_name="broken"} NaN`,
    `${size}{model_name="incoming",x="target_model_name=\\"inner\\""} 1`,
    `${size}_max{target_model_name="other"} 1`,
    'llm_d_epp_flow_control_queue_size{inference_pool="p",model_name="asked",target_model_name="rewritten"} 1',
  ]
  expect(queuedIn(lines.join('\r\n'))).toEqual([
    { name: 'org/"m" {a,b} \\n' },
    { name: 'incoming' },
    { name: 'rewritten', pool: 'p' },
  ])
})
