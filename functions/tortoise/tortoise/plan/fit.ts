import type { Container } from 'ebbtide/types/core/v1'
import type { Config } from '../../config/config.ts'
import { amountLike, milli, roundedDown, unitOf } from './amounts.ts'
import {
  breachOf,
  type Constraints,
  isSidecar,
  limitCeiling,
  runningContainers,
  type SizedSpec,
} from './constraints.ts'
import { RESOURCES, type Resource, requestOf, withRequest } from './pairs.ts'
import { resize } from './resize.ts'
import type { Requests } from './state.ts'

export interface Fitted {
  readonly spec: SizedSpec
  readonly requests: Requests
  /** What kept a request from being as wanted. */
  readonly limitedBy: string | undefined
}

/** Moves a Pod's requests from what it declares towards what is wanted, as far as the API server would admit. */
export function fitPod(given: SizedSpec, wanted: Requests, config: Config, constraints: Constraints): Fitted {
  const sized = (requests: Requests): SizedSpec => {
    const one = (container: Container): Container =>
      resize(container, requests, config, (resource, request) => limitCeiling(given, constraints, resource, request))
    const initContainers = given.initContainers?.map((each) => (isSidecar(each) ? one(each) : each))
    return { ...given, containers: given.containers.map(one), ...(initContainers && { initContainers }) }
  }
  let requests = wanted
  let limitedBy: string | undefined
  for (const resource of RESOURCES) {
    const breach = breachOf(sized(requests), resource, constraints)
    // A Pod that is refused as it was declared gains nothing by going back.
    if (!breach || breachOf(given, resource, constraints)) continue
    limitedBy ??= breach
    requests = nearestAdmitted(given, requests, resource, (trial) => !breachOf(sized(trial), resource, constraints))
  }
  const spec = sized(requests)
  // The config's floors for limits apply even to requests that stay as declared.
  const isWorse = RESOURCES.some((each) => breachOf(spec, each, constraints) && !breachOf(given, each, constraints))
  return { spec: isWorse ? given : spec, requests, limitedBy }
}

function nearestAdmitted(
  given: SizedSpec,
  wanted: Requests,
  resource: Resource,
  isAdmitted: (trial: Requests) => boolean,
): Requests {
  const moves = runningContainers(given).flatMap(({ name, resources }) => {
    const pair = { container: name, resource }
    const [from, to] = [resources?.requests?.[resource], requestOf(wanted, pair)]
    return from === undefined || to === undefined ? [] : { pair, from, to, growth: milli(to) - milli(from) }
  })
  let requests = moves.reduce((all, { pair, from }) => withRequest(all, pair, from), wanted)
  // Requests that shrink go first, and make room for the others.
  for (const { pair, from, to } of moves.toSorted((a, b) => a.growth - b.growth)) {
    const at = (thousandths: number): Requests => withRequest(requests, pair, amountLike(from, thousandths))
    let [good, bad] = [milli(from), milli(to)]
    if (isAdmitted(at(bad))) good = bad
    while (Math.abs(bad - good) >= 2 * unitOf(resource)) {
      const middle = roundedDown(resource, (good + bad) / 2)
      // Beyond 2^53 there may be no number between the two.
      if (middle === good || middle === bad) break
      if (isAdmitted(at(middle))) good = middle
      else bad = middle
    }
    requests = at(good)
  }
  return requests
}
