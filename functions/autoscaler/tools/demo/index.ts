import { setTimeout as delay } from 'node:timers/promises'
import { waitFor } from 'ebbtide/testing'
import { syncHpa } from './hpa.ts'
import { type Count, judge } from './judge.ts'
import { type Frame, observe, type Row } from './observe.ts'
import { CHEAP, DEAR, isCalm, isPeak, loadAt, MODEL, NAMESPACE } from './scenario.ts'
import { SimulatedServers } from './servers.ts'
import { type Stage, setStage } from './stage.ts'
import { type View, viewFor } from './view.ts'

export interface DemoOptions {
  readonly keep?: boolean
  readonly json?: boolean
  /** Ends the demo early. */
  readonly signal: AbortSignal
}

const FRAME_MS = 500
/** How long the peak goes on after the fleet has caught up with it. */
const PLATEAU_SECONDS = 4
/** Far more than either half needs. Past it the scaling has not happened. */
const PATIENCE_SECONDS = 120

/** The main job, end to end, on a throwaway cluster. Throws unless the replicas rose and fell as promised. */
export async function runDemo({ keep, json = false, signal }: DemoOptions): Promise<void> {
  const view = viewFor(process.stdout, process.stderr, json)
  const servers = new SimulatedServers()
  servers.load = loadAt(0, undefined)
  // Start-up cannot be cancelled, but whatever it has started is removed when this process ends.
  const interrupted = new Promise<never>((_, reject) =>
    signal.addEventListener('abort', () => reject(new Error('interrupted'))),
  )
  const stage = await Promise.race([setStage(servers, view.progress), interrupted])
  try {
    view.progress('Waiting for the first decision')
    const isDecided = async (): Promise<boolean> => (await observe(stage)).every(({ desired }) => desired !== undefined)
    await Promise.race([waitFor('the first decision', isDecided, '2m'), interrupted])
    if (keep) announce(stage, view)
    view.progress(`\nSimulated vLLM servers for ${MODEL}. LOAD is requests in flight.\n`)
    const history = await play(stage, servers, view, signal)
    const missed = judge(history)
    const path = history.map(({ cheap, dear }) => `${cheap}+${dear}`).join(' → ')
    const outcome =
      missed.length === 0
        ? 'The cheap variant grew first, and the dear one shrank first.'
        : 'The scaling did not happen.'
    view.say(`\nReady replicas (${CHEAP.name}+${DEAR.name}): ${path}\n${outcome}`, {
      type: 'result',
      ok: missed.length === 0,
      missed,
      history,
    })
    if (keep) await linger(stage, view, signal)
    if (missed.length > 0) throw new Error(`the demo failed: ${missed.join('; ')}`)
  } finally {
    await stage.close()
  }
}

/** Raises and lowers the load, and returns each new count of ready replicas. */
async function play(stage: Stage, servers: SimulatedServers, view: View, signal: AbortSignal): Promise<Count[]> {
  const history: Count[] = []
  const startedAt = performance.now()
  let fallsAt: number | undefined
  for (;;) {
    const seconds = Math.round(performance.now() - startedAt) / 1000
    servers.load = loadAt(seconds, fallsAt)
    const frame: Frame = { seconds, load: servers.load, rows: await step(stage) }
    view.frame(frame)
    const [cheap = 0, dear = 0] = frame.rows.map(({ ready }) => ready)
    if (history.at(-1)?.cheap !== cheap || history.at(-1)?.dear !== dear) history.push({ cheap, dear })

    const isSteady = frame.rows.every(({ ready, desired, reason }) => ready === desired && reason.startsWith('Steady'))
    if (fallsAt === undefined) {
      if ((isPeak(frame.load) && isSteady && dear > DEAR.min) || seconds > PATIENCE_SECONDS)
        fallsAt = seconds + PLATEAU_SECONDS
    } else if ((isCalm(frame.load) && isSteady && cheap === CHEAP.min) || seconds > fallsAt + PATIENCE_SECONDS) {
      return history
    }
    await delay(FRAME_MS)
    if (signal.aborted) throw new Error('interrupted')
  }
}

async function step(stage: Stage): Promise<Row[]> {
  stage.checkProcesses()
  const rows = await observe(stage)
  await syncHpa(stage, rows)
  return rows
}

function announce({ sandbox: { kubeconfig }, prometheusUrl, settings, bridgeUrls }: Stage, view: View): void {
  const text = [
    `\n  export KUBECONFIG=${kubeconfig}`,
    ...Object.entries(settings).map(([name, value]) => `  export ${name}=${value}`),
    `  kubectl get va,deploy,pods -n ${NAMESPACE}`,
    '  ebbtide autoscaler explain\n',
    `  Prometheus: ${prometheusUrl.origin}    Gauges: ${bridgeUrls.metrics}/metrics    Events: ${bridgeUrls.events}`,
  ]
  view.say(text.join('\n'), {
    type: 'cluster',
    kubeconfig,
    settings,
    prometheus: prometheusUrl.origin,
    bridge: bridgeUrls,
  })
}

/** The simulated servers and the HPA live in this process, so it stays for as long as the cluster is wanted. */
async function linger(stage: Stage, view: View, signal: AbortSignal): Promise<void> {
  announce(stage, view)
  view.progress('\nThe cluster stays up until you press Ctrl-C.')
  while (!signal.aborted) {
    await step(stage)
    await delay(FRAME_MS)
  }
}
