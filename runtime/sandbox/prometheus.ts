import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { prometheus } from '../prometheus/client.ts'
import type { ControlPlane } from './control-plane.ts'
import type { ProgramSearch } from './program-cache.ts'
import { findPrograms } from './programs.ts'
import { despitePortRaces, freePort, waitOn } from './waiting.ts'

export interface PrometheusSetup {
  /** Its `scrape_configs`. Every target is scraped each second. */
  readonly scrapeConfigs?: readonly object[]
  /** The paths of files of alerting or recording rules, which are evaluated each second. */
  readonly ruleFiles?: readonly string[]
  /** Callers must show the sandbox's certificate. */
  readonly mutualTls?: boolean
}

/** A real Prometheus, served over TLS. */
export interface SandboxPrometheus {
  readonly url: URL
  /** Its certificate, which is its own CA. With `keyFile`, it is also the client certificate that it accepts. */
  readonly caFile: string
  readonly keyFile: string
  /** Starts scraping `/metrics` at a plain HTTP address, within a few seconds. */
  scrape(url: string, labels?: Readonly<Record<string, string>>): Promise<void>
  stop(): Promise<void>
}

export async function startPrometheus(
  plane: ControlPlane,
  setup: PrometheusSetup,
  search: ProgramSearch,
): Promise<SandboxPrometheus> {
  const { workspace } = plane
  const { prometheus: path } = await findPrograms(['prometheus'], search)
  const [caFile, keyFile] = [plane.file('tls.crt'), plane.file('tls.key')]
  const clients = setup.mutualTls ? { client_auth_type: 'RequireAndVerifyClientCert', client_ca_file: caFile } : {}
  const web = { tls_server_config: { cert_file: caFile, key_file: keyFile, ...clients } }
  const targets: object[] = []
  const targetsName = `targets-${randomUUID()}.json`
  const files = [await workspace.write(targetsName, '[]')]
  const added = { job_name: 'sandbox', file_sd_configs: [{ files, refresh_interval: '1s' }] }
  const config = {
    global: { scrape_interval: '1s', scrape_timeout: '1s', evaluation_interval: '1s' },
    rule_files: setup.ruleFiles ?? [],
    scrape_configs: [added, ...(setup.scrapeConfigs ?? [])],
  }
  const scrape: SandboxPrometheus['scrape'] = async (url, labels = {}) => {
    targets.push({ targets: [new URL(url).host], labels })
    await workspace.write(targetsName, JSON.stringify(targets))
  }
  search.progress('Starting Prometheus')
  return despitePortRaces(async () => {
    const port = await freePort()
    const program = workspace.spawn('prometheus', path, [
      `--config.file=${await workspace.write(`prometheus-${port}.yml`, JSON.stringify(config))}`,
      `--web.config.file=${await workspace.write(`prometheus-${port}-web.yml`, JSON.stringify(web))}`,
      `--web.listen-address=127.0.0.1:${port}`,
      `--storage.tsdb.path=${join(workspace.directory, `prometheus-${port}`)}`,
    ])
    const url = new URL(`https://127.0.0.1:${port}`)
    const client = prometheus({ url, caFile, certFile: caFile, keyFile, timeoutMs: 400 })
    await waitOn(program, () => client.query('up')).finally(() => client.close())
    return { url, caFile, keyFile, scrape, stop: async () => void (await program.stop()) }
  })
}
