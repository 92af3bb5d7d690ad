import { boundsOf, driversAmong, type Scaler } from '../../cluster/scalers.ts'
import type { Fleet } from '../../declarations/fleet.ts'
import { isInCharge, isInShadow, type Variant } from '../../model/variant.ts'
import { desiredReplicas } from '../../publish/gauges.ts'
import { desired } from '../../publish/model-gauges.ts'
import type { Finding } from './finding.ts'

export interface Wiring {
  readonly fleet: Fleet
  readonly actsDirectly: boolean
  /** How many series of the two gauges Prometheus has, by their labels joined as in a variant's id; or why it could not say. */
  readonly gauges: ReadonlyMap<string, number> | string
}

export const [GAUGE, SHADOW_GAUGE] = [desiredReplicas.name, desired.name]

const SCRAPE_THE_BRIDGE = 'Set METRICS_BIND_ADDRESS, and have Prometheus scrape the bridge'

/** Whether each variant's decisions have a way to its workload. */
export function checkWiring({ fleet: { members, scalers }, actsDirectly, gauges }: Wiring): Finding[] {
  if (!scalers)
    return [
      {
        check: 'hpa',
        subject: 'HPAs',
        problem: 'HPAs or ScaledObjects could not be listed',
        fix: 'Grant the RBAC permission to list them',
      },
    ]
  const driversOf = driversAmong(scalers)
  return members.flatMap(({ source, variant }) => {
    if (!variant) return []
    const { model, namespace, name, id } = variant
    const seriesOf = (key: string): number | undefined =>
      typeof gauges === 'string' ? undefined : (gauges.get(key) ?? 0)
    const isDirect = model?.isDirect ?? (actsDirectly && source.directActuation !== undefined)
    const faults = isInCharge(variant)
      ? wiringFaults(variant, driversOf(variant), isDirect, seriesOf(`${namespace}/${name}`))
      : onlookerFaults(variant, seriesOf(id))
    return faults.map(([problem, fix]): Finding => ({ check: 'hpa', subject: variant.id, problem, fix }))
  })
}

type Fault = readonly [problem: string, fix: string]

/** Another scaler is no fault in shadow, where it is what the model is compared with. */
function onlookerFaults(variant: Variant, series: number | undefined): Fault[] {
  const { rival, name } = variant
  if (rival && variant.model?.askedMode === 'Active')
    return [[`${name} is left alone, as ${rival}`, 'Stop that to hand the workload over, or set mode: Shadow']]
  return isInShadow(variant) && series === 0
    ? [[`Prometheus has no ${SHADOW_GAUGE} for it, so there will be nothing to compare`, SCRAPE_THE_BRIDGE]]
    : []
}

function wiringFaults(
  { name, min, max, model }: Variant,
  drivers: readonly Scaler[],
  isDirect: boolean,
  series: number | undefined,
): Fault[] {
  const [driver, second] = drivers
  if (!driver)
    return isDirect
      ? []
      : [
          [
            'nothing applies its decisions',
            `Add an HPA or a ScaledObject, or set ${model ? 'actuation: Direct' : 'DIRECT_ACTUATION=true'}`,
          ],
        ]
  const named = `${driver.kind} ${driver.metadata.name}`
  if (isDirect) return [[`${named} drives the target, so direct actuation is refused`, `Delete ${named}`]]
  const { spec = {} } = driver
  const { min: low, max: high } = boundsOf(driver)
  // An HPA names the gauge in a selector and KEDA in a query, so both are searched as text.
  const words = JSON.stringify(spec, (key, value) => (key === 'scaleTargetRef' ? undefined : value)).split(/[^\w.-]+/)
  const inactive = 'maxReplicas' in spec && 'status' in driver ? inactiveReason(driver.status) : undefined
  const rules: [isBroken: boolean, ...Fault][] = [
    [second !== undefined, `${named} and ${second?.kind} ${second?.metadata.name} both drive the target`, 'Delete one'],
    [
      !words.includes(GAUGE) || !words.includes(name),
      `${named} does not read ${GAUGE} for this variant`,
      `Give it that metric, with variant_name ${name}`,
    ],
    [
      low > Math.max(min, 1) || high < max,
      `${named} allows ${low} to ${high} replicas, and the variant ${min} to ${max}`,
      'Give both the same bounds',
    ],
    [inactive !== undefined, `${named} is not active: ${inactive}`, "Check the metrics adapter's rule for the gauge"],
    [series === 0, `Prometheus has no ${GAUGE} for it`, SCRAPE_THE_BRIDGE],
    [
      (series ?? 0) > 1,
      `Prometheus has ${series} series of ${GAUGE} for it, which an HPA adds up`,
      'Scrape the bridge once, and stop any other autoscaler',
    ],
  ]
  return rules.filter(([isBroken]) => isBroken).map(([, problem, fix]) => [problem, fix])
}

function inactiveReason(
  status: { conditions?: { type: string; status: string; reason?: string }[] } | undefined,
): string | undefined {
  const active = status?.conditions?.find(({ type }) => type === 'ScalingActive')
  // An HPA is inactive while its target is at zero.
  return active?.status === 'False' && active.reason !== 'ScalingDisabled' ? active.reason : undefined
}
