import type { TimeUnit } from './options.ts'

/* What the name of a column says that it holds. */

/** In lower case, without spaces or punctuation. Where a file is not in UTF-8, its µ arrives as U+FFFD. */
export function plain(name: string): string {
  return name
    .toLowerCase()
    .replace(/[µμ\ufffd](?=s)/g, 'u')
    .replace(/[^\p{L}]/gu, '')
}

/** A nested field goes by its own name, or by that and its parent's, as `tokens.input` does. */
function formsOf(name: string): string[] {
  const path = name.split('.')
  return [path.slice(-1), path.slice(-2), path].map((parts) => plain(parts.join('')))
}

const matches = (name: string, form: RegExp): boolean => formsOf(name).some((each) => form.test(each))

/** The columns that a flag's value means: by exact name, else in any case, else by position from 1. */
export function findNamed(names: readonly string[], given: string): number[] {
  const loose = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '')
  const tests = [
    (name: string) => name === given,
    (name: string) => loose(name) === loose(given),
    (_: string, index: number) => String(index + 1) === given,
  ]
  const found = tests.map((test) => names.flatMap((name, index) => (test(name, index) ? index : [])))
  return found.find((indices) => indices.length > 0) ?? []
}

const UNITS: Readonly<Record<TimeUnit, string>> = {
  ns: 'ns|nsecs?|nanos?|nanosec(?:ond)?s?',
  us: 'us|usecs?|micros?|microsec(?:ond)?s?',
  ms: 'ms|msecs?|millis?|millisec(?:ond)?s?',
  s: 's|secs?|seconds?',
  min: 'mins?|minutes?',
  h: 'h|hrs?|hours?',
  d: 'days?',
}
const ARRIVAL = '(?:request)?(?:arriv(?:al|ed)|received|submit(?:ted)?)(?:timestamp|time|ts|at|offset)?'
const STAMP =
  '(?:request|event|unix|relative)?(?:timestamps?|datetime)|ts|date|epoch(?:time)?|unixtime|(?:start(?:ed)?|created|sent)(?:timestamp|time|ts|at)|created'
const timeName = (stem: string, unit: string): RegExp =>
  new RegExp(`^(?:${stem})(?:utc|unix|epoch|iso)?(?:in)?(?:${unit})$`)
const ANY_UNIT = `|${Object.values(UNITS).join('|')}`
/** The last is a time of either kind: `time_ms` is as often how long a request took. */
const TIME_NAMES = [ARRIVAL, STAMP, 'time|t|offset|timeoffset'].map((stem) => timeName(stem, ANY_UNIT))

export const TIME_RANK = { arrival: 3, stamp: 2, vague: 1 } as const

/** One of `TIME_RANK`, or 0. */
export function timeRank(name: string): number {
  const index = TIME_NAMES.findIndex((form) => matches(name, form))
  return index < 0 ? 0 : TIME_RANK.arrival - index
}

/** A moment in a request's life other than its arrival. */
export function isLaterTime(name: string): boolean {
  return /end|finish|complet|done|stop|respon|token|updat|modif|expir|schedul/.test(plain(name))
}

function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .split(/[^\p{L}\ufffd]+/u)
    .map(plain)
    .filter(Boolean)
}

/** The unit that a name states, as `time_ms` and `Time (µs)` do. The last letters of `timestamps` or `status` do not. */
export function unitIn(name: string): TimeUnit | undefined {
  if (/^(ts|timestamps)$/.test(plain(name))) return undefined
  const [words, units] = [wordsOf(name), Object.keys(UNITS) as TimeUnit[]]
  return (
    units.find((unit) => words.some((word) => new RegExp(`^(?:${UNITS[unit]})$`).test(word))) ??
    units.find((unit) => words.length === 1 && matches(name, timeName(`${ARRIVAL}|${STAMP}|time`, UNITS[unit])))
  )
}

export type Side = 'prompt' | 'output'

function tokenNames(stems: string, vague: string, short: string, others: string): RegExp[] {
  const [all, tokens] = [`(?:${stems}|${vague})`, '(?:tokens?|toks?)']
  return [
    `(?:num|n|numberof)?(?:(?:${all}|${short})${tokens}|${tokens}(?:${all}|${short}))(?:count|len|length)?|${others}`,
    `(?:num|n)?${all}(?:len|length)(?:${tokens}|count)?`,
    `(?:num|n)?(?:${stems})(?:count)?`,
    vague,
  ].map((form) => new RegExp(`^(?:${form})$`))
}

/** Surest first: a length may be in characters, and a bare `request` or `response` may be an id or a status. */
const TOKEN_NAMES: Readonly<Record<Side, readonly RegExp[]>> = {
  prompt: tokenNames('prompt|input|prefill', 'context|request', 'in', 'isl|promptevalcount|promptn'),
  output: tokenNames(
    'generated|generation|output|completion|decode',
    'response',
    'out|gen|candidates',
    'osl|evalcount|predictedn',
  ),
}

/** Higher the more surely the name means that side's tokens, and 0 if it does not. */
export function tokenRank(name: string, side: Side): number {
  const index = TOKEN_NAMES[side].findIndex((form) => matches(name, form))
  return index < 0 ? 0 : TOKEN_NAMES[side].length - index
}

export const isModel = (name: string): boolean => matches(name, /^(served)?model(name|id)?$/)

export const isStatus = (name: string): boolean => matches(name, /^(http|response)?status(code)?$/)

const REQUESTS = '(?:requests?|reqs?|quer(?:y|ies)|calls?|arrivals?|invocations?)'
const PER_TIME = '(?:second|sec|minute|min|hour|hr|h|day)'
const RATE = new RegExp(
  `^(?:avg|average|mean|total|sum)?(?:${REQUESTS}(?:(?:per|p)?${PER_TIME}|pers|rate|throughput)|(?:requests|reqs|queries|calls)[sm]|[rq]p[sm]|rate)$`,
)
const COUNT = new RegExp(
  `^(?:(?:num|n|numberof|total|sum|count)(?:model|api)?${REQUESTS}|${REQUESTS}(?:count|total|sum)|requests|reqs|queries|calls|invocations|count)$`,
)

/** Whether one row stands for many requests by this column, as in a dashboard's export. */
export function manyIn(name: string): 'rate' | 'count' | undefined {
  const isQuery = /\b(i?rate|increase)\(.*request/.test(name)
  if (isQuery || RATE.test(plain(name)) || /^req(uest)?\/[smh]$/i.test(name)) return 'rate'
  return COUNT.test(plain(name)) ? 'count' : undefined
}

/** Public traces whose makers state what their columns leave out. */
export function makerOf(names: readonly string[]): 'Mooncake' | 'like Mooncake' | 'BurstGPT' | undefined {
  const has = (...wanted: string[]): boolean => wanted.every((each) => names.some((name) => plain(name) === each))
  if (has('timestamp', 'inputlength', 'outputlength')) return has('hashids') ? 'Mooncake' : 'like Mooncake'
  return has('timestamp', 'model', 'requesttokens', 'responsetokens') ? 'BurstGPT' : undefined
}
