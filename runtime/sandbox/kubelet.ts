import type { ObjectOf } from '../api/kind.ts'
import { Informer } from '../bridge/watch/informer.ts'
import { Pod } from '../kinds.ts'
import type { KubeClient } from '../kube/client.ts'
import { hasStatus } from '../kube/errors.ts'
import type { ObjectRef } from '../kube/objects.ts'
import { timestamp } from '../kube/time.ts'
import { sleep, systemClock } from '../util/clock.ts'
import { messageOf } from '../util/errors.ts'
import type { Logger } from '../util/logger.ts'

/**
 * Runs in place of a Pod's containers. The Pod turns ready when this resolves, and `stopped` aborts when the Pod is gone.
 * `address` is the Pod's own on 127.0.0.0/8; Linux lets a server bind to it.
 */
export type RunPod = (pod: ObjectOf<typeof Pod>, address: string, stopped: AbortSignal) => Promise<void> | void

const RETRY_MS = 500

/** A fake kubelet: it runs no container, and marks each Pod running and ready. Resolves after `signal`. */
export async function runKubelet(kube: KubeClient, runPod: RunPod, log: Logger, signal: AbortSignal): Promise<void> {
  const running = new Map<string, AbortController>()
  let started = 0

  async function start(ref: ObjectRef, uid: string, stopped: AbortSignal): Promise<void> {
    const count = started++
    const address = `127.1.${Math.floor(count / 250) % 256}.${(count % 250) + 1}`
    const client = kube.until(stopped)
    let hasRun = false
    while (!stopped.aborted) {
      try {
        const pod = await client.get(Pod, ref)
        if (pod?.metadata.uid !== uid) return
        if (!hasRun) await runPod(pod, address, stopped)
        hasRun = true
        await client.patch(Pod, ref, { metadata: { uid }, status: readyStatus(pod, address) }, 'status')
        return
      } catch (error) {
        if (stopped.aborted || hasStatus(error, 404)) return
        log.warn({ ...ref, error: messageOf(error) }, 'could not start a Pod')
        await sleep(systemClock, RETRY_MS, stopped)
      }
    }
  }

  function sync(): void {
    const present = new Map([...watch.index.refs()].map((ref) => [watch.index.get(ref)?.uid ?? '', ref]))
    for (const [uid, pod] of running) {
      if (present.has(uid)) continue
      pod.abort()
      running.delete(uid)
    }
    for (const [uid, ref] of present) {
      if (running.has(uid)) continue
      const pod = new AbortController()
      running.set(uid, pod)
      void start(ref, uid, pod.signal)
    }
  }

  const listener = { changed: sync, listed: sync, failed: () => {} }
  const watch = new Informer(Pod, { kube, namespace: undefined, timeoutMs: 60_000, clock: systemClock, log, listener })
  await watch.run(signal)
  for (const pod of running.values()) pod.abort()
}

function readyStatus({ spec }: ObjectOf<typeof Pod>, podIP: string): object {
  const now = timestamp(Date.now())
  const types = ['PodScheduled', 'Initialized', 'ContainersReady', 'Ready']
  const conditions = types.map((type) => ({ type, status: 'True', lastTransitionTime: now }))
  // kubectl counts these for its READY column, and ignores the condition.
  const containerStatuses = spec?.containers.map(({ name, image }) => ({
    name,
    image,
    imageID: '',
    ready: true,
    started: true,
    restartCount: 0,
    state: { running: { startedAt: now } },
  }))
  return { phase: 'Running', startTime: now, podIP, podIPs: [{ ip: podIP }], conditions, containerStatuses }
}
