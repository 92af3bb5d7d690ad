import { forecast } from './forecast/index.ts'
import type { Policy } from './policy.ts'
import { percentage } from './wva/percentage/index.ts'
import { queueing } from './wva/queueing/index.ts'
import { token } from './wva/token/index.ts'

/** The config, the queries, the learned state, `simulate`, `explain` and `doctor` all follow from this list. */
export const POLICIES: readonly Policy[] = [percentage, token, queueing, forecast]

export function policyNamed(name: string): Policy {
  const policy = POLICIES.find((each) => each.name === name)
  if (!policy) throw new Error(`there is no policy ${name}`)
  return policy
}
