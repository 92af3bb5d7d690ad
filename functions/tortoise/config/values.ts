import { messageOf, Quantity } from 'ebbtide'
import { RE2JS } from 're2js'
import { z } from 'zod'
import { isTimeZone } from '../tortoise/plan/local-time.ts'

/* The forms that values take in the config file. */

type Numeric = z.ZodType<number>

/** A number such as `0.80` arrives as text, because the file is read with its spelling kept. */
function numeric(schema: z.ZodNumber): Numeric {
  return z.preprocess((given) => (typeof given === 'string' && given.trim() ? Number(given) : given), schema)
}

export const number = numeric(z.number('expected a number'))
export const positive = number.refine((value) => value > 0, 'expected a number above 0')
export const whole = numeric(z.int('expected a whole number'))
export const count = whole.refine((value) => value >= 1, 'expected a whole number from 1')

export function between(base: Numeric, least: number, most: number): Numeric {
  return base.refine((value) => least <= value && value <= most, `expected ${least} to ${most}`)
}

/** Go's YAML parser takes these words for a boolean too. */
export const boolean = z.union(
  [z.boolean(), z.stringbool({ truthy: ['true', 'y', 'yes', 'on'], falsy: ['false', 'n', 'no', 'off'] })],
  'expected true or false',
)

export const names = z.array(
  z.union([z.string(), z.number(), z.boolean()], 'expected a name').transform(String),
  'expected a list',
)

const QUANTITY = 'expected a quantity such as 500m or 1Gi'

/** In thousandths. */
export const quantity = z.union([z.string(), z.number()], QUANTITY).transform((value, c) => {
  const milli = Quantity.parse(value)?.milliValue
  if (milli === undefined || milli < 0n) c.addIssue(QUANTITY)
  return Number(milli)
})

export function mapOf<Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> {
  return z.record(z.string(), value, 'expected lines of name: value')
}

const ZONE = 'expected a time zone such as Europe/Berlin, UTC or Local'
export const timeZone = z.string(ZONE).refine(isTimeZone, ZONE)

export const pattern = z.string('expected a regular expression').transform((source, c) => {
  try {
    return source === '' ? undefined : RE2JS.compile(source)
  } catch (error) {
    c.addIssue(messageOf(error))
    return z.NEVER
  }
})

/** Takes field names in any case: Mercari's controller reads these only in lower case, so files have both forms. */
function anyCase<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const proper = new Map(Object.keys(shape).map((name) => [name.toLowerCase(), name]))
  const renamed = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
    const given = Object.entries(value).filter(([, field]) => field !== null)
    return Object.fromEntries(given.map(([name, field]) => [proper.get(name.toLowerCase()) ?? name, field]))
  }
  return z.preprocess(renamed, z.object(shape, 'expected lines of name: value'))
}

const scalingPolicy = anyCase({
  type: z.enum(['Pods', 'Percent'], 'expected Pods or Percent'),
  value: count,
  periodSeconds: between(whole, 1, 1800),
})

const scalingRules = anyCase({
  policies: z.array(scalingPolicy, 'expected a list').optional(),
  selectPolicy: z.enum(['Max', 'Min', 'Disabled'], 'expected Max, Min or Disabled').optional(),
  stabilizationWindowSeconds: between(whole, 0, 3600).optional(),
  tolerance: quantity.transform((thousandths) => `${thousandths}m`).optional(),
})

export const behavior = anyCase({ scaleUp: scalingRules.optional(), scaleDown: scalingRules.optional() })

const RULE_KEYS = {
  policies: [{ type: '', value: 0, periodSeconds: 0 }],
  selectPolicy: '',
  stabilizationWindowSeconds: 0,
  tolerance: 0,
}
/** An example with every key of a behaviour. */
export const BEHAVIOR_KEYS = { scaleUp: RULE_KEYS, scaleDown: RULE_KEYS }
