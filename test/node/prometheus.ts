import { join } from 'node:path'
import { ClusterRole, ClusterRoleBinding, Namespace, ServiceAccount } from 'ebbtide/kinds'
import { prometheus } from 'ebbtide/prometheus'
import { imageOfProgram } from './images.ts'
import { clusterPrograms, deploy, RESTRICTED } from './support.ts'

const at = { namespace: 'monitoring', name: 'prometheus' }
export const PROMETHEUS_URL = 'http://prometheus.monitoring.svc:9090'

const CONFIG = {
  global: { scrape_interval: '2s', scrape_timeout: '2s' },
  scrape_configs: [
    {
      job_name: 'model-servers',
      kubernetes_sd_configs: [{ role: 'pod', namespaces: { names: ['llm'] } }],
      relabel_configs: [
        { source_labels: ['__meta_kubernetes_namespace'], target_label: 'namespace' },
        { source_labels: ['__meta_kubernetes_pod_name'], target_label: 'pod' },
      ],
    },
  ],
}

/** Runs Prometheus in a Pod, where it scrapes the Pods in the namespace `llm`. Returns a client. */
export async function deployPrometheus(sandbox) {
  const { kube } = sandbox
  const program = join(await clusterPrograms(), 'prometheus')
  const image = await imageOfProgram(sandbox, program, { 'prometheus.yml': JSON.stringify(CONFIG) })
  const { namespace, name } = at
  await kube.create(Namespace, { metadata: { name: namespace, labels: RESTRICTED } })
  await kube.create(ServiceAccount, { metadata: at })
  await kube.create(ClusterRole, {
    metadata: { name },
    rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['list', 'watch'] }],
  })
  await kube.create(ClusterRoleBinding, {
    metadata: { name },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
    subjects: [{ kind: 'ServiceAccount', ...at }],
  })
  const command = ['prometheus', '--config.file=/opt/prometheus.yml', '--storage.tsdb.path=/tmp/data']
  const port = await deploy(sandbox, at, { image, command }, { port: 9090, path: '/-/ready', serviceAccountName: name })
  return prometheus({ url: new URL(`http://127.0.0.1:${port}`) })
}
