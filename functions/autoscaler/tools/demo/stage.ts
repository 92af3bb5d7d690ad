import { ConfigMap, Deployment, Namespace, Pod } from 'ebbtide/kinds'
import { type Prometheus, prometheus } from 'ebbtide/prometheus'
import { type Sandbox, startSandbox } from 'ebbtide/testing'
import { VariantAutoscaling } from '../../api/variant-autoscaling.ts'
import autoscaler from '../../index.ts'
import { DEFAULT_NAMESPACE } from '../../settings.ts'
import { type DemoVariant, MODEL, NAMESPACE, SETTINGS, VARIANTS } from './scenario.ts'
import type { SimulatedServers } from './servers.ts'

export interface Stage {
  readonly sandbox: Sandbox
  readonly prometheus: Prometheus
  readonly prometheusUrl: URL
  /** The autoscaler's, by variable name. */
  readonly settings: Readonly<Record<string, string>>
  readonly bridgeUrls: Readonly<Record<string, string>>
  /** Throws if the bridge has ended. The functions are started again on demand. */
  checkProcesses(): void
  close(): Promise<void>
}

const PORT_ANNOTATION = 'prometheus.io/port'

/** Starts the cluster, Prometheus and the autoscaler, and deploys the model. */
export async function setStage(servers: SimulatedServers, progress: (message: string) => void): Promise<Stage> {
  const sandbox: Sandbox = await startSandbox({
    onProgress: progress,
    async runPod({ metadata }, _address, stopped) {
      const variant = VARIANTS.find(({ name }) => name === metadata.labels?.app)
      if (!variant) return
      const port = await servers.start(variant, stopped)
      await sandbox.kube.patch(Pod, metadata, { metadata: { annotations: { [PORT_ANNOTATION]: String(port) } } })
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
    await deployModel(sandbox)
    progress('Starting the bridge, and a stand-in for Knative that starts the functions on demand')
    const functions = await sandbox.knative('autoscaler', installed.functions)
    const bridge = await sandbox.launch(['bridge', 'autoscaler', `--sink=${functions.url}`], installed.bridge)
    // As a ServiceMonitor would label it, which moves the gauges' own namespace to exported_namespace.
    await server.scrape(bridge.urls.metrics ?? '', { namespace: DEFAULT_NAMESPACE })
    const client = prometheus(server)
    return {
      sandbox,
      prometheus: client,
      prometheusUrl: server.url,
      settings,
      bridgeUrls: bridge.urls,
      checkProcesses() {
        if (!bridge.isRunning) throw new Error(`the bridge ended:\n${bridge.tail(10)}`)
      },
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
    job_name: 'vllm',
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

async function deployModel({ kube }: Sandbox): Promise<void> {
  await kube.apply(Namespace, { metadata: { name: NAMESPACE } })
  await kube.apply(ConfigMap, {
    metadata: { namespace: DEFAULT_NAMESPACE, name: 'wva-saturation-scaling-config' },
    data: { default: 'kvCacheThreshold: 0.8\nqueueLengthThreshold: 5\nkvSpareTrigger: 0.1\nqueueSpareTrigger: 3\n' },
  })
  const deploy = async ({ name, accelerator, cost, min, max }: DemoVariant): Promise<void> => {
    const metadata = { namespace: NAMESPACE, name }
    const labels = { app: name }
    const container = {
      name: 'vllm',
      image: 'vllm/vllm-openai',
      args: [MODEL],
      resources: { limits: { 'nvidia.com/gpu': '1' } },
    }
    const template = {
      metadata: { labels },
      spec: { nodeSelector: { 'nvidia.com/gpu.product': accelerator }, containers: [container] },
    }
    await kube.create(Deployment, { metadata, spec: { replicas: min, selector: { matchLabels: labels }, template } })
    const bounds = { minReplicas: min, maxReplicas: max }
    await kube.create(VariantAutoscaling, {
      metadata,
      spec: { scaleTargetRef: { kind: 'Deployment', name }, modelID: MODEL, variantCost: String(cost), ...bounds },
    })
  }
  await Promise.all(VARIANTS.map(deploy))
}
