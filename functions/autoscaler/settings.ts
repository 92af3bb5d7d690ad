import { X509Certificate } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createSecureContext } from 'node:tls'
import { messageOf, positiveDuration, type SettingsOf, settings, text } from 'ebbtide'
import type { PrometheusOptions } from 'ebbtide/prometheus'
import { z } from 'zod'

/** Which variants this installation handles. */
export const scopeSettings = settings({
  instance: { name: 'CONTROLLER_INSTANCE', schema: text.optional },
})

export const cycleSettings = settings(
  {
    ...scopeSettings.fields,
    systemNamespace: { name: 'POD_NAMESPACE', schema: z.string(), default: 'workload-variant-autoscaler-system' },
    intervalMs: {
      name: 'GLOBAL_OPT_INTERVAL',
      schema: positiveDuration,
      default: '30s',
      help: 'the time between evaluations',
    },
    windowMs: {
      name: 'SATURATION_WINDOW',
      schema: positiveDuration,
      default: '1m',
      help: 'a replica is judged by its peak over this time; at least two scrape intervals',
    },
    saturationMapName: {
      name: 'SATURATION_CONFIG_MAP_NAME',
      schema: z.string(),
      default: 'wva-saturation-scaling-config',
      help: 'the ConfigMap of thresholds',
    },
    url: { name: 'PROMETHEUS_BASE_URL', schema: text.httpUrl, help: 'the https:// URL of Prometheus' },
    allowHttp: { name: 'PROMETHEUS_ALLOW_HTTP', schema: text.boolean, default: 'false', help: 'permit an http:// URL' },
    token: { name: 'PROMETHEUS_BEARER_TOKEN', schema: text.optional, secret: true, help: 'a token for Prometheus' },
    tokenFile: {
      name: 'PROMETHEUS_TOKEN_PATH',
      schema: text.optional,
      help: 'a file with that token, read at each use',
    },
    caFile: {
      name: 'PROMETHEUS_CA_CERT_PATH',
      schema: text.optional,
      help: "a CA file that replaces the system's roots",
    },
    serverName: {
      name: 'PROMETHEUS_SERVER_NAME',
      schema: text.optional,
      help: 'the name to verify in its certificate',
    },
    certFile: { name: 'PROMETHEUS_CLIENT_CERT_PATH', schema: text.optional, help: 'a certificate for mutual TLS' },
    keyFile: { name: 'PROMETHEUS_CLIENT_KEY_PATH', schema: text.optional, help: 'its key' },
    insecureSkipVerify: {
      name: 'PROMETHEUS_TLS_INSECURE_SKIP_VERIFY',
      schema: text.boolean,
      default: 'false',
      help: 'check no certificate, and show none',
    },
    timeoutMs: {
      name: 'PROMETHEUS_QUERY_TIMEOUT',
      schema: positiveDuration,
      default: '10s',
      help: 'limit on one query, retries included',
    },
  },
  checkPrometheus,
)

export type CycleSettings = SettingsOf<typeof cycleSettings>

function checkPrometheus(options: PrometheusOptions & { readonly allowHttp: boolean }): void {
  const { url, allowHttp, token, tokenFile, caFile, certFile, keyFile, insecureSkipVerify } = options
  if (url.protocol !== 'https:' && !allowHttp) {
    throw new Error('PROMETHEUS_BASE_URL must start with https://, unless PROMETHEUS_ALLOW_HTTP is true')
  }
  if (tokenFile && !token) expectFile('PROMETHEUS_TOKEN_PATH', 'a readable file', () => readFileSync(tokenFile))
  if (insecureSkipVerify) return
  if (caFile)
    expectFile('PROMETHEUS_CA_CERT_PATH', 'a file of PEM certificates', () => new X509Certificate(readFileSync(caFile)))
  if (certFile)
    expectFile('PROMETHEUS_CLIENT_CERT_PATH', 'a PEM certificate', () => new X509Certificate(readFileSync(certFile)))
  if (keyFile) {
    const cert = certFile && readFileSync(certFile)
    expectFile('PROMETHEUS_CLIENT_KEY_PATH', "the client certificate's PEM key", () =>
      createSecureContext({ cert, key: readFileSync(keyFile) }),
    )
  }
}

function expectFile(name: string, accepted: string, open: () => unknown): void {
  try {
    open()
  } catch (error) {
    throw new Error(`${name} must name ${accepted}: ${messageOf(error)}`)
  }
}
