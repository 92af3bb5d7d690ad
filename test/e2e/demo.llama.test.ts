import { execFileSync } from 'node:child_process'
import { dirname, join } from 'node:path'
import { Deployment, Pod } from 'ebbtide/kinds'
import { prometheus } from 'ebbtide/prometheus'
import { waitFor } from 'ebbtide/testing'
import { expect, onTestFinished, test } from 'vitest'
import { clientOf } from '../support/client.ts'
import { startDemo } from './demo.ts'

const DEPLOYMENT = { namespace: 'llm', name: 'tiny-llama' }
/** The first of these tests to run also waits for the install. */
const LIMIT = { timeout: 1_200_000 }

/** Starts the demo, and waits for its first line of this type. */
async function demoAt(type, ...flags) {
  const demo = await startDemo(['--server', 'llama.cpp', ...flags])
  await waitFor(`a ${type} line`, () => demo.hasSaid(type), '15m')
  const line = demo.lines().find((each) => each.type === type)
  expect(line, demo.seen.stderr).toBeDefined()
  const servers = async () => (await demo.processes()).filter((command) => /^\S*\/llama-server /.test(command))
  return { ...demo, line, servers }
}

test('real requests queue, the Deployment grows and shrinks, and Ctrl-C leaves nothing behind', LIMIT, async () => {
  const demo = await demoAt('cluster', '--keep')
  const { kubeconfig, prometheus: url } = demo.line
  const kube = await clientOf(kubeconfig)

  // The cluster's and the machine's own records, apart from what the demo says of itself.
  const seen = []
  const look = async () => {
    const isOver = demo.hasSaid('result')
    const { spec, status } = await kube.get(Deployment, DEPLOYMENT)
    seen.push({ wanted: spec.replicas, ready: status.readyReplicas, servers: (await demo.servers()).length })
    return isOver
  }
  await waitFor('the result', () => demo.child.exitCode !== null || look(), '5m')
  const result = demo.lines().find(({ type }) => type === 'result')
  expect(result, demo.seen.stderr + demo.seen.stdout).toMatchObject({ ok: true, requests: { failed: 0 } })
  const one = { wanted: 1, ready: 1, servers: 1 }
  expect([seen[0], seen.at(-1)]).toEqual([one, one])
  const peak = Math.max(...seen.map(({ wanted, ready, servers }) => Math.min(wanted, ready, servers)))
  expect(peak).toBeGreaterThanOrEqual(3)

  // What the autoscaler reads in a Pod's spec is what runs.
  const [{ spec }] = await kube.list(Pod, { namespace: DEPLOYMENT.namespace })
  const [{ command, args, image }] = spec.containers
  expect([command, image]).toEqual([['llama-server'], expect.stringContaining('llama.cpp')])
  expect((await demo.servers()).map((line) => line.split(' ').slice(1).join(' '))).toEqual([args.join(' ')])

  const client = prometheus({ url: new URL(url), caFile: join(dirname(kubeconfig), 'tls.crt') })
  onTestFinished(client.close)
  const seriesOf = async (query) => (await client.query(query)).series
  const numberOf = async (query) => (await seriesOf(query))[0]?.value
  expect(await numberOf('max(max_over_time(llamacpp:requests_deferred[1h]))')).toBeGreaterThan(0)
  expect(await numberOf('max(max_over_time(wva_desired_replicas[1h]))')).toBe(peak)
  expect(await numberOf('wva_desired_replicas')).toBe(1)

  // The series are llama-server's own, with no other label than any scrape adds.
  const made = await seriesOf('max_over_time(llamacpp:tokens_predicted_total[1h]) > 0')
  expect(made.length).toBeGreaterThanOrEqual(3)
  for (const { labels } of made)
    expect(Object.keys(labels).sort()).toEqual(['app', 'instance', 'job', 'namespace', 'pod'])
  expect(await seriesOf('{__name__=~"vllm.*"}')).toEqual([])

  // A server may go before its last tokens are scraped.
  const { completed, tokens } = result.requests
  const scraped = made.reduce((sum, { value }) => sum + value, 0)
  expect(tokens).toBe(completed * 100)
  expect(scraped).toBeGreaterThan(tokens / 2)
  expect(scraped).toBeLessThanOrEqual(tokens)

  demo.child.kill('SIGINT')
  expect(await demo.done).toMatchObject({ code: 0 })
  expect(await demo.remains()).toEqual([])
})

test('a server that dies fails the demo, which leaves nothing behind', LIMIT, async () => {
  const demo = await demoAt('frame')
  const children = execFileSync('pgrep', ['-P', String(demo.child.pid), 'llama-server'], { encoding: 'utf8' })
  process.kill(Number.parseInt(children, 10), 'SIGKILL')
  expect(await demo.done).toMatchObject({ code: 1, stderr: expect.stringContaining('llama-server ended (SIGKILL)') })
  expect(await demo.remains()).toEqual([])
})

test.each(['SIGINT', 'SIGKILL'])('%s under load leaves nothing behind, and is no success', LIMIT, async (signal) => {
  const demo = await demoAt('frame')
  await expect.poll(async () => (await demo.servers()).length).toBeGreaterThan(1)
  demo.child.kill(signal)
  expect((await demo.done).code).toBe(signal === 'SIGINT' ? 1 : signal)
  await expect.poll(demo.remains).toEqual([])
})
