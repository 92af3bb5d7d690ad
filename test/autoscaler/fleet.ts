import { ConfigMap, Deployment, Pod } from 'ebbtide/kinds'
import { prometheus, promString } from 'ebbtide/prometheus'
import { waitFor } from 'ebbtide/testing'
import { Agent, request } from 'undici'
import { afterAll, beforeAll } from 'vitest'
import autoscaler from '../../functions/autoscaler/index.ts'
import { VariantAutoscaling } from '../../functions/autoscaler/variant-autoscaling.ts'
import { referenceCrds } from '../support/cases.ts'
import { openServer, seriesIn } from '../support/http.ts'

export const crds = referenceCrds('autoscaler/llmd.ai_variantautoscalings.yaml')
export const SATURATION_MAP = 'wva-saturation-scaling-config'

/** Model servers for a test file: real Deployments and Pods, whose metrics the test sets and real Prometheus scrapes. */
export function useFleet(sandbox) {
  const exposed = new Map()
  let exporter: Awaited<ReturnType<typeof openServer>>
  const fleet = {
    /** The settings that lead to the real Prometheus. */
    get settings() {
      return {
        PROMETHEUS_BASE_URL: fleet.prometheus.url.href,
        PROMETHEUS_CA_CERT_PATH: fleet.prometheus.caFile,
        RUN_SCHEDULES: 'false',
      }
    },

    /** Runs the autoscaler in a namespace of its own, with default thresholds. `cycle` evaluates once. */
    async autoscale({ settings, ...options } = {}) {
      const operator = await sandbox.operate(autoscaler, {
        crds,
        settings: { ...fleet.settings, ...settings },
        ...options,
      })
      await fleet.configure(operator.namespace, { default: 'kvCacheThreshold: 0.8' })
      const cycle = async () => {
        await operator.settled()
        operator.trigger('evaluate')
        await operator.settled()
      }
      return { ...operator, cycle, va: (name) => sandbox.kube.get(VariantAutoscaling, operator.at(name)) }
    },

    configure: (namespace, data) =>
      sandbox.kube.apply(ConfigMap, { metadata: { namespace, name: SATURATION_MAP }, data }),

    async deploy(namespace, name, replicas, nodeSelector = { 'nvidia.com/gpu.product': 'H100' }) {
      const labels = { app: name }
      const template = { metadata: { labels }, spec: { nodeSelector, containers: [{ name: 'vllm', image: 'vllm' }] } }
      await sandbox.kube.apply(Deployment, {
        metadata: { namespace, name },
        spec: { replicas, selector: { matchLabels: labels }, template },
      })
      await waitFor(`${name} to have ${replicas} ready replicas`, async () => {
        const { metadata, status } = await sandbox.kube.get(Deployment, { namespace, name })
        const counts = [status.replicas, status.readyReplicas, status.updatedReplicas]
        return status.observedGeneration === metadata.generation && counts.every((count = 0) => count === replicas)
      })
    },

    declare(namespace, name, spec = {}, metadata = {}) {
      const defaults = { scaleTargetRef: { kind: 'Deployment', name }, modelID: name, maxReplicas: 5 }
      return sandbox.kube.apply(VariantAutoscaling, {
        metadata: { namespace, name, ...metadata },
        spec: { ...defaults, ...spec },
      })
    },

    /** Makes each of a Deployment's pods report this load, and waits until Prometheus has it. */
    async report(namespace, name, { kv, queue = 0, model = name }) {
      const pods = await sandbox.kube.list(Pod, { namespace, labelSelector: `app=${name}` })
      const stamp = Math.random()
      const lines = pods.flatMap(({ metadata }) => {
        const labels = `{namespace="${namespace}",pod="${metadata.name}",model_name=${promString(model)}}`
        return [`vllm:kv_cache_usage_perc${labels} ${kv}`, `vllm:num_requests_waiting${labels} ${queue}`]
      })
      exposed.set(`${namespace}/${name}`, [...lines, `reported{id="${namespace}/${name}"} ${stamp}`])
      await waitFor(
        'Prometheus to scrape',
        async () => (await fleet.client.query(`reported == ${stamp}`)).series.length > 0,
      )
    },

    /** By Prometheus's own count. */
    async queriesAnswered() {
      const dispatcher = new Agent({ connect: { ca: sandbox.plane.tls.cert }, pipelining: 0 })
      const { body } = await request(new URL('/metrics', fleet.prometheus.url), { dispatcher })
      const requests = seriesIn(await body.text(), 'prometheus_http_requests_total')
      return requests.filter(({ handler }) => handler === '/api/v1/query').reduce((sum, { value }) => sum + value, 0)
    },

    /** A Deployment, its VariantAutoscaling and its load, in one step. */
    async serve(namespace, name, replicas, load, spec = {}) {
      await Promise.all([fleet.deploy(namespace, name, replicas), fleet.declare(namespace, name, spec)])
      await fleet.report(namespace, name, { model: spec.modelID, ...load })
    },
  }
  beforeAll(async () => {
    exporter = await openServer((_request, response) => response.end(`${[...exposed.values()].flat().join('\n')}\n`))
    const scrapeConfigs = [{ job_name: 'vllm', static_configs: [{ targets: [new URL(exporter.url).host] }] }]
    ;[fleet.prometheus] = await Promise.all([
      sandbox.prometheus({ scrapeConfigs }),
      sandbox.install(autoscaler, { crds }),
    ])
    fleet.client = prometheus(fleet.prometheus)
  })
  afterAll(async () => {
    exporter?.close()
    await fleet.client?.close()
  })
  return fleet
}

export const decisionOf = (va) => va.status?.desiredOptimizedAlloc?.numReplicas
