import { Deployment, Namespace } from 'ebbtide/kinds'
import { type SandboxWithNode, startSandbox } from 'ebbtide/testing'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { ModelAutoscaler } from '../../functions/autoscaler/api/model-autoscaler.ts'
import { Clients } from '../../functions/autoscaler/tools/demo/llama-cpp/clients.ts'
import { complete } from '../../functions/autoscaler/tools/demo/llama-cpp/completion.ts'
import { loadGauges } from '../../runtime/bridge/metrics/gauge-saver.ts'
import { GAUGES_PATH } from '../../runtime/protocol/names.ts'
import { ROOT } from '../support/cli.ts'
import { answersDuring, followLogs, gaugeScraper, helm, objectsOf, rolledOut } from './installation.ts'
import { deployLlamaServer } from './llama-server.ts'
import { deployPrometheus, PROMETHEUS_URL } from './prometheus.ts'
import { kubectl, onNode, RESTRICTED } from './support.ts'

const namespace = 'ebbtide'
const chat = { namespace: 'llm', name: 'chat' }
const MOST_REPLICAS = 3
/** More than the slots of all but the last replica. */
const CLIENTS = 10

onNode('the autoscaler, installed with Helm under restricted Pod Security', () => {
  let sandbox: SandboxWithNode
  let prometheus: Awaited<ReturnType<typeof deployPrometheus>>
  let port = 0
  const release = (verb, ...flags) =>
    helm(sandbox, verb, 'autoscaler', `${ROOT}charts/autoscaler`, '--namespace', namespace, '--wait', ...flags)

  beforeAll(async () => {
    sandbox = await startSandbox({ node: true })
    for (const name of [namespace, chat.namespace])
      await sandbox.kube.create(Namespace, { metadata: { name, labels: RESTRICTED } })
    const [repository, tag] = (await sandbox.node.build(ROOT, { SET: 'autoscaler' })).split(':')
    prometheus = await deployPrometheus(sandbox)
    port = await deployLlamaServer(sandbox, chat)
    const values = {
      image: { repository, tag },
      // The two times are the defaults, shortened from minutes to seconds.
      settings: { PROMETHEUS_BASE_URL: PROMETHEUS_URL, GLOBAL_OPT_INTERVAL: '2s', SATURATION_WINDOW: '10s' },
      monitoring: { readers: ['monitoring/prometheus'] },
    }
    await release('install', '--values', await sandbox.write('values.json', JSON.stringify(values)))
  })
  afterAll(async () => {
    await prometheus?.close()
    await sandbox?.stop()
  })

  test('grows llama-server Pods under real requests, and shrinks them again, for one ModelAutoscaler', async () => {
    const replicas = async () => {
      const { spec, status } = await sandbox.kube.get(Deployment, chat)
      return { wanted: spec.replicas, ready: status.readyReplicas }
    }
    await sandbox.kube.create(ModelAutoscaler, {
      metadata: chat,
      spec: {
        objective: { timeToFirstToken: '2s' },
        variants: [{ name: chat.name, maxReplicas: MOST_REPLICAS }],
        scaleDownDelay: '10s',
      },
    })
    await kubectl(sandbox, ['wait', '-n', 'llm', 'modelautoscaler/chat', '--for=condition=Ready', '--timeout=3m'])
    expect(await replicas()).toEqual({ wanted: 1, ready: 1 })

    const clients = new Clients(() => complete(port))
    onTestFinished(async () => void (await clients.finish()))
    clients.resize(CLIENTS)
    await expect.poll(replicas).toEqual({ wanted: MOST_REPLICAS, ready: MOST_REPLICAS })
    // The load must last. One that ends within a few start-up times is a burst, for which an objective keeps headroom.
    const serving = async () => (await prometheus.query('llamacpp:tokens_predicted_total offset 45s > 0')).series.length
    await expect.poll(serving).toBe(MOST_REPLICAS)
    const { completed, tokens, failures } = await clients.finish()
    expect({ failures, tokens }).toEqual({ failures: [], tokens: completed * 100 })

    await expect.poll(replicas).toEqual({ wanted: 1, ready: 1 })
  })

  test('has its gauge in every scrape of a rolling upgrade', async () => {
    // A standby serves the saved gauges, which follow the leader's by a moment.
    const saved = async () => [
      ...(await loadGauges(sandbox.kube, { namespace, name: 'autoscaler.bridge.gauges' })).values(),
    ]
    await expect
      .poll(async () => (await saved()).flat())
      .toContainEqual(expect.objectContaining({ name: 'wva_desired_replicas', value: 1 }))
    const scrape = await gaugeScraper(sandbox, namespace)
    const desired = async () => (await scrape(GAUGES_PATH, 'wva_desired_replicas')).map(({ value }) => value).join()
    const before = await rolledOut(sandbox, namespace)
    const upgrade = async () => {
      await release('upgrade', '--reuse-values', '--set', 'settings.LOG_LEVEL=debug')
      const names = (await rolledOut(sandbox, namespace)).map(({ metadata }) => metadata.name)
      expect(before.filter(({ metadata }) => names.includes(metadata.name))).toEqual([])
    }
    expect(await answersDuring(upgrade, desired)).toEqual(['1'])
  })

  test('is uninstalled with no error in its logs, and leaves only its CRDs and state', async () => {
    const logs = await followLogs(sandbox, namespace)
    await helm(sandbox, 'uninstall', 'autoscaler', '--namespace', namespace, '--wait')
    expect((await logs()).join()).not.toMatch(/forbidden|unauthorized/i)
    await expect
      .poll(() => objectsOf(sandbox, 'ebbtide'))
      .toEqual([
        'APIService v1.autoscaling.ebbtide.dev',
        'ConfigMap autoscaler.bridge.gauges',
        'ConfigMap autoscaler.bridge.keys',
        'ConfigMap autoscaler.learned',
        'ConfigMap autoscaler.schedule.evaluate',
        expect.stringMatching(/^ConfigMap ebbtide-history\./),
        'ConfigMap kube-root-ca.crt',
        'CustomResourceDefinition modelautoscalers.autoscaling.ebbtide.dev',
        'Lease 72dd1cf1.llm-d.ai',
        'Namespace ebbtide',
        'ServiceAccount default',
      ])
    expect(await sandbox.kube.get(ModelAutoscaler, chat)).toBeDefined()
    expect(await complete(port)).toBe(100)
  })
})
