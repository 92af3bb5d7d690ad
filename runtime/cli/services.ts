import { settingsOf } from '../api/function-set.ts'
import { type Environment, openEnvironment } from '../host/environment.ts'
import { sinkSettings, sourceSettings, tokenSettings } from '../host/settings/sending.ts'
import { surviveStrayErrors } from '../server/run/stray-errors.ts'
import { aborted } from '../util/deadline.ts'
import { UsageError } from '../util/errors.ts'
import { readToken } from '../util/token-file.ts'
import type { SetCall } from './command.ts'
import { HEAP_GROWTH_PERCENT, limitHeapGrowth } from './heap.ts'
import { shutdownSignal } from './signals.ts'

/* Each command imports only the bridge or only the server, which keeps a function's cold start short. */

type Stop = () => Promise<void>

async function untilSignalled(
  { set, values }: SetCall,
  role: keyof typeof HEAP_GROWTH_PERCENT,
  start: (environment: Environment) => Promise<Stop>,
): Promise<void> {
  const shutdown = shutdownSignal()
  const environment = await openEnvironment(set, values, { env: process.env })
  const { log } = environment
  // A bridge runs no function code, so an error that escapes there is its own, and a restart is the remedy.
  if (role === 'functions') surviveStrayErrors(log)
  else
    process.on('unhandledRejection', (error) => log.error({ error }, 'a promise was rejected and nothing awaited it'))
  // A signal handler does not keep Node running, and a source may have nothing open for the moment.
  const keepAlive = setInterval(() => {}, 2 ** 30)
  try {
    const stop = await start(environment)
    limitHeapGrowth(HEAP_GROWTH_PERCENT[role])
    log.info('started')
    await aborted(shutdown)
    log.info({ signal: shutdown.reason }, 'draining')
    await stop()
  } finally {
    clearInterval(keepAlive)
    await environment.close()
  }
}

/** Before the cluster is looked for, so that a bad setting is reported even where there is none. */
function checkSettings({ set, values }: SetCall): void {
  for (const group of settingsOf(set)) values.of(group)
}

export async function serve(call: SetCall): Promise<void> {
  checkSettings(call)
  const { serveFunctions } = await import('../host/start-server.ts')
  await untilSignalled(call, 'functions', async (environment) => (await serveFunctions(environment)).close)
}

export async function run(call: SetCall): Promise<void> {
  checkSettings(call)
  const { startTogether } = await import('../host/start-together.ts')
  await untilSignalled(call, 'functions', async (environment) => (await startTogether(environment)).stop)
}

export async function bridge(call: SetCall): Promise<void> {
  const { set, values } = call
  for (const group of settingsOf(set)) values.checkGiven(group)
  const { sink, admissionSink = sink, account, ca } = values.of(sinkSettings)
  const { tokenFile } = values.of(tokenSettings)
  const token = tokenFile && (await readToken(tokenFile))
  if (token && account) await refuseIfMoved(token, account)
  const [{ bridgeTo }, { httpSink }] = await Promise.all([
    import('../host/start-bridge.ts'),
    import('../bridge/queue/sink.ts'),
  ])
  await untilSignalled(call, 'bridge', async (environment) => {
    const { clock } = environment
    const [runs, reviews] = [
      httpSink({ url: sink, tokenFile, ca, clock }),
      httpSink({ url: admissionSink, tokenFile, ca, clock }),
    ]
    const started = await bridgeTo(environment, runs.deliver, { deliverReview: reviews.deliver })
    return async () => {
      await started.stop()
      await Promise.all([runs.close(), reviews.close()])
    }
  })
}

/** The manifests have the namespace in addresses and in RBAC, where a tool that moves them does not rewrite it. */
async function refuseIfMoved(token: string, expected: string): Promise<void> {
  const { decodeJwt } = await import('jose')
  const actual = decodeJwt(token).sub?.replace('system:serviceaccount:', '').replace(':', '/')
  if (actual === expected) return
  throw new UsageError(
    `this bridge runs as ${actual}, but its manifests were printed for ${expected}. They cannot be moved or renamed afterwards, ` +
      "as by kustomize's namespace: print them again with --namespace or --controller-instance",
  )
}

export async function sources(call: SetCall): Promise<void> {
  const { set, values } = call
  if (set.sources.size === 0) throw new UsageError(`the set ${set.name} has no sources`)
  for (const { settings } of set.sources.values()) values.of(settings)
  const [{ startSources }, { httpSink }] = await Promise.all([
    import('../server/sources.ts'),
    import('../bridge/queue/sink.ts'),
  ])
  await untilSignalled(call, 'functions', async (environment) => {
    const sink = httpSink({
      url: values.of(sourceSettings).bridge,
      ...values.of(tokenSettings),
      clock: environment.clock,
    })
    const stop = startSources(environment, sink.deliver)
    return () => stop().then(sink.close)
  })
}
