import { expect, test } from 'vitest'
import { variantFrom } from '../../../test/sets/autoscaler/snapshots.ts'
import { MODEL_SERVERS } from '../metrics/servers/index.ts'
import { readServers } from './servers.ts'
import { resolveTarget } from './workloads.ts'

/** The servers of variants that all mount one file of flags, each with these further arguments. */
async function serversWith(text, ...moreArgs) {
  let reads = 0
  const get = async () => ++reads && { data: { 'c.yaml': text } }
  const variants = moreArgs.map((args) => {
    const container = {
      command: ['vllm', 'serve', '--config', '/v/c.yaml'],
      args,
      volumeMounts: [{ name: 'v', mountPath: '/v' }],
    }
    return variantFrom({
      name: 'v',
      template: { spec: { containers: [container], volumes: [{ name: 'v', configMap: { name: 'c' } }] } },
    })
  })
  const served = await readServers({ get }, variants, MODEL_SERVERS)
  return { reads, servers: served.map(({ server }) => server) }
}

test('a file of flags is read once, as people save it, and the command line wins over it', async () => {
  const text = '\uFEFF# ours\r\nmax_num_seqs: "64"\r\nmax-num-batched-tokens: 16k\r\nserved-model-name: [a, 1.10]\r\n'
  expect(await serversWith(text, [], ['--max-num-seqs', '8'])).toMatchObject({
    reads: 1,
    servers: [
      { limits: { maxSequences: 64, maxBatchedTokens: 16_000 }, servedNames: ['a', '1.10'], assumptions: [] },
      { limits: { maxSequences: 8 } },
    ],
  })
})

test.each([
  ['a: [', 'invalid YAML'],
  ['- a', 'expected lines of flag: value'],
  ['a: &x {b: *x}', ''],
  [Array.from({ length: 40_000 }, (_, index) => `k${index}: 1\n`).join(''), 'it has more than 16384 characters'],
])('a file that cannot be read (%#) costs only its own flags', async (text, cause) => {
  const { servers } = await serversWith(text, ['--max-num-seqs', '8'])
  expect(servers[0].limits.maxSequences).toBe(8)
  expect(servers[0].assumptions[0].describe()).toContain(`the flags in /v/c.yaml are not known: ${cause}`)
})

test('the container with the GPUs is the server, whatever a sidecar is called', async () => {
  const containers = [
    { image: 'sglang-router', args: ['--max-num-seqs=1'] },
    { image: 'ours', args: ['--max-num-seqs=8'], resources: { limits: { 'nvidia.com/gpu': '1' } } },
  ]
  const workload = { metadata: {}, spec: { template: { spec: { containers } } } }
  const { target } = resolveTarget({ object: { metadata: {} }, ref: { name: 'd' } }, workload)
  expect(await readServers({}, [{ target }], MODEL_SERVERS)).toMatchObject([
    { server: { name: 'vllm', limits: { maxSequences: 8 } } },
  ])
})
