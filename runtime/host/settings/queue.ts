import { settings } from '../../api/settings.ts'
import { duration, positiveDuration } from '../../util/duration.ts'
import { text } from '../../util/text-schemas.ts'
import { refuseFirst } from './refuse.ts'

export const queueSettings = settings(
  {
    concurrency: {
      name: 'MAX_CONCURRENT_RECONCILES',
      schema: text.integer,
      default: '16',
      help: 'runs at once, for each function',
    },
    baseDelayMs: {
      name: 'RATE_LIMITER_BASE_DELAY',
      schema: duration,
      default: '100ms',
      help: 'the wait after a first failure; it doubles',
    },
    maxDelayMs: {
      name: 'RATE_LIMITER_MAX_DELAY',
      schema: duration,
      default: '5m',
      help: 'the longest wait after a failure',
    },
    bucketSize: {
      name: 'RATE_LIMITER_BUCKET_SIZE',
      schema: text.integer,
      default: '100',
      help: 'retries allowed in a burst',
    },
    perSecond: {
      name: 'RATE_LIMITER_QPS',
      schema: text.integer,
      default: '10',
      help: 'retries allowed each second after that',
    },
    runsSchedules: {
      name: 'RUN_SCHEDULES',
      schema: text.boolean,
      default: 'true',
      help: 'false when a PingSource or CronJob sends the ticks',
    },
    makesUpTicks: {
      name: 'MAKE_UP_TICKS',
      schema: text.boolean.optional(),
      help: 'run a tick that fell while no bridge led; by default as RUN_SCHEDULES',
    },
    watchTimeoutMs: {
      name: 'WATCH_TIMEOUT',
      schema: positiveDuration,
      default: '60s',
      help: 'about how long a dead watch can go unnoticed',
    },
    drainMs: {
      name: 'SHUTDOWN_TIMEOUT',
      schema: positiveDuration,
      default: '20s',
      help: 'how long SIGTERM waits for runs under way',
    },
  },
  ({ concurrency, baseDelayMs, maxDelayMs, bucketSize, perSecond }) =>
    refuseFirst([
      [concurrency < 1, '--max-concurrent-reconciles must be at least 1'],
      [baseDelayMs < 0, '--rate-limiter-base-delay must not be negative'],
      [maxDelayMs < 0, '--rate-limiter-max-delay must not be negative'],
      [maxDelayMs < baseDelayMs, '--rate-limiter-max-delay must not be below --rate-limiter-base-delay'],
      [bucketSize <= 0, '--rate-limiter-bucket-size must be above 0'],
      [perSecond <= 0, '--rate-limiter-qps must be above 0'],
      [bucketSize < perSecond, '--rate-limiter-bucket-size must not be below --rate-limiter-qps'],
    ]),
)
