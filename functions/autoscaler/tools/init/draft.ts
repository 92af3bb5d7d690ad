import { controllerOf, formatDuration, type InputOf } from 'ebbtide'
import { ModelAutoscaler } from '../../api/model-autoscaler.ts'
import { boundsOf } from '../../cluster/scalers.ts'
import { instanceLabels } from '../../cluster/scope.ts'
import { DECLARED_LABELS } from '../../cluster/workloads.ts'
import type { Config } from '../../config/config.ts'
import { Reason } from '../../model/reason.ts'
import { clamp, DEFAULT_COST } from '../../model/variant.ts'
import { cooldownOf, schedulesIn } from './keda.ts'
import type { Found } from './survey.ts'

type Spec = InputOf<typeof ModelAutoscaler>['spec']

/** An object to print, and what its reader should know. */
export interface Draft {
  readonly object?: object
  readonly notes: readonly string[]
}

export interface Circumstances {
  readonly config: Config
  readonly instance: string | undefined
  /** How long its present Pods took to become ready. */
  startupOf(found: Found): number | undefined
}

const GUESSED = { timeToFirstToken: '2s', attainment: 0.95 }
const LEAST_GUESSED_MAX = 4
const RETENTIONS = { min: 1000, max: 86_400_000 }

/** The bounds that hold today. A declaration's and a scaler's both do. */
function boundsFor({ declaration, drivers, running }: Found): { min: number; max: number; isGuessed: boolean } {
  const given = [...drivers.map(boundsOf), ...(declaration && !declaration.isMaxAssumed ? [declaration] : [])]
  const guessed = Math.max(LEAST_GUESSED_MAX, 2 * (running?.variant.target.specReplicas ?? 0))
  const max = clamp(given.length > 0 ? Math.min(...given.map((each) => each.max)) : guessed, { min: 1, max: 10_000 })
  // An HPA's minimum of 1 is as low as most clusters allow, so a declaration's 0 beside it is what was meant.
  const floors = drivers.map((driver) => (cooldownOf(driver) === undefined ? boundsOf(driver).min : 0))
  const min = Math.max(declaration?.min ?? 0, ...floors.filter((floor) => !declaration || floor > 1))
  return { min: Math.min(min, max), max, isGuessed: given.length === 0 }
}

/** What WVA's ConfigMaps say of a model that is declared to it. */
function configured([first]: readonly Found[], config: Config): Partial<Spec> & { readonly retentionMs?: number } {
  const model = first?.declaration
  if (!model) return {}
  const thresholds = config.thresholds(model)
  const numberIn = (field: string): number =>
    thresholds instanceof Reason ? 0 : Number(Reflect.get(thresholds, field))
  const { ttft = 0, itl = 0 } = config.queueing(model).targets ?? {}
  const [firstMs, betweenMs] = [numberIn('timeToFirstToken') || ttft, numberIn('timeBetweenTokens') || itl]
  const objective = {
    timeToFirstToken: formatDuration(firstMs),
    ...(betweenMs > 0 && { timeBetweenTokens: formatDuration(betweenMs) }),
    attainment: numberIn('attainment') || GUESSED.attainment,
  }
  const priority = clamp(Math.round(numberIn('priority')), { min: 1, max: 1000 })
  const { isEnabled, retentionMs } = config.scaleToZero(model)
  return { ...(firstMs > 0 && { objective }), ...(priority > 1 && { priority }), ...(isEnabled && { retentionMs }) }
}

function nameFor([first, another]: readonly Found[]): string {
  const last = first?.declaration?.modelID.split('/').at(-1) ?? first?.running?.variant.server.servedNames[0] ?? ''
  const slug = last
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 63)
    .replace(/^-|-$/g, '')
  return (another && slug) || (first?.name ?? '')
}

/** The labels that say something of every variant. */
function labelsFor(model: readonly Found[], instance: string | undefined): Record<string, string> {
  const shared = DECLARED_LABELS.flatMap((key) => {
    const [value, other] = new Set(model.map(({ declaration }) => declaration?.object.metadata.labels?.[key]))
    return value && other === undefined ? [[key, value]] : []
  })
  return { ...Object.fromEntries(shared), ...instanceLabels(instance) }
}

function notesOn(found: Found, unconverted: number): string[] {
  const { name, running } = found
  const owner = running && controllerOf(running.workload.metadata)
  const { toldBy, name: server, howToEnable } = running?.variant.server ?? {}
  return [
    boundsFor(found).isGuessed && `maxReplicas of ${name} is a guess.`,
    unconverted > 0 && `${unconverted} of the cron triggers of ${name} are not one time of day each, and are left out.`,
    owner && `${name} belongs to ${owner.kind} ${owner.name}, which must leave its replicas alone.`,
    toldBy === 'default' && `${name} is taken to run ${server}. If not, give its Pods the label llm-d.ai/engine-type.`,
    howToEnable && `The metrics of ${server} need ${howToEnable}.`,
  ].filter((note) => typeof note === 'string')
}

/** A ModelAutoscaler for workloads that serve one model, with the bounds that they have today. */
export function draftModel(model: readonly Found[], { config, instance, startupOf }: Circumstances): Draft {
  const { retentionMs: configuredMs, ...carried } = configured(model, config)
  const cooldowns = model.flatMap(({ drivers, declaration }) =>
    declaration ? [] : drivers.flatMap((each) => cooldownOf(each) ?? []),
  )
  const retentionMs = model.every((found) => boundsFor(found).min === 0) ? (configuredMs ?? cooldowns[0]) : undefined
  const hasCosts = model.some(
    ({ declaration }) => declaration && (model.length > 1 || declaration.cost !== DEFAULT_COST),
  )
  const variants = model.map((found) => {
    const [{ min, max }, startupMs] = [boundsFor(found), startupOf(found)]
    return {
      name: found.name,
      ...(found.kind !== 'Deployment' && { kind: found.kind }),
      // A model keeps one replica anyway.
      ...(min > (model.length > 1 ? 0 : 1) && { minReplicas: min }),
      maxReplicas: max,
      ...(hasCosts && { cost: found.declaration?.cost }),
      ...(startupMs && { startupTime: formatDuration(startupMs) }),
    }
  })
  const crons = model.map((found) =>
    found.drivers.flatMap((each) => schedulesIn(each, found.name, boundsFor(found).max)),
  )
  const schedules = crons
    .flat()
    .flatMap((each) => each ?? [])
    .map((each, index) => ({ name: `cron-${index + 1}`, ...each }))
  const scalers = model.flatMap(({ declaration, drivers }) => [
    ...(declaration ? [declaration.object] : []),
    ...drivers,
  ])
  const rivals = [...new Set(scalers.map(({ kind, metadata }) => `${kind} ${metadata.name}`))]
  const { modelID: modelName } = model[0]?.declaration ?? {}
  const spec: Spec = {
    ...(rivals.length > 0 && { mode: 'Shadow' }),
    objective: GUESSED,
    ...carried,
    variants,
    ...(retentionMs !== undefined && {
      scaleToZero: { after: formatDuration(clamp(retentionMs, RETENTIONS)) },
      modelName,
    }),
    ...(schedules.length > 0 && { schedules }),
  }
  const [namespace, name, labels] = [model[0]?.namespace, nameFor(model), labelsFor(model, instance)]
  const metadata = { name, namespace, ...(Object.keys(labels).length > 0 && { labels }) }
  const notes = [
    rivals.length > 0 &&
      `It starts in shadow beside ${rivals.join(' and ')}. After a day, run: ebbtide autoscaler compare ${namespace}/${name}`,
    rivals.length > 0 && `To take over, set mode: Active, and then delete ${rivals.length > 1 ? 'those' : 'that'}.`,
    !carried.objective && 'The objective is a guess: set the one that your users need.',
    ...new Set(model.flatMap((found, index) => notesOn(found, crons[index]?.filter((each) => !each).length ?? 0))),
  ]
  const { apiVersion, kind } = ModelAutoscaler
  return { object: { apiVersion, kind, metadata, spec }, notes: notes.filter((note) => note !== false) }
}
