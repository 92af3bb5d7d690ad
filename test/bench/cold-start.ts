import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { request } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { startSandbox } from 'ebbtide/testing'
import autoscaler from '../../functions/autoscaler/index.ts'

/*
 * From spawning a process to its first replies, for the autoscaler's bundle and for a bare Node HTTP server, in turn.
 * "Ready" is the readiness probe. "First run" is an authenticated event that follows it, which opens a TLS connection
 * to the API server, has the token reviewed, and reconciles one variant.
 */

const ROUNDS = 25
const BARE = `require('node:http').createServer((_, r) => r.end('ok')).listen(0, '127.0.0.1', function () { console.error('"url":"http://127.0.0.1:' + this.address().port + '"') })`

async function call(url, options = {}, body = '') {
  const [response] = await once(request(url, { agent: false, ...options }).end(body), 'response')
  let text = ''
  for await (const chunk of response) text += chunk
  if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}: ${text}`)
  return text
}

async function coldStart(args, env, firstRun) {
  const startedAt = performance.now()
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'ignore', 'pipe'] })
  try {
    const [line] = await once(child.stderr, 'data')
    const url = /"url":"([^"]+)"/.exec(line)?.[1]
    if (!url) throw new Error(`it did not start: ${line}`)
    await call(`${url}/readyz`)
    const readyMs = performance.now() - startedAt
    await firstRun?.(url)
    const firstRunMs = performance.now() - startedAt
    return {
      readyMs,
      firstRunMs,
      residentMB: (Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) * 1024) / 1e6,
    }
  } finally {
    child.kill('SIGKILL')
    await once(child, 'exit')
  }
}

export default async function measure() {
  const directory = await mkdtemp(join(tmpdir(), 'ebbtide-bench-'))
  const sandbox = await startSandbox({ controllers: false })
  try {
    const { file } = JSON.parse(
      execFileSync(process.execPath, ['dist/runtime/cli/main.js', 'build', 'autoscaler', '--out', directory, '--json']),
    )
    await writeFile(join(directory, 'bare.cjs'), BARE)
    const { functions, bridge } = await sandbox.install(autoscaler, {
      settings: { PROMETHEUS_BASE_URL: 'https://127.0.0.1:1' },
    })
    const [metadata, labels] = [{ namespace: 'default', name: 'v' }, { app: 'v' }]
    const template = { metadata: { labels }, spec: { containers: [{ name: 'v', image: 'v' }] } }
    await sandbox.apply(
      { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { selector: { matchLabels: labels }, template } },
      {
        apiVersion: 'llmd.ai/v1alpha1',
        kind: 'VariantAutoscaling',
        metadata,
        spec: { modelID: 'm', scaleTargetRef: { kind: 'Deployment', name: 'v' } },
      },
    )
    const headers = {
      authorization: `Bearer ${await readFile(bridge.TOKEN_FILE, 'utf8')}`,
      ...{ 'ebbtide-reply': 'result', 'content-type': 'application/json' },
      ...{ 'ce-specversion': '1.0', 'ce-id': '1', 'ce-source': '/bench', 'ce-type': 'dev.ebbtide.run.v1' },
    }
    const firstRun = async (url) => {
      const result = await call(`${url}/variant`, { method: 'POST', headers }, JSON.stringify(metadata))
      if (JSON.parse(result).gauges.length === 0) throw new Error(`the run reported no gauges: ${result}`)
    }
    const [bare, ours] = [[], []]
    for (let round = 0; round < ROUNDS; round++) {
      bare.push(await coldStart([join(directory, 'bare.cjs')], {}))
      ours.push(await coldStart([file, 'serve', 'autoscaler'], functions, firstRun))
    }
    const median = (rounds, field) => rounds.map((each) => each[field]).sort((a, b) => a - b)[ROUNDS >> 1]
    const round = (value) => Number(value.toPrecision(3))
    const bareMs = median(bare, 'readyMs')
    const beside = (field) => ({ ms: round(median(ours, field)), timesBare: round(median(ours, field) / bareMs) })
    return {
      rounds: ROUNDS,
      bare: { ms: round(bareMs), residentMB: round(median(bare, 'residentMB')) },
      ready: beside('readyMs'),
      firstRun: beside('firstRunMs'),
      residentMB: round(median(ours, 'residentMB')),
    }
  } finally {
    await sandbox.stop()
    await rm(directory, { recursive: true })
  }
}
