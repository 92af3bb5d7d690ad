import { Document, isMap, isScalar } from 'yaml'
import { z } from 'zod'
import type { Setting } from '../../api/settings.ts'
import { duration } from '../../util/duration.ts'
import type { JsonObject } from '../../util/json.ts'
import { text } from '../../util/text-schemas.ts'
import { TAKEN_PORTS } from '../check.ts'
import { CHOICES, type Choice, type ChoiceName } from '../choices.ts'
import { IMAGE_PARTS, splitImage } from '../image.ts'
import { toYaml } from '../yaml.ts'
import { allSettings, type Chart, defaultOf, isRequired } from './chart.ts'

/* The files that say which values a chart takes. */

interface Value {
  readonly path: string
  readonly help: string
  readonly schema: JsonObject
  readonly fallback: unknown
}

const optional = (pattern: string): JsonObject => ({ type: 'string', pattern: `^(${pattern})?$` })

function valuesOf(chart: Chart): Value[] {
  const { repository = '', tag = '', digest = '' } = chart.image ? splitImage(chart.image) : {}
  const chosen = Object.entries<Choice>(CHOICES).flatMap(([name, { path, help, schema, appliesTo }]) => {
    if (!path || appliesTo?.(chart.set) === false) return []
    const { $schema: _dialect, ...generated } = z.toJSONSchema(schema, { target: 'draft-7' })
    const rules = { ...generated, ...(name === 'webhookPort' ? { not: { enum: TAKEN_PORTS } } : {}) }
    return { path, help, schema: rules as JsonObject, fallback: chart.choices[name as ChoiceName] }
  })
  const settings = allSettings(chart)
  const given = settings.flatMap(({ name, schema }) => {
    const written = chart.given[name]
    const parsed = schema.safeParse(written).data
    return written === undefined ? [] : [[name, typeof parsed === 'boolean' ? parsed : written]]
  })
  const image = (part: keyof typeof IMAGE_PARTS, help: string, fallback: string, more?: JsonObject): Value => ({
    ...{ path: `image.${part}`, help, fallback },
    schema: { ...optional(IMAGE_PARTS[part]), ...more },
  })
  return [
    image('repository', 'the image of the set, without its tag', repository),
    image(
      'tag',
      "by default the chart's appVersion, or none beside a digest",
      tag || (repository && !digest ? 'latest' : ''),
      {
        type: ['string', 'integer'],
      },
    ),
    image('digest', 'as sha256:DIGEST', digest),
    {
      path: 'settings',
      help: 'by variable name; values.schema.json lists them all',
      schema: {
        type: ['object', 'null'],
        additionalProperties: false,
        properties: Object.fromEntries(settings.map((each) => [each.name, settingSchema(chart, each)])),
      },
      fallback: Object.fromEntries(given),
    },
    {
      path: 'externalSettings',
      help: 'required settings that are in the ConfigMap SET-settings or the Secret SET-secret-settings',
      schema: { type: 'array', items: { enum: settings.map(({ name }) => name) } },
      fallback: [],
    },
    ...chosen,
  ]
}

/** A schema's own error shows which of the common forms it starts from, whatever it goes on to refine. */
const FORMS: readonly (readonly [z.ZodType, JsonObject])[] = [
  [text.boolean, { enum: [true, false, 'true', 'false', '', null] }],
  [text.integer, { type: ['string', 'integer', 'null'], pattern: '^([+-]?\\d{1,15})?$' }],
  [duration, { type: ['string', 'null'], pattern: '^([+-]?(0|((\\d+\\.?\\d*|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+))?$' }],
  [text.httpUrl, { type: ['string', 'null'], pattern: '^([hH][tT][tT][pP][sS]?://\\S+)?$' }],
]
const NAMESPACE = '[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?'

function settingSchema(chart: Chart, setting: Setting): JsonObject {
  const { name, help, schema } = setting
  const fallback = defaultOf(chart, setting)
  const description = [help, fallback && `(default: ${fallback})`].filter(Boolean).join(' ')
  const sender = `\\s*(((${Object.keys(chart.set.declared).join('|')})=)?${NAMESPACE}/[a-z0-9][-a-z0-9.]*)?\\s*`
  const pattern = { WATCH_NAMESPACE: `^(${NAMESPACE})?$`, ALLOW_SENDERS: `^${sender}(,${sender})*$` }[name]
  if (pattern) return { description, type: ['string', 'null'], pattern }
  if (schema instanceof z.ZodEnum) return { description, enum: [...schema.options, '', null] }
  const refusalOf = (each: z.ZodType): string | undefined => each.safeParse('?').error?.issues[0]?.message
  const [, form] = FORMS.find(([common]) => refusalOf(common) === refusalOf(schema)) ?? []
  return { description, ...(form ?? { type: ['string', 'number', 'boolean', 'null'] }) }
}

export function valuesFile(chart: Chart): string {
  const document = new Document({}, { version: '1.1' })
  for (const { path, help, fallback } of valuesOf(chart)) {
    const steps = path.split('.')
    const key = Object.assign(document.createNode(steps.pop()), { commentBefore: ` ${help}` })
    if (steps.length > 0 && !document.hasIn(steps)) document.setIn(steps, document.createNode({}))
    const parent = steps.length > 0 ? document.getIn(steps) : document.contents
    if (isMap(parent) && isScalar(key)) parent.add(document.createPair(key, structuredClone(fallback)))
  }
  return document.toString({ lineWidth: 0, directives: false })
}

export function schemaFile(chart: Chart): string {
  const group = (): { properties: JsonObject; required: string[] } & JsonObject => ({
    type: 'object',
    additionalProperties: false,
    required: [],
    properties: {},
  })
  const root = group()
  for (const { path, help, schema } of valuesOf(chart)) {
    const [first = '', second] = path.split('.')
    if (second) root.properties[first] ??= group()
    const parent = second ? (root.properties[first] as typeof root) : root
    parent.properties[second ?? first] = { description: help, ...schema }
    // Helm drops a value that is set to null. A list or a map may go, as the templates take that for an empty one.
    const mayGo = [schema.type].flat().some((type) => type === 'object' || type === 'array')
    if (!mayGo) parent.required.push(second ?? first)
    if (second && !root.required.includes(first)) root.required.push(first)
  }
  // A parent chart passes these to each of its dependencies.
  Object.assign(root.properties, { global: { type: 'object' }, enabled: { type: 'boolean' } })
  return `${JSON.stringify({ $schema: 'http://json-schema.org/draft-07/schema#', ...root }, undefined, 2)}\n`
}

const SAMPLES = ['https://example.com', 'example', '1', '1m', 'true']

/** The least with which the chart renders, for chart-testing and `helm lint`. */
export function requiredValuesFile(chart: Chart): string {
  const missing = allSettings(chart).filter((each) => isRequired(each) && !each.secret && !(each.name in chart.given))
  const samples = missing.map(({ name, schema }) => {
    const candidates = schema instanceof z.ZodEnum ? schema.options : SAMPLES
    return [name, candidates.find((sample) => schema.safeParse(sample).success)] as const
  })
  const settings = samples.filter(([, sample]) => sample)
  const external = samples.flatMap(([name, sample]) => (sample ? [] : name))
  return toYaml({
    image: { repository: chart.image ? splitImage(chart.image).repository : `ebbtide-${chart.set.name}` },
    settings: settings.length > 0 ? Object.fromEntries(settings) : undefined,
    externalSettings: external.length > 0 ? external : undefined,
  })
}
