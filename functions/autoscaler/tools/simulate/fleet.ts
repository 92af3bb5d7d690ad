import { duration, messageOf, parseYaml, positiveDuration } from 'ebbtide'
import { z } from 'zod'
import { DEFAULT_SERVER, MODEL_SERVERS } from '../../metrics/servers/index.ts'
import { ClusterEvent } from './events.ts'
import { BATCH_LIMITS, GPUS, gpuNamed } from './gpus.ts'
import { type Load, type Request, requestAt, secondsOf } from './load.ts'
import { ROUTINGS } from './routing.ts'
import type { Hardware } from './server.ts'

const count = z.int().min(1)
const positive = z.number().positive()
const inSeconds = (schema: typeof duration, fallback: string): z.ZodPrefault<z.ZodType<number, string>> =>
  schema.transform((ms) => Math.ceil(ms / 1000)).prefault(fallback)

const OwnSpeeds = z.object({
  iterationMs: z.number(),
  prefillMsPerToken: z.number(),
  attentionMsPerToken: z.number(),
  kvTokens: z.number(),
})
const NEEDED = Object.keys(OwnSpeeds.shape) as (keyof typeof OwnSpeeds.shape)[]

const FleetVariant = z
  .strictObject({
    name: z.string().min(1),
    gpu: z.string().min(1),
    gpus: count.default(1),
    /** Policies see only the signals that this server has. */
    server: z.enum(MODEL_SERVERS.map(({ name }) => name)).default(DEFAULT_SERVER.name),
    cost: z.number().min(0).optional(),
    minReplicas: z.int().min(0).default(1),
    maxReplicas: count.max(10_000),
    replicas: z.int().min(0).optional(),
    loadTime: inSeconds(duration, '2m'),
    iterationMs: positive.optional(),
    prefillMsPerToken: positive.optional(),
    decodeMsPerToken: z.number().min(0).optional(),
    attentionMsPerToken: z.number().min(0).optional(),
    prefixHitRate: z.number().min(0).max(1).default(0),
    kvTokens: count.optional(),
    maxSequences: count.optional(),
    maxBatchedTokens: count.optional(),
  })
  .transform((given, context) => {
    const known = gpuNamed(given.gpu)
    const speeds = OwnSpeeds.safeParse({ ...known, ...given }).data
    const missing = NEEDED.filter((name) => given[name] === undefined)
    if (!speeds) {
      const message = `expected ${Object.keys(GPUS).join(', ')}, or another GPU with its ${missing.join(', ')}`
      context.addIssue({ code: 'custom', path: ['gpu'], message })
      return z.NEVER
    }
    return {
      ...given,
      ...speeds,
      decodeMsPerToken: given.decodeMsPerToken ?? given.prefillMsPerToken ?? known?.decodeMsPerToken ?? 0,
      maxSequences: given.maxSequences ?? BATCH_LIMITS.maxSequences,
      maxBatchedTokens: given.maxBatchedTokens ?? BATCH_LIMITS.maxBatchedTokens,
      cost: given.cost ?? (known?.cost ?? 1) * given.gpus,
      replicas: given.replicas ?? given.minReplicas,
      hasEstimatedSpeeds: known?.isEstimate === true && missing.some((name) => name !== 'kvTokens'),
    }
  })
  .refine(
    ({ minReplicas, replicas, maxReplicas }) => minReplicas <= replicas && replicas <= maxReplicas,
    'expected minReplicas ≤ replicas ≤ maxReplicas',
  )

const FleetFile = z
  .strictObject({
    variants: z
      .array(FleetVariant)
      .min(1)
      .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'names must differ'),
    routing: z.enum(ROUTINGS).default('least-requests'),
    scrapeInterval: inSeconds(positiveDuration, '15s').refine(
      (seconds) => seconds <= 30,
      'expected at most 30s, as a rate needs two samples a minute',
    ),
    evaluationInterval: inSeconds(positiveDuration, '30s'),
    hpaSyncPeriod: inSeconds(positiveDuration, '15s'),
    hpaScaleDownWindow: inSeconds(duration, '4m'),
    hpaTolerance: z.number().min(0).max(1).default(0.1),
    nodeProvisioningTime: inSeconds(duration, '90s'),
    /** With it, scale to zero is on. */
    retentionPeriod: positiveDuration.transform((ms) => Math.ceil(ms / 1000)).optional(),
    events: z.array(ClusterEvent).max(1000).default([]),
    /** Fields of the thresholds ConfigMap's `default` entry. */
    settings: z.record(z.string(), z.union([z.string(), z.number()])).default({}),
  })
  .superRefine(({ variants, events }, context) => {
    for (const [index, event] of events.entries()) {
      if ('variant' in event && !variants.some(({ name }) => name === event.variant))
        context.addIssue({
          code: 'custom',
          path: ['events', index, 'variant'],
          message: 'expected the name of a variant',
        })
    }
  })

/** Times are in seconds, and a cost is for one replica and one hour. */
export type Fleet = z.output<typeof FleetFile>
export type FleetVariant = Fleet['variants'][number]

export function fleetOf(given: z.input<typeof FleetFile>): Fleet {
  return FleetFile.parse(given)
}

export function parseFleet(text: string, file: string): Fleet {
  try {
    return FleetFile.parse(parseYaml(text))
  } catch (error) {
    throw new Error(`${file}: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`)
  }
}

/** The seconds of a replica's time that a request takes when every batch is full. */
export function workOf({ prompt, output }: Request, gpu: Hardware): number {
  const context = prompt + output / 2
  const share = Math.max(context / gpu.kvTokens, 1 / gpu.maxSequences)
  const decodeMs = gpu.iterationMs * share + gpu.attentionMsPerToken * context + gpu.decodeMsPerToken
  return (gpu.prefillMsPerToken * prompt * (1 - (gpu.prefixHitRate ?? 0)) + decodeMs * output) / 1000
}

const MOST_AT_PEAK = 16
const STARTING_UTILIZATION = 0.7

/** The smallest GPU that carries the busiest minute on a modest fleet, with room for twice that, sized for the start. */
export function fleetFor(load: Load): Fleet {
  const [smallest, middle, largest] = (['L4', 'A100', 'H100'] as const).map((gpu) => {
    const minutes = new Float64Array(Math.ceil(secondsOf(load) / 60))
    for (let index = 0; index < load.at.length; index++) {
      const request = requestAt(load, index)
      const minute = Math.floor(request.at / 60)
      minutes[minute] = (minutes[minute] ?? 0) + workOf(request, GPUS[gpu]) / 60
    }
    return { gpu, first: minutes[0] ?? 0, peak: minutes.reduce((a, b) => Math.max(a, b), 0) }
  })
  const {
    gpu = 'H100',
    first = 0,
    peak = 0,
  } = [smallest, middle].find((each) => each && each.peak <= MOST_AT_PEAK) ?? largest ?? {}
  const maxReplicas = Math.min(10_000, Math.ceil(2 * peak) + 2)
  const replicas = Math.min(maxReplicas, Math.max(1, Math.ceil(first / STARTING_UTILIZATION)))
  return fleetOf({ variants: [{ name: gpu.toLowerCase(), gpu, maxReplicas, replicas }] })
}
