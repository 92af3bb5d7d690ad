export const NOW = '2026-03-10T12:00:00Z'
const LONG_AGO = '2026-02-01T00:00:00Z'
export const later = (seconds) => new Date(Date.parse(NOW) + seconds * 1000).toISOString().replace('.000', '')

const target = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'oven' }

export const metric = (container, name, averageUtilization) => ({
  type: 'ContainerResource',
  containerResource: { container, name, target: { type: 'Utilization', averageUtilization } },
})

export const container = (name, requests) => ({ name, image: `example.test/${name}`, resources: { requests } })
export const policy = (cpu, memory, containerName = 'web') => [{ containerName, policy: { cpu, memory } }]

export const template = (...containers) => ({ metadata: { labels: { app: 'oven' } }, spec: { containers } })

export const HEALTHY = {
  desiredReplicas: 8,
  conditions: [{ type: 'ScalingActive', status: 'True', reason: 'ValidMetricFound', lastTransitionTime: LONG_AGO }],
  currentMetrics: [
    {
      type: 'ContainerResource',
      containerResource: { container: 'web', name: 'cpu', current: { averageUtilization: 61, averageValue: '610m' } },
    },
  ],
}

export const recommending = (cpu, memory) => ({
  conditions: [{ type: 'RecommendationProvided', status: 'True' }],
  recommendation: {
    containerRecommendations: [{ containerName: 'web', target: { cpu, memory }, upperBound: { cpu, memory } }],
  },
})

/** A Tortoise that has learned all it needs, and its objects. The recommended target is 90 %, and the requests fit. */
export function working(change = (_given) => {}) {
  const slot = (value) => [{ from: 0, to: 24, timezone: 'UTC', value, updatedAt: NOW }]
  const phase = () => ({ phase: 'Working', lastTransitionTime: LONG_AGO })
  const given = structuredClone({
    tortoise: {
      metadata: { name: 'oven' },
      spec: { targetRefs: { scaleTargetRef: { ...target } }, updateMode: 'Auto', deletionPolicy: 'NoDelete' },
      status: {
        tortoisePhase: 'Working',
        autoscalingPolicy: policy('Horizontal', 'Vertical'),
        containerResourcePhases: [{ containerName: 'web', resourcePhases: { cpu: phase(), memory: phase() } }],
        targets: {
          horizontalPodAutoscaler: 'tortoise-hpa-oven',
          scaleTargetRef: { ...target },
          verticalPodAutoscalers: [{ name: 'tortoise-monitor-oven', role: 'Monitor' }],
        },
        conditions: {
          containerResourceRequests: [{ containerName: 'web', resource: { cpu: '1', memory: '1000Mi' } }],
          tortoiseConditions: [],
        },
        recommendations: { horizontal: { minReplicas: slot(4), maxReplicas: slot(16) } },
      },
    },
    deployment: {
      metadata: { name: 'oven' },
      spec: {
        replicas: 8,
        selector: { matchLabels: { app: 'oven' } },
        template: template(container('web', { cpu: '1', memory: '1000Mi' })),
      },
    },
    hpa: {
      metadata: { name: 'tortoise-hpa-oven' },
      spec: { scaleTargetRef: { ...target }, minReplicas: 4, maxReplicas: 16, metrics: [metric('web', 'cpu', 70)] },
      status: HEALTHY,
    },
    vpa: {
      metadata: { name: 'tortoise-monitor-oven' },
      spec: { targetRef: { ...target }, updatePolicy: { updateMode: 'Off' } },
      status: recommending('800m', '850Mi'),
    },
  })
  change(given)
  return given
}

/** A Deployment, and a Tortoise that has never been reconciled. */
export function fresh(change = (_given) => {}) {
  const { tortoise, deployment } = working()
  const given = { tortoise: { metadata: tortoise.metadata, spec: tortoise.spec }, deployment }
  change(given)
  return given
}

const ownedBy = (kind, name) => [{ apiVersion: 'apps/v1', kind, name, uid: crypto.randomUUID(), controller: true }]

export const replicaSet = () => ({
  metadata: { name: 'oven-1', ownerReferences: ownedBy('Deployment', 'oven') },
  spec: working().deployment.spec,
})

export const pod = (owner = 'oven-1', kind = 'ReplicaSet') => ({
  metadata: { generateName: 'oven-', ownerReferences: ownedBy(kind, owner) },
  spec: working().deployment.spec.template.spec,
})

export const conditionOf = (tortoise, type) =>
  tortoise.status?.conditions?.tortoiseConditions?.find((condition) => condition.type === type)
export const restartedAt = ({ spec }) => spec.template.metadata.annotations?.['kubectl.kubernetes.io/restartedAt']
export const targetsOf = ({ spec }) => spec.metrics.map((each) => each.containerResource?.target.averageUtilization)
export const boundsOf = ({ spec }) => [spec.minReplicas, spec.maxReplicas]
