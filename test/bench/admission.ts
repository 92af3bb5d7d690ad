import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { timestamp } from 'ebbtide'
import { Deployment, Namespace, Pod, ReplicaSet } from 'ebbtide/kinds'
import { startSandbox, waitFor } from 'ebbtide/testing'
import { build } from 'esbuild'
import { Tortoise } from '../../functions/tortoise/api/tortoise.ts'
import { parseConfig } from '../../functions/tortoise/config/config.ts'
import set from '../../functions/tortoise/index.ts'
import { emptySlots } from '../../functions/tortoise/tortoise/plan/slots.ts'
import { KubeClient } from '../../runtime/kube/client.ts'
import { dryRunning } from '../../runtime/kube/dry-run.ts'
import { placementOf } from '../../runtime/testing/installation.ts'
import { registerWebhooks } from '../../runtime/testing/webhooks.ts'
import { pod, replicaSet, working } from '../sets/tortoise/fixtures.ts'

const WARM_UP = 300
const ROUNDS = 400
const MODULE = resolve('dist/functions/tortoise/index.js')

/**
 * Times a dry-run Pod creation in four namespaces, in shuffled turns: with no webhook, with a plain one, with
 * `ebbtide run`, and with a bridge and a function process. Each has one Tortoise, with hourly slots for a day, and
 * then for a week.
 */
export default async function admission() {
  const sandbox = await startSandbox({ controllers: false })
  const { plane } = sandbox
  try {
    const webhooks = {
      none: undefined,
      plain: (installed) => startPlain(plane, installed.functions.KUBECONFIG),
      oneProcess: async ({ bridge }) =>
        (await sandbox.launch(['run', MODULE], { ...bridge, KUBECONFIG: sandbox.kubeconfig })).urls.webhook,
      bridged: async ({ bridge, functions }) => {
        const { urls } = await sandbox.launch(['serve', MODULE], functions)
        return (await sandbox.launch(['bridge', MODULE, `--sink=${urls.functions}`], bridge)).urls.webhook
      },
    }
    // No pass falls due while the clock runs.
    const TORTOISE_CONFIG = await plane.workspace.write('config.yaml', 'TortoiseUpdateInterval: 24h')
    for (const [name, start] of Object.entries(webhooks)) {
      const namespace = name.toLowerCase()
      await sandbox.kube.create(Namespace, { metadata: { name: namespace } })
      const settings = { POD_NAMESPACE: `${namespace}-system`, WATCH_NAMESPACE: namespace, TORTOISE_CONFIG }
      const installed = await sandbox.install(set, { settings })
      await furnish(sandbox.kube, namespace)
      if (start) await registerWebhooks(plane, set, placementOf(set, settings), await start(installed))
    }

    const results = { rounds: ROUNDS }
    for (const period of ['daily', 'weekly']) {
      for (const name of Object.keys(webhooks)) await fillSlots(sandbox.kube, name.toLowerCase(), period)
      const times = await timeCreations(new KubeClient(dryRunning(plane.kube.send), 'bench'), Object.keys(webhooks))
      results[period] = { p50: figures(times, 0.5), p95: figures(times, 0.95) }
    }
    return results
  } finally {
    await sandbox.stop()
  }
}

async function timeCreations(kube, names) {
  const times = Object.fromEntries(names.map((name) => [name, []]))
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    const turns = names.map((name) => ({ name, lot: Math.random() }))
    for (const { name } of turns.sort((a, b) => a.lot - b.lot)) {
      const { metadata, spec } = pod()
      const startedAt = performance.now()
      const made = await kube.create(Pod, { metadata: { ...metadata, namespace: name.toLowerCase() }, spec })
      if (round >= 0) times[name].push(performance.now() - startedAt)
      // The webhook fails open, and a failure could look fast.
      const { cpu } = made.spec.containers[0].resources.requests
      if (cpu !== (name === 'none' ? '1' : '2')) throw new Error(`a Pod in ${name} got ${cpu} cores`)
    }
  }
  return times
}

function fillSlots(kube, namespace, GatheringDataPeriodType) {
  const updatedAt = timestamp(Date.now())
  const slots = emptySlots(parseConfig({ GatheringDataPeriodType })).map((slot) => ({ ...slot, value: 8, updatedAt }))
  const status = { recommendations: { horizontal: { minReplicas: slots, maxReplicas: slots } } }
  return kube.patch(Tortoise, { namespace, name: 'oven' }, { status }, 'status')
}

function figures(times, share) {
  const at = (name) => times[name].toSorted((a, b) => a - b)[Math.ceil(share * ROUNDS) - 1]
  const added = (name) => at(name) - at('none')
  const all = {
    withoutWebhookMs: at('none'),
    plainAddsMs: added('plain'),
    oneProcessAddsMs: added('oneProcess'),
    bridgedAddsMs: added('bridged'),
    bridgedOverPlain: added('bridged') / added('plain'),
    bridgedOverOneProcess: added('bridged') / added('oneProcess'),
  }
  return Object.fromEntries(Object.entries(all).map(([name, value]) => [name, Number(value.toFixed(2))]))
}

async function furnish(kube, namespace) {
  const { tortoise, deployment } = working()
  const { status, ...declared } = tortoise
  const now = new Date().toISOString()
  status.conditions = {
    containerResourceRequests: [{ containerName: 'web', resource: { cpu: '2', memory: '1200Mi' } }],
    tortoiseConditions: ['EffectiveModeOverridden', 'FailedToReconcile'].map((type) => ({
      type,
      status: 'False',
      lastUpdateTime: now,
    })),
  }
  const create = (kind, object) => kube.create(kind, { ...object, metadata: { ...object.metadata, namespace } })
  await create(Deployment, deployment)
  await create(ReplicaSet, replicaSet())
  declared.metadata.finalizers = ['tortoise.autoscaling.mercari.com/finalizer']
  await kube.patch(Tortoise, (await create(Tortoise, declared)).metadata, { status }, 'status')
}

async function startPlain(plane, kubeconfig) {
  const { outputFiles } = await build({
    entryPoints: ['test/sets/tortoise/plain-webhook.ts'],
    bundle: true,
    platform: 'node',
    write: false,
  })
  const { token } = JSON.parse(readFileSync(kubeconfig, 'utf8')).users[0].user
  const args = [
    await plane.workspace.write('plain.cjs', outputFiles[0].text),
    await plane.workspace.write('plain.json', JSON.stringify({ url: plane.url, token, tls: plane.tls })),
  ]
  const program = plane.workspace.spawn('plain-webhook', process.execPath, args, {})
  return waitFor('the plain webhook to listen', () => /https:\S+(?=\n)/.exec(program.output())?.[0])
}
