import { positiveDuration, settings, text } from 'ebbtide'

const optionalUrl = text.optional.pipe(text.httpUrl.optional())
const requestTimeout = positiveDuration.refine((ms) => ms <= 20_000, 'expected at most 20s')

export const bucketSettings = settings({
  endpoint: {
    name: 'SEAWEEDFS_METRICS_ENDPOINT',
    schema: optionalUrl.refine((url) => !/[?#]/.test(url?.href ?? ''), 'expected a URL with no query and no fragment'),
    help: "the Prometheus API that has bucket sizes; by default that of each namespace's monitoring stack",
  },
  intervalMs: {
    name: 'BUCKET_METRICS_INTERVAL',
    schema: positiveDuration,
    default: '60s',
    help: 'how often bucket sizes are read',
  },
  timeoutMs: {
    name: 'BUCKET_METRICS_TIMEOUT',
    schema: requestTimeout,
    default: '10s',
    help: 'how long a query for bucket sizes may take',
  },
})

export const rolloutSettings = settings({
  quietMs: {
    name: 'API_ROLLOUT_DELAY',
    schema: positiveDuration,
    default: '5s',
    help: 'how long ApplicationDefinitions must stay the same before cozystack-api is rolled out',
  },
})

export const quotaSettings = settings({
  bufferPercent: {
    name: 'TENANT_QUOTA_BUFFER_PERCENT',
    schema: text.integer.transform((percent) => (percent > 0 ? percent : 100)),
    default: '0',
    help: 'scales what a quota pool shares out; 0 or less means 100',
  },
  resyncMs: {
    name: 'TENANT_QUOTA_RESYNC_PERIOD',
    schema: positiveDuration,
    default: '60s',
    help: 'the time between two plans of the quota pools, while a budget is overcommitted or overrun',
  },
})

export const secretSettings = settings({
  resyncMs: {
    name: 'SECRET_RESYNC_PERIOD',
    schema: positiveDuration,
    default: '5m',
    help: 'the longest time between two reads of the Secrets that are copied; at most 1m for a wildcard certificate in use',
  },
})

export const telemetrySettings = settings({
  telemetryEndpoint: {
    name: 'TELEMETRY_ENDPOINT',
    schema: optionalUrl,
    help: 'where to post the number of applications of each kind; without it nothing is read or sent',
  },
  isTelemetryDisabled: {
    name: 'DISABLE_TELEMETRY',
    schema: text.boolean,
    default: 'false',
    help: 'send nothing, even with an endpoint',
  },
  telemetryIntervalMs: {
    name: 'TELEMETRY_INTERVAL',
    schema: positiveDuration,
    default: '15m',
    help: 'the time between two reports',
  },
  telemetryTimeoutMs: {
    name: 'TELEMETRY_TIMEOUT',
    schema: requestTimeout,
    default: '10s',
    help: 'how long the endpoint may take to answer',
  },
})
