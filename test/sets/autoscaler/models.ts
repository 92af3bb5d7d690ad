import { Deployment, HorizontalPodAutoscaler } from 'ebbtide/kinds'
import { ModelAutoscaler } from '../../../functions/autoscaler/api/model-autoscaler.ts'
import autoscaler from '../../../functions/autoscaler/index.ts'
import { crds, RATE_WINDOW } from './fleet.ts'

export const OBJECTIVE = { timeToFirstToken: '2s' }
/** One replica's load: full, with a queue, and nearly unused. */
export const FULL = { model: 'org/chat', kv: 1, queue: 20, finished: 2, blocks: 100 }
export const LIGHT = { model: 'org/chat', kv: 0.05, finished: 0.1, blocks: 100 }

/** Helpers for tests of ModelAutoscalers, beside a `useFleet`. */
export function modelsIn(sandbox, fleet) {
  return {
    /** Runs the autoscaler in a namespace of its own, with no ConfigMap. */
    async autoscale({ settings, ...options } = {}) {
      const all = { ...fleet.settings, SATURATION_WINDOW: RATE_WINDOW, GLOBAL_OPT_INTERVAL: '1s', ...settings }
      const operator = await sandbox.operate(autoscaler, { crds, settings: all, ...options })
      const { at, namespace } = operator
      return {
        ...operator,
        env: { ...all, KUBECONFIG: sandbox.kubeconfig, POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace },
        async cycle() {
          await operator.settled()
          operator.trigger('evaluate')
          await operator.settled()
        },
        async serve(name, replicas, load) {
          await fleet.deploy(namespace, name, replicas)
          await fleet.report(namespace, name, load, { withRates: true, isExact: true })
        },
        async declare(name, spec) {
          await sandbox.kube.apply(ModelAutoscaler, { metadata: at(name), spec: { objective: OBJECTIVE, ...spec } })
          await operator.settled()
        },
        model: (name) => sandbox.kube.get(ModelAutoscaler, at(name)),
        replicas: async (name) => (await sandbox.kube.get(Deployment, at(name))).spec.replicas,
        scale: (name, replicas) => sandbox.kube.patch(Deployment, at(name), { spec: { replicas } }, 'scale'),
        addHpa: (name, spec = {}) =>
          sandbox.kube.create(HorizontalPodAutoscaler, {
            metadata: at(name),
            spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, maxReplicas: 6, ...spec },
          }),
      }
    },
  }
}
