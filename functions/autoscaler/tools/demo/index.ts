import { setTimeout as delay } from 'node:timers/promises'
import { Namespace } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { ModelAutoscaler } from '../../api/model-autoscaler.ts'
import type { Frame } from './frame.ts'
import { llamaCppScenario } from './llama-cpp/scenario.ts'
import { observe } from './observe.ts'
import { MODEL_NAME, NAMESPACE, type Scenario } from './scenario.ts'
import { simulatedScenario } from './simulated/scenario.ts'
import { type Stage, setStage } from './stage.ts'
import { type View, viewFor } from './view.ts'

const SCENARIOS = { simulated: simulatedScenario, 'llama.cpp': llamaCppScenario }

export interface DemoOptions {
  readonly server: keyof typeof SCENARIOS
  readonly keep?: boolean
  readonly manual?: boolean
  readonly json?: boolean
  /** Ends the demo early. */
  readonly signal: AbortSignal
}

const FRAME_MS = 500
/** On the model's Namespace, for a person to set. */
const LOAD_ANNOTATION = 'load'
/** Far more than the servers can take, and little enough for this process to simulate. */
const MOST_LOAD = 1000
/** Far more than any act needs. Past it the scaling has not happened. */
const PATIENCE_SECONDS = 90

/** The main job, end to end, on a throwaway cluster. Throws unless the replicas rose and fell as promised. */
export async function runDemo({ server, keep, manual, json = false, signal }: DemoOptions): Promise<void> {
  // Start-up cannot be cancelled, but whatever it has started is removed when this process ends.
  const interrupted = new Promise<never>((_, reject) =>
    signal.addEventListener('abort', () => reject(new Error('interrupted'))),
  )
  const scenario: Scenario = await Promise.race([SCENARIOS[server](), interrupted])
  const view = viewFor(process.stdout, process.stderr, { json, usage: scenario.usage.name })
  scenario.setLoad(scenario.acts[0]?.loadAt(0) ?? 0)
  const stage = await Promise.race([setStage(scenario, view.progress), interrupted])
  try {
    if (manual) return await linger(stage, view, signal, loadFollower(stage, view))
    const metadata = { namespace: NAMESPACE, name: MODEL_NAME }
    await stage.sandbox.kube.create(ModelAutoscaler, { metadata, spec: scenario.spec })
    view.progress('Waiting for the first decision')
    await Promise.race([firstDecision(stage), interrupted])
    if (keep) announce(stage, view)
    view.progress(`\n${scenario.introduction}\n`)
    const { summary, missed, facts } = await scenario.conclude(await play(stage, view, signal))
    view.say(`\n${summary}`, { type: 'result', ok: missed.length === 0, missed, ...facts })
    if (keep) await linger(stage, view, signal)
    if (missed.length > 0) throw new Error(`the demo failed: ${missed.join('; ')}`)
  } finally {
    scenario.setLoad(0)
    await stage.close()
  }
}

async function firstDecision(stage: Stage): Promise<void> {
  const isDecided = async (): Promise<boolean> =>
    (await observe(stage)).rows.every(({ desired, hold }) => desired !== undefined && !hold)
  await waitFor('the first decision', () => stage.failure() !== undefined || isDecided(), '2m')
  throwIfFailed(stage)
}

async function play(stage: Stage, view: View, signal: AbortSignal): Promise<Frame[]> {
  const { scenario, sandbox } = stage
  const startedAt = performance.now()
  const now = (): number => Math.round(performance.now() - startedAt) / 1000
  const all: Frame[] = []
  for (const act of scenario.acts) {
    const [beganAt, frames]: [number, Frame[]] = [now(), []]
    view.heading(act.heading)
    await act.begin?.(sandbox)
    while (!act.isOver(frames) && now() - beganAt < PATIENCE_SECONDS) {
      const seconds = now()
      const load = act.loadAt(seconds - beganAt)
      scenario.setLoad(load)
      throwIfFailed(stage)
      const frame = { act: act.name, seconds, load, ...(await observe(stage)) }
      frames.push(frame)
      view.frame(frame)
      await delay(FRAME_MS)
      if (signal.aborted) throw new Error('interrupted')
    }
    all.push(...frames)
  }
  return all
}

function throwIfFailed(stage: Stage): void {
  const failure = stage.failure()
  if (failure) throw new Error(failure)
}

function announce({ sandbox: { kubeconfig }, prometheusUrl, settings, bridgeUrls }: Stage, view: View): void {
  const text = [
    `\n  export KUBECONFIG=${kubeconfig}`,
    ...Object.entries(settings).map(([name, value]) => `  export ${name}=${value}`),
    `  kubectl get modelautoscalers,deploy,pods -n ${NAMESPACE}`,
    `  ebbtide autoscaler history ${MODEL_NAME}`,
    '  ebbtide autoscaler doctor\n',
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

/** Returns the way to give the servers the load that was last asked for. */
function loadFollower({ sandbox, scenario }: Stage, view: View): () => Promise<void> {
  let last: string | undefined
  return async () => {
    const text = (await sandbox.kube.get(Namespace, { name: NAMESPACE }))?.metadata.annotations?.[LOAD_ANNOTATION]
    if (text === undefined || text === last) return
    last = text
    const isValid = /^\d+$/.test(text) && Number(text) <= MOST_LOAD
    if (isValid) scenario.setLoad(Number(text))
    view.progress(
      isValid ? `The load is ${text}` : `The load stays: "${text}" is not a whole number from 0 to ${MOST_LOAD}`,
    )
  }
}

/** The fake kubelet and the servers live in this process, so it stays for as long as the cluster is wanted. */
async function linger(stage: Stage, view: View, signal: AbortSignal, meanwhile?: () => Promise<void>): Promise<void> {
  announce(stage, view)
  view.progress('\nThe cluster stays up until you press Ctrl-C.')
  while (!signal.aborted) {
    throwIfFailed(stage)
    await meanwhile?.()
    await delay(FRAME_MS)
  }
}
