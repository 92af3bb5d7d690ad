import type { MetricDescription } from '../protocol/description.ts'

export interface Metric<
  Type extends MetricDescription['type'] = MetricDescription['type'],
  Label extends string = string,
> extends MetricDescription {
  readonly type: Type
  readonly labels: readonly Label[]
}

function metric<Type extends MetricDescription['type'], Label extends string>(
  type: Type,
  name: string,
  help: string,
  labels: readonly Label[],
): Metric<Type, Label> {
  if (!/^[a-zA-Z_:][a-zA-Z0-9_:]*$/.test(name)) throw new TypeError(`"${name}" is not a valid metric name`)
  if (name.startsWith('ebbtide_')) throw new TypeError(`metric names that start with ebbtide_ are the runtime's`)
  if (!help) throw new TypeError(`the metric ${name} needs a help text`)
  const invalid = labels.find((label) => !/^(?!__)[a-zA-Z_][a-zA-Z0-9_]*$/.test(label))
  if (invalid !== undefined) throw new TypeError(`"${invalid}" is not a valid label name for the metric ${name}`)
  return { type, name, help, labels }
}

/**
 * A gauge that the bridge exports for a function, which cannot be scraped while it sleeps. A series of a `held` gauge
 * outlasts runs that do not set it, until its key goes or another bridge leads: use that for "the latest change".
 * With `saved: false` the bridge does not store it for the next leader: use that for one that moves with every run.
 * With `goesWith`, a series is exported only while that gauge has one with the same values of the labels that they share.
 *
 * @example
 * ```ts
 * const replicas = gauge('site_replicas', 'The replicas that a Deployment asks for', ['name'])
 * const report = reconciler(Deployment, {
 *   metrics: [replicas],
 *   reconcile: ({ metadata, spec }, c) => c.gauge(replicas, { name: metadata.name }, spec?.replicas ?? 1),
 * })
 * ```
 */
export function gauge<Label extends string = never>(
  name: string,
  help: string,
  labels: readonly Label[] = [],
  {
    goesWith,
    ...options
  }: { readonly held?: boolean; readonly saved?: boolean; readonly goesWith?: Metric<'gauge'> } = {},
): Metric<'gauge', Label> {
  return { ...metric('gauge', name, help, labels), ...options, ...linkTo(goesWith, labels) }
}

/**
 * A counter that the bridge adds up and exports for a function. Its series go with the key that counted them. For a
 * key that serves many objects, `goesWith` names a gauge: a series then also goes with the last of that gauge's series
 * that has the same values of the labels that they share.
 *
 * @example
 * ```ts
 * const ticks = counter('demo_ticks_total', 'Runs of the schedule')
 * const tick = schedule('1m', { metrics: [ticks], run: (c) => c.count(ticks, {}) })
 * ```
 */
export function counter<Label extends string = never>(
  name: string,
  help: string,
  labels: readonly Label[] = [],
  { goesWith }: { readonly goesWith?: Metric<'gauge'> } = {},
): Metric<'counter', Label> {
  return { ...metric('counter', name, help, labels), ...linkTo(goesWith, labels) }
}

function linkTo(other: Metric<'gauge'> | undefined, labels: readonly string[]): Pick<MetricDescription, 'goesWith'> {
  return other ? { goesWith: { name: other.name, labels: labels.filter((each) => other.labels.includes(each)) } } : {}
}
