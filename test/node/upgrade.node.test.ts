import { dirname } from 'node:path'
import { ConfigMap, HorizontalPodAutoscaler, Namespace } from 'ebbtide/kinds'
import { type SandboxWithNode, startSandbox, waitFor } from 'ebbtide/testing'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { VariantAutoscaling } from '../../functions/autoscaler/api/variant-autoscaling.ts'
import { ROOT } from '../support/cli.ts'
import { directoryIn } from './images.ts'
import { apply, documented, gaugeScraper, helm, manifests, rolledOut } from './installation.ts'
import { deployPrometheus, PROMETHEUS_URL } from './prometheus.ts'
import { clusterPrograms, deploy, kubectl, onNode, RESTRICTED, run } from './support.ts'

const RELEASE = '676c3ab'
const namespace = 'workload-variant-autoscaler-system'
const FLAGS = [
  '--mode=deployment',
  `--prometheus-base-url=${PROMETHEUS_URL}`,
  '--prometheus-allow-http',
  '--global-opt-interval=2s',
]

/** A fake vLLM, as that is the one server that 0.1.0 reads. It is saturated until `/silence` is asked for. */
const VLLM = `
let isSilent = false
const series = () => Object.entries({
  kv_cache_usage_perc: 0.95, num_requests_waiting: 8, num_requests_running: 20, request_success_total: 5 * process.uptime(),
}).map(([name, value]) => 'vllm:' + name + '{model_name="' + process.env.MODEL + '"} ' + value + '\\n').join('')
http.createServer(({ url }, response) => {
  isSilent ||= url === '/silence'
  response.end(isSilent ? '' : series())
}).listen(8000)
`

onNode('an installation of 0.1.0, under restricted Pod Security', () => {
  let sandbox: SandboxWithNode
  beforeAll(async () => {
    sandbox = await startSandbox({ node: true })
  })
  afterAll(() => sandbox?.stop())

  test('explore', async () => {
    const { kube, node } = sandbox
    const cwd = await directoryIn(sandbox)
    await run('sh', ['-ec', 'git -C "$0" archive "$1" | tar x', ROOT, RELEASE], { cwd })
    const old = await node.build(cwd)
    await run('npm', ['ci', '--include=dev', '--prefer-offline', '--no-audit', '--no-fund'], { cwd })
    const image = await node.build(ROOT)
    const prom = await deployPrometheus(sandbox)
    await kube.create(Namespace, { metadata: { name: 'llm', labels: RESTRICTED } })
    const ports = []
    for (const name of ['chat', 'code'])
      ports.push(
        await deploy(
          sandbox,
          { namespace: 'llm', name },
          { image, command: ['node', '-e', VLLM], env: [{ name: 'MODEL', value: name }] },
          { port: 8000, path: '/' },
        ),
      )
    await apply(
      sandbox,
      await run(process.execPath, ['dist/runtime/cli/main.js', 'manifests', 'autoscaler', `--image=${old}`, ...FLAGS], {
        cwd,
        env: {},
      }),
    )
    await kube.create(ConfigMap, {
      metadata: { namespace, name: 'wva-saturation-scaling-config' },
      data: {
        default: 'kvCacheThreshold: 0.8\nqueueLengthThreshold: 5\nkvSpareTrigger: 0.1\nqueueSpareTrigger: 3',
        chat: 'model_id: chat\nnamespace: llm\npolicy: forecast',
      },
    })
    await rolledOut(sandbox, namespace)
    await kube.create(VariantAutoscaling, {
      metadata: { namespace: 'llm', name: 'chat' },
      spec: { scaleTargetRef: { kind: 'Deployment', name: 'chat' }, modelID: 'chat', maxReplicas: 4 },
    })
    await kube.create(HorizontalPodAutoscaler, {
      metadata: {
        namespace: 'llm',
        name: 'code',
        annotations: { 'llm-d.ai/managed': 'true', 'llm-d.ai/model-id': 'code' },
      },
      spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'code' }, maxReplicas: 4 },
    })
    const dump = async (w) =>
      console.log(
        w,
        await kubectl(sandbox, [
          'get',
          'cm',
          '-n',
          namespace,
          '-l',
          'ebbtide.dev/document',
          '-o',
          'jsonpath={range .items[*]}{.metadata.name} {.data}{"\\n"}{end}',
        ]),
        JSON.stringify((await kube.get(VariantAutoscaling, { namespace: 'llm', name: 'chat' })).status),
      )
    await new Promise((r) => setTimeout(r, 30000))
    await dump('old')
    for (const port of ports) await fetch(`http://127.0.0.1:${port}/silence`)
    await new Promise((r) => setTimeout(r, 75000))
    await dump('old silent')
    const script = await documented('how-to/upgrade.md', 'From 0.1.0', { NAMESPACE: namespace, SET: 'autoscaler' })
    await run('sh', ['-ec', script], {
      env: {
        PATH: `${await clusterPrograms()}:/bin`,
        KUBECONFIG: sandbox.kubeconfig,
        HOME: dirname(sandbox.kubeconfig),
      },
    })
    await apply(sandbox, await manifests('autoscaler', `--image=${image}`, ...FLAGS))
    await rolledOut(sandbox, namespace)
    await new Promise((r) => setTimeout(r, 20000))
    await dump('new')
  })
})
