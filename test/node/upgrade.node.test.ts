import { dirname } from 'node:path'
import { ConfigMap, HorizontalPodAutoscaler, Namespace } from 'ebbtide/kinds'
import { type SandboxWithNode, startSandbox, waitFor } from 'ebbtide/testing'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { VariantAutoscaling } from '../../functions/autoscaler/api/variant-autoscaling.ts'
import { GAUGES_PATH } from '../../runtime/protocol/names.ts'
import { ROOT } from '../support/cli.ts'
import { condition } from '../support/sandbox.ts'
import { directoryIn } from './images.ts'
import { apply, documented, gaugeScraper, helm, manifests, rolledOut } from './installation.ts'
import { deployPrometheus, PROMETHEUS_URL } from './prometheus.ts'
import { clusterPrograms, deploy, onNode, RESTRICTED, run } from './support.ts'

const RELEASE = '676c3ab'
const namespace = 'workload-variant-autoscaler-system'
const [chat, code] = ['chat', 'code'].map((name) => ({ namespace: 'llm', name }))
const SETTINGS = {
  PROMETHEUS_BASE_URL: PROMETHEUS_URL,
  PROMETHEUS_ALLOW_HTTP: 'true',
  GLOBAL_OPT_INTERVAL: '2s',
  SATURATION_WINDOW: '10s',
}
const POLICIES = {
  default: 'kvCacheThreshold: 0.8\nqueueLengthThreshold: 5\nkvSpareTrigger: 0.1\nqueueSpareTrigger: 3',
  chat: 'model_id: chat\nnamespace: llm\npolicy: forecast',
}

/** A fake vLLM, as that is the one server that 0.1.0 reads. It is saturated, and exports nothing after `/silence`. */
const VLLM = `
let isSilent = false
http.createServer(({ url }, response) => {
  isSilent ||= url === '/silence'
  const load = { kv_cache_usage_perc: 0.95, num_requests_waiting: 8, num_requests_running: 20, request_success_total: 5 * process.uptime() }
  const lines = Object.entries(load).map(([name, value]) => \`vllm:\${name}{model_name="\${process.env.MODEL}"} \${value}\\n\`)
  response.end(isSilent ? '' : lines.join(''))
}).listen(8000)
`

onNode('an installation of 0.1.0, under restricted Pod Security', () => {
  let sandbox: SandboxWithNode
  let image = ''
  let flags: string[] = []
  let before: Awaited<ReturnType<typeof stored>>

  const dataOf = async (name, key) =>
    JSON.parse((await sandbox.kube.get(ConfigMap, { namespace, name: `autoscaler.${name}` })).data[key])
  const entryOf = async (document, key) => new Map((await dataOf(document, 'part.json')).entries).get(key)

  /** With no metrics to go by, none of this could be worked out again. */
  async function stored() {
    const variant = await sandbox.kube.get(VariantAutoscaling, chat)
    const { decided, isMeasured } = await entryOf('decisions', 'llm/code')
    return {
      variant: { uid: variant.metadata.uid, spec: variant.spec },
      decisions: { chat: variant.status.desiredOptimizedAlloc.numReplicas, code: decided },
      isMeasured: isMeasured || condition(variant, 'MetricsAvailable').status === 'True',
      capacity: (await entryOf('learned', 'paces llm/chat')).capacity,
      firstDemand: (await entryOf('learned', 'demands llm/both/chat')).points[0],
      firstSeen: (await entryOf('learned', 'activity llm/chat')).since,
    }
  }

  async function expectNothingLost() {
    const pods = await rolledOut(sandbox, namespace)
    expect(pods.map(({ spec }) => spec.containers[0].image)).toEqual(Array(4).fill(image))
    const rolledOutAt = Date.now()
    const lastCycle = async () => (await dataOf('schedule.evaluate', 'record.json')).lastRun
    await expect.poll(lastCycle).toSatisfy(({ startedAt, outcome }) => startedAt > rolledOutAt && outcome === 'done')
    expect(await stored()).toEqual(before)
    const gauges = await (await gaugeScraper(sandbox, namespace))(GAUGES_PATH, 'wva_desired_replicas')
    expect(Object.fromEntries(gauges.map((each) => [each.variant_name, each.value]))).toEqual(before.decisions)
  }

  async function installRelease() {
    const cwd = await directoryIn(sandbox)
    await run(
      'sh',
      ['-ec', 'git -C "$0" archive --output="$PWD/src.tar" "$1"; tar xf src.tar; rm src.tar', ROOT, RELEASE],
      { cwd },
    )
    const old = await sandbox.node.build(cwd, { SET: 'autoscaler' })
    await run('npm', ['ci', '--include=dev', '--prefer-offline', '--no-audit', '--no-fund'], { cwd })
    const command = ['dist/runtime/cli/main.js', 'manifests', 'autoscaler', `--image=${old}`, ...flags]
    await apply(sandbox, await run(process.execPath, command, { cwd, env: {} }))
    await sandbox.kube.create(ConfigMap, {
      metadata: { namespace, name: 'wva-saturation-scaling-config' },
      data: POLICIES,
    })
    await rolledOut(sandbox, namespace)
  }

  /** One model of each way to declare one, as their decisions are kept in different places. Returns their ports. */
  async function declareModels() {
    const { kube } = sandbox
    const serve = (ref) => {
      const container = { image, command: ['node', '-e', VLLM], env: [{ name: 'MODEL', value: ref.name }] }
      return deploy(sandbox, ref, container, { port: 8000, path: '/metrics' })
    }
    const ports = await Promise.all([chat, code].map(serve))
    const scaling = ({ name }) => ({
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
      maxReplicas: 4,
    })
    await kube.create(VariantAutoscaling, { metadata: chat, spec: { ...scaling(chat), modelID: 'chat' } })
    const annotations = { 'llm-d.ai/managed': 'true', 'llm-d.ai/model-id': 'code' }
    await kube.create(HorizontalPodAutoscaler, { metadata: { ...code, annotations }, spec: scaling(code) })
    return ports
  }

  beforeAll(async () => {
    sandbox = await startSandbox({ node: true })
    for (const name of [namespace, 'llm'])
      await sandbox.kube.create(Namespace, { metadata: { name, labels: RESTRICTED } })
    flags = ['--mode=deployment', `--config-file=${await sandbox.write('settings.json', JSON.stringify(SETTINGS))}`]
    image = await sandbox.node.build(ROOT, { SET: 'autoscaler' })
    await (await deployPrometheus(sandbox)).close()
    await installRelease()
    const ports = await declareModels()
    const hasLearned = ({ decisions, capacity }) => decisions.chat > 1 && decisions.code > 1 && capacity > 0
    await waitFor('0.1.0 to decide and to learn', () => stored().then(hasLearned), '3m')
    for (const port of ports) await fetch(`http://127.0.0.1:${port}/silence`)
    before = await waitFor('the metrics to go', () => stored().then((now) => !now.isMeasured && now), '3m')
    expect(before).toSatisfy(hasLearned)
  })
  afterAll(() => sandbox?.stop())

  test('upgrades by the documented steps, and keeps its objects, decisions, gauges and what it has learned', async () => {
    const script = await documented('how-to/upgrade.md', 'From 0.1.0', { NAMESPACE: namespace, SET: 'autoscaler' })
    const { kubeconfig } = sandbox
    const env = { PATH: await clusterPrograms(), KUBECONFIG: kubeconfig, HOME: dirname(kubeconfig) }
    await run('/bin/sh', ['-ec', script], { env })
    await apply(
      sandbox,
      await manifests('autoscaler', `--image=${image}`, '--metrics-readers=monitoring/prometheus', ...flags),
    )
    await expectNothingLost()
  })

  test('is then taken over by Helm, and keeps the same', async () => {
    const [repository, tag] = image.split(':')
    const values = {
      image: { repository, tag },
      settings: SETTINGS,
      monitoring: { readers: ['monitoring/prometheus'] },
    }
    const file = await sandbox.write('values.json', JSON.stringify(values))
    const chart = `${ROOT}charts/autoscaler`
    await helm(
      sandbox,
      'install',
      'autoscaler',
      chart,
      '-n',
      namespace,
      '-f',
      file,
      '--take-ownership',
      '--force-conflicts',
    )
    await expectNothingLost()
  })
})
