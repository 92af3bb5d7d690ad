import { type Context, settings, type Tool, tool } from 'ebbtide'
import { z } from 'zod'
import { ModelAutoscaler } from '../../api/model-autoscaler.ts'
import { DAY_MS } from '../../model/memory.ts'
import { scopeSettings } from '../../settings.ts'
import { History, type HistoryEntry, readHistory } from '../../store/history.ts'
import { counted } from '../simulate/window.ts'
import { alignColumns } from '../table.ts'
import { findModel, MODEL_ARGUMENT, nameOf } from './find.ts'

const RATE = 'requests/s'

/** Every figure that a decision has. Those with a label are shown as text, in this order. */
const FIGURES: Readonly<Record<string, readonly [unit: string, label?: string]>> = {
  arrivalRate: [RATE, 'arriving'],
  expectedRate: [RATE, 'expected'],
  demand: [RATE, 'needed'],
  supply: [RATE, 'ready for'],
  capacityPerReplica: [RATE, 'one replica'],
  backlog: ['requests', 'waiting'],
  recentAttainment: ['share', 'attainment'],
  startupSeconds: ['s', 'start-up'],
  ...{ loading: [RATE], recentPeak: [RATE], required: [RATE], spare: [RATE], scatter: [RATE] },
  ...{ requestRate: [RATE], missedRate: [RATE], attainment: ['share'], margin: ['scatters'] },
}

function describeFigures({ figures }: HistoryEntry): string {
  const shown = Object.entries(FIGURES).flatMap(([name, [unit, label]]) => {
    const value = figures[name]
    if (!label || value === undefined) return []
    return unit === 'share'
      ? `${label} ${(100 * value).toFixed(1)} %`
      : `${label} ${Number(value.toPrecision(3))} ${unit}`
  })
  return shown.join(', ')
}

const timeOf = ({ at }: HistoryEntry): string => new Date(at).toISOString().slice(0, 19).replace('T', ' ')

function formatHistory(entries: readonly HistoryEntry[]): string[] {
  const rows = entries.map((entry) => {
    const { mode, variant, from, to, message } = entry
    // A message may quote a Pod's status or a schedule's name.
    return [timeOf(entry), mode, variant, from === to ? `${to}` : `${from} → ${to}`, message.replace(/\p{Cc}/gu, ' ')]
  })
  const [header = '', ...lines] = alignColumns([['TIME (UTC)', 'MODE', 'VARIANT', 'REPLICAS', 'REASON'], ...rows])
  const figures = entries.map(describeFigures)
  return [header, ...lines.flatMap((line, index) => (figures[index] ? [line, `    ${figures[index]}`] : line))]
}

export const history: Tool = tool({
  summary: "list a ModelAutoscaler's decisions of the last day, with their figures; writes nothing",
  argument: MODEL_ARGUMENT,
  uses: { reads: [ModelAutoscaler], state: [History], settings: settings({ instance: scopeSettings.fields.instance }) },
  options: z.object({}),
  async run({ argument }, c: Pick<Context<typeof ModelAutoscaler>, 'list' | 'state' | 'now'>) {
    const model = await findModel(c, argument)
    const all = await readHistory(c, model.metadata)
    if (all.length === 0 && model.status?.mode)
      throw new Error(
        `no history of ${nameOf(model)} was found: give the autoscaler's --namespace and --controller-instance`,
      )
    const entries = all.filter(({ at }) => c.now().getTime() - at <= DAY_MS)
    const heading = `${nameOf(model)}: ${counted(entries.length, 'decision')} in the last day.`
    const lines = entries.length > 0 || all.length === 0 ? [heading] : [`${heading} The last one before that:`]
    if (all.length > 0) lines.push('', ...formatHistory(entries.length > 0 ? entries : all.slice(-1)))
    return {
      text: lines.join('\n'),
      json: {
        model: nameOf(model),
        decisions: entries.map(({ at, uid: _, ...entry }) => ({ time: new Date(at).toISOString(), ...entry })),
        units: Object.fromEntries(Object.entries(FIGURES).map(([name, [unit]]) => [name, unit])),
      },
    }
  },
})
