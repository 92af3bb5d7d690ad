import { groupBy } from 'ebbtide'
import type { Figures } from '../../model/decision.ts'
import { type Reason, reasons } from '../../model/reason.ts'
import { type ObservedVariant, orZero } from '../../model/sample.ts'
import type { ServerTraits } from '../../model/server.ts'
import { sum } from '../../model/sum.ts'
import { isInShadow, type Role, roleKey } from '../../model/variant.ts'
import { gapInPickerQueue } from '../picker-queue.ts'
import type { Policy } from '../policy.ts'
import { demands, paces } from './learned.ts'
import { assumedWithoutHistograms, lackedHistograms } from './objective/histograms.ts'
import { attainments, budgets, outlooks, surges, throughputs } from './objective/learned.ts'
import { learnPace } from './pace.ts'
import { type ForecastSettings, forecastSettings } from './settings.ts'
import { type RoleForecast, sizeRole } from './size.ts'

const because = reasons({
  NoRates: ({ variant, series }: { variant: string; series: string[] }) =>
    `a replica of ${variant} has no rate of ${series.join(' or ')}`,
  NoLengths: ({ server }: { server: string }) =>
    `${server} reports no token counts, so prompts are assumed to be five times as long as answers`,
})

/** Sizes each role of a model, in requests a second, for the demand expected when a replica started now would be ready. */
export const forecast: Policy<ForecastSettings> = {
  name: 'forecast',
  unit: 'requests a second',
  settings: forecastSettings,
  signals: [
    ...(['served', 'growth', 'meanKv', 'meanRunning', 'waiting', 'lastArrivals', 'lastInterval'] as const),
    ...(['avgIn', 'avgOut', 'hitRate', 'slots', 'queuedRequests'] as const),
  ],
  moreSignals: ({ timeToFirstToken, timeBetweenTokens }) => [
    ...(timeToFirstToken ? (['recentIn', 'itl', 'ttftBuckets'] as const) : []),
    ...(timeBetweenTokens ? (['itlBuckets'] as const) : []),
  ],
  learns: [paces, demands, throughputs, outlooks, budgets, surges, attainments],
  delaysShrinking: true,
  missingFrom: (sample, server, signals) => [
    ...(sample.flow ? [] : seriesForRates(server)),
    ...lackedHistograms(sample, server, signals),
  ],
  assumes: ({ variant: { server }, samples }, signals) => [
    ...(server.series.outputLength || server.series.generatedTokens
      ? []
      : [because.NoLengths({ server: server.name })]),
    ...assumedWithoutHistograms(samples, server, signals),
  ],

  decide({ members, reading, gap: observedGap }, settings, cycle) {
    const { queuedRequests } = reading
    const gap = observedGap ?? gapInPickerQueue({ queuedRequests }) ?? gapInFlows(members)
    for (const member of members) {
      const { id } = member.variant
      cycle.notes(paces).set(id, learnPace(cycle.known(paces).get(id), member, cycle))
    }

    const roles = new Map<Role, RoleForecast>()
    const capacity = new Map<string, number>()
    const figures = new Map<string, Figures>()
    const isSplit = members.some(({ variant }) => variant.target.role === 'prefill')
    const isShadow = members.some(({ variant }) => isInShadow(variant))
    const circumstances = { queued: orZero(queuedRequests), isComplete: !gap, isSplit, isShadow }
    for (const [key, group] of groupBy(members, ({ variant }) => roleKey(variant))) {
      const sized = sizeRole(settings, { key, members: group, ...circumstances }, cycle)
      for (const member of group) {
        roles.set(member.variant.target.role, sized)
        capacity.set(member.variant.name, sized.capacityOf(member))
        figures.set(member.variant.name, sized.figures)
      }
    }
    const total = (field: 'required' | 'spare' | 'supply' | 'demand'): number =>
      sum([...roles.values()], (role) => role[field])
    return {
      analysis: {
        required: total('required'),
        spare: total('spare'),
        supply: total('supply'),
        demand: total('demand'),
        capacity,
        roles: roles.size > 1 ? roles : undefined,
      },
      gap,
      figures,
      outOfReach: [...roles.values()].find((role) => role.outOfReach)?.outOfReach,
      weight: settings.priority,
      stalled: new Set([...roles.values()].flatMap((role) => role.stalled.map(({ variant }) => variant.name))),
    }
  },
}

function gapInFlows(members: readonly ObservedVariant[]): Reason | undefined {
  const blind = members.find(({ samples }) => samples.some(({ flow }) => !flow))
  return blind && because.NoRates({ variant: blind.variant.name, series: seriesForRates(blind.variant.server) })
}

function seriesForRates({ series }: ServerTraits): string[] {
  return [series.finished ?? series.generatedTokens, series.running].filter((name) => name !== undefined)
}
