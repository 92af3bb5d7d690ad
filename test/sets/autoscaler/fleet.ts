import { ConfigMap, Deployment, Pod } from 'ebbtide/kinds'
import { prometheus } from 'ebbtide/prometheus'
import { waitFor } from 'ebbtide/testing'
import { afterAll, beforeAll } from 'vitest'
import { ModelAutoscaler } from '../../../functions/autoscaler/api/model-autoscaler.ts'
import { VariantAutoscaling } from '../../../functions/autoscaler/api/variant-autoscaling.ts'
import autoscaler from '../../../functions/autoscaler/index.ts'
import { crdOf } from '../../../runtime/manifests/crd.ts'
import { referenceCrds } from '../../support/cases.ts'
import { openServer, scrape } from '../../support/http.ts'
import { queriesCounted } from '../../support/series.ts'
import { vllmMetrics } from './fakes.ts'

export const RATE_WINDOW = '3s'
const ofWva = referenceCrds('autoscaler/llmd.ai_variantautoscalings.yaml')
export const crds = ofWva && [...ofWva, crdOf(ModelAutoscaler, ModelAutoscaler.definition)]
export const SATURATION_MAP = 'wva-saturation-scaling-config'

/** Model servers for a test file: real Deployments and Pods, whose metrics the test sets and real Prometheus scrapes. */
export function useFleet(sandbox, { mutualTls = false, ruleFiles = [], otherScrapes = () => [] } = {}) {
  const exposed = new Map()
  let exporter: Awaited<ReturnType<typeof openServer>>
  const createdAt = Date.now()
  const fleet = {
    /** The settings that lead to the real Prometheus. */
    get settings() {
      return {
        PROMETHEUS_BASE_URL: fleet.prometheus.url.href,
        PROMETHEUS_CA_CERT_PATH: fleet.prometheus.caFile,
        ...(mutualTls && {
          PROMETHEUS_CLIENT_CERT_PATH: fleet.prometheus.caFile,
          PROMETHEUS_CLIENT_KEY_PATH: fleet.prometheus.keyFile,
        }),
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

    configure: (namespace, data, name = SATURATION_MAP) =>
      sandbox.kube.apply(ConfigMap, { metadata: { namespace, name }, data }),

    async deploy(
      namespace,
      name,
      replicas,
      nodeSelector = { 'nvidia.com/gpu.product': 'H100' },
      { container, volumes } = {},
    ) {
      const labels = { app: name }
      const template = {
        metadata: { labels },
        spec: {
          nodeSelector,
          containers: [{ name: 'vllm', image: 'vllm', resources: { limits: { 'nvidia.com/gpu': '1' } }, ...container }],
          volumes,
        },
      }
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

    /**
     * Makes each of a workload's pods report this load, and waits until Prometheus has it. With `withRates`, until it
     * has had it for a whole `RATE_WINDOW`. `load` may be a function of the pod's index.
     */
    async report(namespace, name, load, { withRates = false, isExact = false, metrics = vllmMetrics } = {}) {
      const listed = await sandbox.kube.list(Pod, { namespace, labelSelector: `app=${name}` })
      const pods = listed.filter(({ status }) => status.podIP)
      const [stamp, startedAt] = [Math.random(), Date.now()]
      exposed.set(`${namespace}/${name}`, () => {
        const now = Date.now()
        const seconds = (now - (isExact ? createdAt : startedAt)) / 1000
        const linesOf = ({ metadata }, index) =>
          metrics(metadata, { model: name, ...(typeof load === 'function' ? load(index) : load) }, seconds)
        // Prometheus dates a sample by the start of its scrape, so a late answer would raise a rate. These carry their
        // own time, and so also outlast their removal.
        return [
          ...pods.flatMap(linesOf).map((line) => (isExact ? `${line} ${now}` : line)),
          `reported{stamp="${stamp}"} 1`,
        ]
      })
      const query = `count_over_time(reported{stamp="${stamp}"}[1m]) > ${withRates ? 3 : 0}`
      await waitFor('Prometheus to scrape', async () => (await fleet.client.query(query)).series.length > 0)
    },

    queriesAnswered: () => queriesCounted(fleet.prometheus, sandbox.plane.tls.cert),

    /** A Deployment, its VariantAutoscaling and its load, in one step. */
    async serve(namespace, name, replicas, load, spec = {}, options = {}) {
      await Promise.all([
        fleet.deploy(namespace, name, replicas, undefined, options),
        fleet.declare(namespace, name, spec),
      ])
      await fleet.report(namespace, name, { model: spec.modelID ?? name, ...load }, options)
    },
  }
  beforeAll(async () => {
    exporter = await openServer((_request, response) =>
      response.end(`${[...exposed.values()].flatMap((lines) => lines()).join('\n')}\n`),
    )
    const scrapeConfigs = [
      { job_name: 'vllm', static_configs: [{ targets: [new URL(exporter.url).host] }] },
      ...(await otherScrapes()),
    ]
    ;[fleet.prometheus] = await Promise.all([
      sandbox.prometheus({ scrapeConfigs, mutualTls, ruleFiles }),
      sandbox.install(autoscaler, { crds }),
    ])
    fleet.client = prometheus({ ...fleet.prometheus, certFile: fleet.prometheus.caFile })
  })
  afterAll(async () => {
    exporter?.close()
    await fleet.client?.close()
  })
  return fleet
}

export const decisionOf = (va) => va.status?.desiredOptimizedAlloc?.numReplicas

export const desired = async (operator) =>
  Object.fromEntries(
    (await scrape(operator, 'wva_desired_replicas')).map(({ variant_name, value }) => [variant_name, value]),
  )
