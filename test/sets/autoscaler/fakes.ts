import { once } from 'node:events'
import { createServer } from 'node:http'
import { createServer as createTlsServer } from 'node:https'
import { kind } from 'ebbtide'
import { Pod, Service } from 'ebbtide/kinds'
import { promString } from 'ebbtide/prometheus'
import { waitFor } from 'ebbtide/testing'
import { InferencePool } from '../../../functions/autoscaler/api/kinds.ts'
import { fakeCrd } from '../../support/fake-crd.ts'

/* What cannot run here: vLLM, endpoint pickers, and other projects' CRDs when the real ones are not at hand. */

/** What one server exports after `seconds` at this load, and the endpoint picker's count of requests to it. */
export function vllmMetrics({ namespace, name }, load, seconds) {
  const {
    model,
    kv,
    queue = 0,
    isOld = false,
    blocks,
    avgIn,
    avgOut,
    ttft,
    itl,
    hitRate,
    arrival,
    finished,
    queued,
    awake,
  } = load
  const pod = `namespace="${namespace}",pod="${name}"`
  const own = `${pod},model_name=${promString(model)}`
  const picker = `namespace="${namespace}",pod_name="${name}",${isOld ? '' : 'target_'}model_name=${promString(model)}`
  const series = (metric, value, labels = own) => (value === undefined ? [] : `${metric}{${labels}} ${value}`)
  const growing = (metric, perSecond, labels) => series(metric, perSecond && perSecond * seconds, labels)
  const mean = (metric, value) => (value ? [growing(`${metric}_sum`, value), growing(`${metric}_count`, 1)] : [])
  const cache = isOld ? 'vllm:gpu_prefix_cache' : 'vllm:prefix_cache'
  return [
    series(isOld ? 'vllm:gpu_cache_usage_perc' : 'vllm:kv_cache_usage_perc', kv),
    series('vllm:num_requests_waiting', queue),
    series('vllm:num_requests_running', Math.ceil(kv * 10)),
    series('vllm:engine_sleep_state', awake, `${own},sleep_state="awake"`),
    series('vllm:cache_config_info', blocks && 1, `${pod},num_gpu_blocks="${blocks}",block_size="16"`),
    mean('vllm:request_prompt_tokens', avgIn),
    mean('vllm:request_generation_tokens', avgOut),
    mean('vllm:time_to_first_token_seconds', ttft),
    mean(isOld ? 'vllm:time_per_output_token_seconds' : 'vllm:inter_token_latency_seconds', itl),
    growing(`${cache}_hits_total`, hitRate),
    growing(`${cache}_queries_total`, hitRate && 1),
    growing('vllm:request_success_total', finished),
    growing('inference_extension_scheduler_attempts_total', arrival, `${picker},status="success"`),
    series('inference_extension_flow_control_queue_size', queued, picker),
  ].flat()
}

const Crd = kind()('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { scope: 'Cluster' })

/** Installs a kind: by its real CRD if given, else by one that takes any fields. */
export async function define({ kube }, defined, real = undefined) {
  const scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' }
  const fake = fakeCrd(defined, { status: {}, scale })
  if (await kube.get(Crd, fake.metadata)) return
  await kube.create(Crd, real ?? fake)
  await waitFor(`${defined.kind} to be served`, () => kube.list(defined))
}

/**
 * An InferencePool for pods with these labels, and its endpoint picker: a Service, a ready Pod, and a server on
 * loopback. `queued` holds the models that it reports a queue for.
 */
export async function startPicker({ kube }, { namespace, name, selector, poolKind = InferencePool, tls }) {
  const picker = { queued: new Set(), polls: 0, token: undefined, hangs: false }
  const answer = (request, response) => {
    picker.polls++
    picker.token = request.headers.authorization
    // The releases that have TLS also have the new names.
    const series = tls
      ? `llm_d_epp_flow_control_queue_size{inference_pool="${name}",`
      : 'inference_extension_flow_control_queue_size{'
    const lineOf = (model) => `${series}target_model_name=${promString(model)}} 1\n`
    if (!picker.hangs) response.end([...picker.queued].map(lineOf).join(''))
  }
  const server = tls ? createTlsServer(tls, answer) : createServer(answer)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const metadata = { namespace, name }
  const labels = { picker: name }
  const containers = [
    {
      name: 'epp',
      image: 'epp',
      args: tls && ['--metrics-cert-dir=/tls'],
      ports: [{ name: 'stats', containerPort: server.address().port }],
    },
  ]
  await kube.create(Pod, { metadata: { ...metadata, labels }, spec: { containers } })
  const status = { podIP: '127.0.0.1', podIPs: [{ ip: '127.0.0.1' }], conditions: [{ type: 'Ready', status: 'True' }] }
  const ports = [{ name: 'http-metrics', port: 9090, targetPort: 'stats' }]
  await kube.create(Service, { metadata, spec: { clusterIP: 'None', selector: labels, ports } })
  const spec =
    poolKind === InferencePool
      ? {
          selector: { matchLabels: selector },
          targetPorts: [{ number: 8000 }],
          endpointPickerRef: { name, port: { number: 9002 } },
        }
      : { selector, targetPortNumber: 8000, extensionRef: { name } }
  return Object.assign(picker, {
    /** Where a fake kubelet runs, call it once that has given the Pod an address of its own. */
    async open() {
      await kube.patch(Pod, metadata, { status }, 'status')
      await kube.create(poolKind, { metadata, spec })
    },
    close: () => void server.close().closeAllConnections(),
  })
}
