import { messageOf, UsageError } from 'ebbtide'
import { z } from 'zod'
import { checkPrometheus, prometheusFields as fields, type PrometheusSettings } from '../../../settings.ts'

/* The autoscaler's own settings for Prometheus, each from its flag or else its variable. */

const given = z.string().optional()

export const ConnectionOptions = z.object({
  prometheusAllowHttp: z.union([z.literal(true).transform(String), z.string()]).optional(),
  prometheusTokenPath: given,
  prometheusCaCertPath: given,
  prometheusServerName: given,
  prometheusClientCertPath: given,
  prometheusClientKeyPath: given,
  prometheusTlsInsecureSkipVerify: z.union([z.literal(true).transform(String), z.string()]).optional(),
  prometheusQueryTimeout: given,
})

export const CONNECTION_FLAGS = [
  fields.allowHttp,
  fields.tokenFile,
  fields.caFile,
  fields.serverName,
  fields.certFile,
  fields.keyFile,
  fields.insecureSkipVerify,
  fields.timeoutMs,
].map(({ name, help, schema }) => {
  const value = schema.safeParse('true').data === true ? '[true|false]' : '<value>'
  return [`--${name.toLowerCase().replaceAll('_', '-')} ${value}`, `${help} [${name}]`] as const
})

export function connectionOf(
  url: string | undefined,
  flags: z.output<typeof ConnectionOptions>,
  env: Readonly<Record<string, string | undefined>>,
): PrometheusSettings {
  function read<T>(setting: { name: string; schema: z.ZodType<T>; default?: string }, flag?: string): T {
    const parsed = setting.schema.safeParse(flag ?? (env[setting.name] || setting.default))
    if (parsed.success) return parsed.data
    throw new UsageError(`${setting.name}: ${parsed.error.issues[0]?.message}`)
  }
  if (url === undefined && !env[fields.url.name])
    throw new UsageError(`give --from-prometheus a URL, or set ${fields.url.name}`)
  const options = {
    url: read(url === undefined ? fields.url : { ...fields.url, name: '--from-prometheus' }, url),
    token: read(fields.token),
    headers: read(fields.headers),
    allowHttp: read(fields.allowHttp, flags.prometheusAllowHttp),
    tokenFile: read(fields.tokenFile, flags.prometheusTokenPath),
    caFile: read(fields.caFile, flags.prometheusCaCertPath),
    serverName: read(fields.serverName, flags.prometheusServerName),
    certFile: read(fields.certFile, flags.prometheusClientCertPath),
    keyFile: read(fields.keyFile, flags.prometheusClientKeyPath),
    insecureSkipVerify: read(fields.insecureSkipVerify, flags.prometheusTlsInsecureSkipVerify),
    timeoutMs: read(fields.timeoutMs, flags.prometheusQueryTimeout),
  }
  try {
    checkPrometheus(options)
  } catch (error) {
    throw new UsageError(messageOf(error))
  }
  return options
}
