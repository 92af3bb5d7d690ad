import { z } from 'zod'
import { MODEL_SERVERS } from '../metrics/servers/index.ts'
import { serverNamed } from '../metrics/servers/recognise.ts'
import { type ModelServer, meanOf, type Series } from '../metrics/servers/server.ts'
import { dropped, fields, type MapData, type Problem, parseEntries } from './entries.ts'

export const SERVERS_MAP_NAME = 'ebbtide-model-servers'

/** Each server in use makes every query longer, and proxies limit the length of a URL. */
const MOST_SERVERS = 20
const MOST_ITEMS = 8

const SELECTOR = /^([a-zA-Z_:][\w:]*)\s*(?:\{(.*)\})?(?:\s*([*/])\s*(\d*\.?\d+))?$/s
const MATCHER = /\s*([a-zA-Z_]\w*)\s*=\s*(?:"([^"\\]*)"|'([^'\\]*)')\s*(?:,\s*|$)/gy
/** PromQL keywords. As a metric's name, one would make the query for the whole fleet fail. */
const KEYWORD =
  /^(and|or|unless|atan2|on|ignoring|group_left|group_right|bool|by|without|offset|inf|nan|sum|avg|min|max|count|group)$/i
const EXPECTED = 'expected a series such as my_queue, my_requests{state="waiting"} or my_cache_percent / 100'

/** Parsed and written out again, so that it cannot inject PromQL. */
const series = z
  .string(EXPECTED)
  .trim()
  .max(300, 'expected at most 300 characters')
  .transform((text, context): Series => {
    const [, name, matchers = '', operator, operand = '1'] = SELECTOR.exec(text) ?? []
    const found = [...matchers.matchAll(MATCHER)]
    const isWhole = found.map(([whole]) => whole).join('') === matchers
    if (
      !name ||
      KEYWORD.test(name) ||
      !isWhole ||
      Number(operand) === 0 ||
      found.some(([, label]) => label?.startsWith('__'))
    ) {
      context.addIssue(EXPECTED)
      return z.NEVER
    }
    const labels = Object.fromEntries(found.map(([, label, double, single]) => [label, double ?? single]))
    return {
      name,
      labels,
      scale: (operator && (operator === '*' ? Number(operand) : 1 / Number(operand))) || undefined,
    }
  })

/** One item may be written without the brackets. */
function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  const list = z.array(item).min(1, 'expected at least one').max(MOST_ITEMS, `expected at most ${MOST_ITEMS}`)
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), list)
}

const source = listOf(series)
const histogram = source.transform((names) => meanOf(...names))
const label = z
  .string('expected a label name')
  .regex(/^[a-zA-Z]\w{0,62}$/, 'expected a label name')
  .refine((name) => !KEYWORD.test(name), 'expected a label name')
const words = listOf(z.string('expected text').trim().min(1, 'expected text'))

const Entry = z.object({
  commands: fields.of(words),
  images: fields.of(words),
  modelLabel: fields.of(label),
  engineLabels: fields.of(listOf(label)),
  counterLabels: fields.of(listOf(label)),
  countersStartLate: fields.boolean,
  maxSequences: fields.number,
  maxSequencesFlag: fields.of(
    z
      .string('expected a flag')
      .regex(/^(\$|-{0,2})\w[\w-]*$/, 'expected a flag such as --slots, or a variable such as $SLOTS'),
  ),
  series: z.strictObject(
    {
      waiting: source,
      running: source,
      kvUsage: fields.of(source),
      kvTokens: fields.of(source),
      finished: fields.of(source),
      promptTokens: fields.of(source),
      generatedTokens: fields.of(source),
      promptLength: fields.of(histogram),
      outputLength: fields.of(histogram),
      timeToFirstToken: fields.of(histogram),
      timeBetweenTokens: fields.of(histogram),
      cachedTokens: fields.of(source),
    },
    {
      error: ({ code }) =>
        code === 'invalid_type' ? 'expected at least the series for waiting and running' : undefined,
    },
  ),
})
type Entry = z.output<typeof Entry>

/** Model servers that users describe, each under its name. */
export function parseServersMap(data: MapData): { servers: ModelServer[]; problems: Problem[] } {
  const problems: Problem[] = []
  const servers: ModelServer[] = []
  for (const [key, entry] of parseEntries(data, Entry, problems)) {
    const fault = faultIn(key, entry, servers)
    if (fault) problems.push(dropped(key, fault))
    else servers.push(serverFrom(key.toLowerCase(), entry))
  }
  return { servers, problems }
}

function faultIn(name: string, { series, maxSequences }: Entry, earlier: readonly ModelServer[]): string | undefined {
  if (earlier.length >= MOST_SERVERS) return `at most ${MOST_SERVERS} servers can be described`
  if (serverNamed(name, [...MODEL_SERVERS, ...earlier])) return `there is a server named ${name} already`
  if (maxSequences !== undefined && !(Number.isInteger(maxSequences) && maxSequences > 0))
    return 'maxSequences must be a whole number above 0'
  if (!series.kvUsage && maxSequences === undefined)
    return 'without series.kvUsage, maxSequences is needed to tell how full a replica is'
  return series.cachedTokens && !series.promptTokens ? 'series.cachedTokens needs series.promptTokens' : undefined
}

function serverFrom(name: string, entry: Entry): ModelServer {
  const { commands = [], images = [], modelLabel, engineLabels, counterLabels, maxSequences = 256 } = entry
  const { cachedTokens, ...metrics } = entry.series
  const flag = entry.maxSequencesFlag?.replace(/^-+/, '')
  return {
    name,
    commands,
    images: images.map((image) => image.toLowerCase()),
    modelLabel,
    engineLabels,
    counterLabels,
    startsLate: entry.countersStartLate ? 'counters' : undefined,
    metrics: {
      ...metrics,
      prefixHits: cachedTokens && metrics.promptTokens && { of: cachedTokens, over: metrics.promptTokens },
    },
    readFlags: (flags) => ({ maxSequences: flag ? flags.countOr([flag], maxSequences) : maxSequences }),
  }
}
