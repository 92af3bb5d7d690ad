import { byteOrder, groupBy, type Metadata } from 'ebbtide'
import { prometheus, promString, type Series } from 'ebbtide/prometheus'
import { MONITORING_LABEL } from '../api/names.ts'
import { type Amounts, maximumOf, parseAmounts } from '../util/amounts.ts'

const KEY_BY_METRIC = new Map([
  ['SeaweedFS_s3_bucket_size_bytes', 's3-storage-bytes'],
  ['SeaweedFS_s3_bucket_physical_size_bytes', 's3-physical-storage-bytes'],
])
const MAX_ANSWER_BYTES = 4 * 1024 * 1024

export const SIZE_KEYS: ReadonlySet<string> = new Set(KEY_BY_METRIC.values())

export type SizesByBucket = ReadonlyMap<string, Amounts>

/** The Prometheus API of the monitoring stack that serves a namespace. */
export function metricsUrlOf(namespace: Pick<Metadata, 'labels'> | undefined): string | undefined {
  const stack = namespace?.labels?.[MONITORING_LABEL]
  return stack ? `http://vmselect-shortterm.${stack}.svc:8481/select/0/prometheus` : undefined
}

function sizeQuery(buckets: readonly string[]): string {
  const patterns = [...new Set(buckets)].sort(byteOrder).map((name) => name.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&'))
  return `{__name__=~"SeaweedFS_s3_bucket_(size|physical_size)_bytes",bucket=~${promString(patterns.join('|'))}}`
}

/** Several gateways may report one bucket, in any order, so the largest figure counts. */
export function sizesIn(series: readonly Series[]): SizesByBucket {
  const sizeIn = ({ labels, value }: Series): Amounts => {
    const key = KEY_BY_METRIC.get(labels.__name__ ?? '')
    return parseAmounts(key && Number.isFinite(value) ? { [key]: String(BigInt(Math.trunc(value))) } : {})
  }
  const byBucket = groupBy(series, ({ labels }) => labels.bucket ?? '')
  byBucket.delete('')
  return new Map([...byBucket].map(([bucket, ofBucket]) => [bucket, maximumOf(ofBucket.map(sizeIn))]))
}

export async function fetchSizes(
  url: URL,
  buckets: readonly string[],
  limits: { readonly timeoutMs: number; readonly signal: AbortSignal },
): Promise<SizesByBucket> {
  const client = prometheus({ url, ...limits, maxTries: 1, maxBytes: MAX_ANSWER_BYTES })
  try {
    return sizesIn((await client.query(sizeQuery(buckets))).series)
  } finally {
    await client.close()
  }
}
