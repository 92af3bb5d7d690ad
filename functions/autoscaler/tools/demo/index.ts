import { setTimeout as delay } from 'node:timers/promises'
import { waitFor } from 'ebbtide/testing'
import { hasCaughtUp, isAtRest } from './course.ts'
import type { Frame, Observation } from './frame.ts'
import { syncHpa } from './hpa.ts'
import { llamaCppScenario } from './llama-cpp/scenario.ts'
import { observe } from './observe.ts'
import { NAMESPACE, type Scenario } from './scenario.ts'
import { simulatedScenario } from './simulated/scenario.ts'
import { type Stage, setStage } from './stage.ts'
import { type View, viewFor } from './view.ts'

const SCENARIOS = { simulated: simulatedScenario, 'llama.cpp': llamaCppScenario }

export interface DemoOptions {
  readonly server: keyof typeof SCENARIOS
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
export async function runDemo({ server, keep, json = false, signal }: DemoOptions): Promise<void> {
  // Start-up cannot be cancelled, but whatever it has started is removed when this process ends.
  const interrupted = new Promise<never>((_, reject) =>
    signal.addEventListener('abort', () => reject(new Error('interrupted'))),
  )
  const scenario: Scenario = await Promise.race([SCENARIOS[server](), interrupted])
  const view = viewFor(process.stdout, process.stderr, { json, usage: scenario.usage.name })
  scenario.setLoad(scenario.loadAt(0, undefined))
  const stage = await Promise.race([setStage(scenario, view.progress), interrupted])
  try {
    view.progress('Waiting for the first decision')
    await Promise.race([firstDecision(stage), interrupted])
    if (keep) announce(stage, view)
    view.progress(`\n${scenario.introduction} LOAD is requests in flight.\n`)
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
    (await observe(stage)).rows.every(({ desired }) => desired !== undefined)
  await waitFor('the first decision', () => stage.failure() !== undefined || isDecided(), '2m')
  throwIfFailed(stage)
}

/** Raises the load, and lowers it once the fleet has caught up, so that a slow machine sees the same course. */
async function play(stage: Stage, view: View, signal: AbortSignal): Promise<Frame[]> {
  const { scenario } = stage
  const frames: Frame[] = []
  const startedAt = performance.now()
  let fallsAt: number | undefined
  for (;;) {
    const seconds = Math.round(performance.now() - startedAt) / 1000
    const load = scenario.loadAt(seconds, fallsAt)
    scenario.setLoad(load)
    const frame: Frame = { seconds, load, ...(await step(stage)) }
    frames.push(frame)
    view.frame(frame)
    if (fallsAt === undefined) {
      if (hasCaughtUp(frames, scenario) || seconds > PATIENCE_SECONDS) fallsAt = seconds + PLATEAU_SECONDS
    } else if ((seconds >= fallsAt && isAtRest(frames, scenario)) || seconds > fallsAt + PATIENCE_SECONDS) {
      return frames
    }
    await delay(FRAME_MS)
    if (signal.aborted) throw new Error('interrupted')
  }
}

async function step(stage: Stage): Promise<Observation> {
  throwIfFailed(stage)
  const observation = await observe(stage)
  await syncHpa(stage, observation.rows)
  return observation
}

function throwIfFailed(stage: Stage): void {
  const failure = stage.failure()
  if (failure) throw new Error(failure)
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

/** The fake kubelet and HPA live in this process, so it stays for as long as the cluster is wanted. */
async function linger(stage: Stage, view: View, signal: AbortSignal): Promise<void> {
  announce(stage, view)
  view.progress('\nThe cluster stays up until you press Ctrl-C.')
  while (!signal.aborted) {
    await step(stage)
    await delay(FRAME_MS)
  }
}
