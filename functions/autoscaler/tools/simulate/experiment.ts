import { secondsPerToken } from './exporter.ts'
import type { Fleet } from './fleet.ts'
import type { Load, Request } from './load.ts'

/** What a request must meet. */
export interface Goal {
  readonly ttftGoalSeconds: number
  /** For the mean time between its tokens. */
  readonly itlGoalSeconds?: number | undefined
}

export interface Experiment extends Goal {
  readonly load: Load
  readonly fleet: Fleet
  /** With it, the goal is an objective, which `forecast` is given. */
  readonly attainment?: number | undefined
  /** Requests and GPUs before this are left out of the score. */
  readonly warmUpSeconds?: number | undefined
}

export function isMissed(
  { ttftGoalSeconds, itlGoalSeconds }: Goal,
  request: Request,
  finishedAt: number,
  firstTokenAt: number,
): boolean {
  return (
    firstTokenAt - request.at > ttftGoalSeconds ||
    (itlGoalSeconds !== undefined && secondsPerToken(request, finishedAt, firstTokenAt) > itlGoalSeconds)
  )
}
