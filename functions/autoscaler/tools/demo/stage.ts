import { Deployment, Namespace, Pod } from 'ebbtide/kinds'
import { type Prometheus, prometheus } from 'ebbtide/prometheus'
import { type Sandbox, startSandbox } from 'ebbtide/testing'
import autoscaler from '../../index.ts'
import { DEFAULT_NAMESPACE } from '../../settings.ts'
import { NAMESPACE, type Scenario, SETTINGS } from './scenario.ts'

export interface Stage {
  readonly scenario: Scenario
  readonly sandbox: Sandbox
  readonly prometheus: Prometheus
  readonly prometheusUrl: URL
  /** The autoscaler's, by variable name. */
  readonly settings: Readonly<Record<string, string>>
  readonly bridgeUrls: Readonly<Record<string, string>>
  /** Why the demo cannot go on, if the bridge or a server has ended. The functions are started again on demand. */
  failure(): string | undefined
  close(): Promise<void>
}

const PORT_ANNOTATION = 'prometheus.io/port'

/** Starts the cluster, Prometheus and the autoscaler, and deploys the model's workloads. */
export async function setStage(scenario: Scenario, progress: (message: string) => void): Promise<Stage> {
  const sandbox: Sandbox = await startSandbox({
    onProgress: progress,
    async runPod(pod, podIP, stopped) {
      const { metadata } = pod
      if (!scenario.spec.variants.some(({ name }) => name === metadata.labels?.app)) return
      await scenario.runPod(sandbox, pod, stopped, async (port) => {
        await sandbox.kube.patch(Pod, metadata, { metadata: { annotations: { [PORT_ANNOTATION]: String(port) } } })
        // Prometheus passes over a Pod with no address, and the fake kubelet sets that only with its readiness.
        await sandbox.kube.patch(Pod, metadata, { status: { podIP, podIPs: [{ ip: podIP }] } }, 'status')
      })
    },
  })
  try {
    const server = await sandbox.prometheus({ scrapeConfigs: [podScrape(sandbox.kubeconfig)] })
    const settings = {
      ...SETTINGS,
      POD_NAMESPACE: DEFAULT_NAMESPACE,
      PROMETHEUS_BASE_URL: server.url.href,
      PROMETHEUS_CA_CERT_PATH: server.caFile,
    }
    progress('Installing the autoscaler and deploying the model')
    const installed = await sandbox.install(autoscaler, { settings })
    await deployModel(sandbox, scenario)
    progress('Starting the bridge, and a fake Knative that starts the functions on demand')
    const functions = await sandbox.knative('autoscaler', installed.functions)
    const bridge = await sandbox.launch(['bridge', 'autoscaler', `--sink=${functions.url}`], installed.bridge)
    // As a ServiceMonitor would label it, which moves the gauges' own namespace to exported_namespace.
    await server.scrape(bridge.urls.metrics ?? '', { namespace: DEFAULT_NAMESPACE })
    const client = prometheus(server)
    return {
      scenario,
      sandbox,
      prometheus: client,
      prometheusUrl: server.url,
      settings,
      bridgeUrls: bridge.urls,
      failure: () => (bridge.isRunning ? scenario.failure?.() : `the bridge ended:\n${bridge.tail(10)}`),
      async close() {
        await client.close()
        await sandbox.stop()
      },
    }
  } catch (error) {
    await sandbox.stop()
    throw error
  }
}

function podScrape(kubeconfig: string): object {
  return {
    job_name: 'model-servers',
    kubernetes_sd_configs: [{ role: 'pod', kubeconfig_file: kubeconfig, namespaces: { names: [NAMESPACE] } }],
    relabel_configs: [
      { source_labels: ['__meta_kubernetes_pod_annotation_prometheus_io_port'], regex: '\\d+', action: 'keep' },
      // macOS has no loopback address but this one, so the servers differ by port.
      {
        source_labels: ['__meta_kubernetes_pod_annotation_prometheus_io_port'],
        target_label: '__address__',
        replacement: '127.0.0.1:$1',
      },
      { source_labels: ['__meta_kubernetes_namespace'], target_label: 'namespace' },
      { source_labels: ['__meta_kubernetes_pod_name'], target_label: 'pod' },
      { source_labels: ['__meta_kubernetes_pod_label_app'], target_label: 'app' },
    ],
  }
}

async function deployModel(sandbox: Sandbox, scenario: Scenario): Promise<void> {
  const { kube } = sandbox
  await kube.apply(Namespace, { metadata: { name: NAMESPACE } })
  for (const [index, { name }] of scenario.spec.variants.entries()) {
    const labels = { app: name }
    const template = { metadata: { labels }, spec: await scenario.podSpec(sandbox, name) }
    const spec = { replicas: index === 0 ? 1 : 0, selector: { matchLabels: labels }, template }
    await kube.create(Deployment, { metadata: { namespace: NAMESPACE, name }, spec })
  }
}
