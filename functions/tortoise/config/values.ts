import { messageOf, Quantity } from 'ebbtide'
import { RE2JS } from 're2js'
import { z } from 'zod'
import { isTimeZone } from '../decide/local-time.ts'

/* The forms that values take in the config file. */

export const number = z.number('expected a number')
export const positive = number.positive('expected a number above 0')
export const whole = z.int('expected a whole number')

export function between(base: z.ZodNumber, least: number, most: number): z.ZodNumber {
  const error = `expected ${least} to ${most}`
  return base.min(least, error).max(most, error)
}

/** Go's YAML parser takes these words for a boolean too. */
export const boolean = z.union(
  [z.boolean(), z.stringbool({ truthy: ['y', 'yes', 'on'], falsy: ['n', 'no', 'off'] })],
  'expected true or false',
)

export const names = z.array(z.union([z.string(), z.number().transform(String)], 'expected a name'), 'expected a list')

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
  value: whole.positive('expected a whole number above 0'),
  periodSeconds: between(whole, 1, 1800),
})

const scalingRules = anyCase({
  policies: z.array(scalingPolicy, 'expected a list').optional(),
  selectPolicy: z.enum(['Max', 'Min', 'Disabled'], 'expected Max, Min or Disabled').optional(),
  stabilizationWindowSeconds: between(whole, 0, 3600).optional(),
})

export const behavior = anyCase({ scaleUp: scalingRules.optional(), scaleDown: scalingRules.optional() })
