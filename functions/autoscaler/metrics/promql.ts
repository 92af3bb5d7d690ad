import { promString } from 'ebbtide/prometheus'
import { type ModelServer, type Ratio, type Series, type Source, seriesOf } from './servers/server.ts'

/* Spaces are left out where PromQL allows, as the parts for all servers in a fleet must fit in one URL. */

export interface QueryScope {
  /** The one namespace that holds every variant, if there is one. */
  readonly namespace: string | undefined
  readonly windowMs: number
  /** The distinct retention periods of the models that may go to zero. */
  readonly retentionsMs: readonly number[]
}

/** Some scrapes name the Pod in `pod_name`. */
export const POD = 'namespace,pod,pod_name'

/** Makes an expression of a series selector. */
export type Read = (selector: string) => string

export const latest: Read = (series) => series

export function over(fn: string, range: string): Read {
  return (series) => `${fn}(${series}[${range}])`
}

export function selector({ name, labels = {} }: Series, namespace: string | undefined): string {
  const matchers = Object.entries({ ...labels, ...(namespace !== undefined && { namespace }) })
  return `${name}{${matchers.map(([label, value]) => `${label}=${promString(value)}`).join(',')}}`
}

export function withLabel(expression: string, label: string, value: string): string {
  return `label_replace(${expression},"${label}",${promString(value)},"","")`
}

/** For each set of labels, the first of these that has it. */
export function firstOf(...expressions: (string | false | undefined)[]): string {
  return expressions.filter(Boolean).join(' or ')
}

/** All their series. A label tells them apart, as `or` would otherwise keep only the first. */
export function allOf(...expressions: string[]): string {
  return firstOf(...expressions.map((each, index) => (index === 0 ? each : withLabel(each, 'part', String(index)))))
}

/**
 * Expressions with one series for each replica of one kind of server. For vLLM, with `P` for
 * `namespace,pod,pod_name,model_name`, `total(waiting, latest)` is
 *
 *     sum by(P)(max by(P,engine)(vllm:num_requests_waiting or vllm_num_requests_waiting))
 */
export class PerReplica {
  /** The labels that the results have. */
  readonly labels: string
  readonly #engineLabels: readonly string[]
  readonly #counterLabels: readonly string[]
  readonly #namespace: string | undefined

  constructor({ modelLabel, engineLabels = [], counterLabels = [] }: ModelServer, namespace: string | undefined) {
    this.labels = modelLabel ? `${POD},${modelLabel}` : POD
    this.#engineLabels = engineLabels
    this.#counterLabels = [...engineLabels, ...counterLabels]
    this.#namespace = namespace
  }

  /** A source's series as they are, each Pod's under the first name that it has. */
  raw(source: Source, read: Read): string {
    const forms = source.map((each) => this.#spellings(seriesOf(each), read))
    return forms.length === 1 ? forms.join('') : forms.map((form) => `(${form})`).join(` or on(${POD})`)
  }

  /** A gauge, added up over the engines. */
  total(source: Source, read: Read): string {
    return this.#combine('sum', this.#engineLabels, this.raw(source, read))
  }

  mean(source: Source, read: Read): string {
    return this.#combine('avg', this.#engineLabels, this.raw(source, read))
  }

  /** How many engines report a gauge. */
  engines(source: Source): string {
    return this.#combine('count', this.#engineLabels, this.raw(source, latest))
  }

  /** A counter, added up over all that splits it. */
  counted(source: Source, read: Read): string {
    return this.#combine('sum', this.#counterLabels, this.raw(source, read))
  }

  ratio(given: Ratio | undefined, range: string): string | undefined {
    return given && `${this.counted(given.of, over('rate', range))}/${this.counted(given.over, over('rate', range))}`
  }

  /** The rate of each of a histogram's buckets, whose bounds stay in the server's unit. */
  buckets(histogram: Source | undefined, range: string): string | undefined {
    const source = histogram?.map(seriesOf).map((each) => ({ ...each, name: `${each.name}_bucket`, scale: undefined }))
    const parts = [this.labels, 'le', ...this.#counterLabels]
    return source && `sum by(${this.labels},le)(max by(${parts})(${this.raw(source, over('rate', range))}))`
  }

  largest(...expressions: string[]): string {
    return `max by(${this.labels})(${allOf(...expressions)})`
  }

  smallest(...expressions: string[]): string {
    return `min by(${this.labels})(${allOf(...expressions)})`
  }

  /** First the largest among copies, such as ranks and second scrape jobs. Then the parts are combined. */
  #combine(how: string, parts: readonly string[], series: string): string {
    if (parts.length === 0) return this.largest(series)
    return `${how} by(${this.labels})(max by(${this.labels},${parts})(${series}))`
  }

  #spellings(series: Series, read: Read): string {
    const { name, scale, times, beside, labels = {} } = series
    const select = (each: Series): string => selector(each, this.#namespace)
    const after = [
      scale === undefined ? '' : `*${scale}`,
      times ? `*ignoring(${Object.keys(labels)})${select(times)}` : '',
      beside ? ` and on(${POD},${beside.label})${select(beside.series)}` : '',
    ].join('')
    const names = new Set([name, name.replaceAll(':', '_')])
    return firstOf(...[...names].map((spelt) => read(select({ ...series, name: spelt })) + after))
  }
}
