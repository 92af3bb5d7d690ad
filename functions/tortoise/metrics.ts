import { counter, gauge } from 'ebbtide'

const TORTOISE = ['tortoise_name', 'namespace'] as const
const HPA = [...TORTOISE, 'hpa_name'] as const
const CONTROLLER = [...TORTOISE, 'controller_name', 'controller_kind'] as const
const CONTAINER = [...CONTROLLER, 'container_name'] as const

type Gauge<Labels extends readonly string[]> = ReturnType<typeof gauge<Labels[number]>>

export interface HpaGauges {
  readonly target: Gauge<[...typeof HPA, 'container_name', 'resource_name']>
  readonly min: Gauge<typeof HPA>
  readonly max: Gauge<typeof HPA>
}

function hpaGauges(stage: string, meaning: string): HpaGauges {
  const labels = [...HPA, 'container_name', 'resource_name'] as const
  return {
    target: gauge(`${stage}_hpa_utilization_target`, `The target utilization ${meaning}`, labels),
    min: gauge(`${stage}_hpa_minreplicas`, `The minReplicas ${meaning}`, HPA),
    max: gauge(`${stage}_hpa_maxreplicas`, `The maxReplicas ${meaning}`, HPA),
  }
}

export const ACTUAL_HPA = hpaGauges('actual', 'that the HPA was found with')
export const PROPOSED_HPA = hpaGauges('proposed', 'that is recommended')
export const APPLIED_HPA = hpaGauges('applied', 'that the HPA was given')
export const NET_HPA = {
  min: gauge('net_hpa_minreplicas', 'The applied minReplicas minus the proposed', [...HPA, 'kube_deployment']),
  max: gauge('net_hpa_maxreplicas', 'The applied maxReplicas minus the proposed', [...HPA, 'kube_deployment']),
}

export const PROPOSED_REQUEST = {
  cpu: gauge('proposed_cpu_request', 'The recommended request, in millicores', CONTAINER),
  memory: gauge('proposed_memory_request', 'The recommended request, in bytes', CONTAINER),
}
export const APPLIED_REQUEST = {
  cpu: gauge('applied_cpu_request', 'The request that new Pods get, in millicores', CONTAINER),
  memory: gauge('applied_memory_request', 'The request that new Pods get, in bytes', CONTAINER),
}
export const NET_REQUEST = {
  cpu: gauge('net_cpu_request', 'What the last change of requests saved, in millicores', CONTAINER, { held: true }),
  memory: gauge('net_memory_request', 'What the last change of requests saved, in millibytes', CONTAINER, {
    held: true,
  }),
}

export const INCREASES = counter('increase_apply_counter', 'Requests and replica bounds that were raised', TORTOISE)
export const DECREASES = counter('decrease_apply_counter', 'Requests and replica bounds that were lowered', TORTOISE)

export const TORTOISE_NUMBER = gauge('tortoise_number', '1 for the mode and phase that a Tortoise is in', [
  ...CONTROLLER,
  'update_mode',
  'tortoise_phase',
])

export const GLOBAL_DISABLE_MODE = gauge('tortoise_global_disable_mode', '1 while GlobalDisableMode is on')

export const TORTOISE_METRICS = [
  ...[ACTUAL_HPA, PROPOSED_HPA, APPLIED_HPA].flatMap(({ target, min, max }) => [target, min, max]),
  ...Object.values(NET_HPA),
  ...[PROPOSED_REQUEST, APPLIED_REQUEST, NET_REQUEST].flatMap(({ cpu, memory }) => [cpu, memory]),
  INCREASES,
  DECREASES,
  TORTOISE_NUMBER,
]
