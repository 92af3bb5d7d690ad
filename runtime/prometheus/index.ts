export { type Prometheus, PrometheusError, type PrometheusOptions, prometheus } from './client.ts'
export { promDuration, promString } from './promql.ts'
export type { RangeSeries, Series } from './response.ts'
