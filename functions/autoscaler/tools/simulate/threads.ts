import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import type { Experiment } from './experiment.ts'
import type { Run } from './jobs.ts'

/** Each thread may queue the whole load, on a fleet that is too small. */
const MOST_THREADS = 8

/** Runs the jobs of `work` on every core, first come first served. The threads share the load's memory. */
export async function inThreads<Value>(experiment: Experiment, work: (run: Run) => Promise<Value>): Promise<Value> {
  const workers = Array.from(
    { length: Math.min(MOST_THREADS, availableParallelism()) },
    () => new Worker(new URL('worker.js', import.meta.url), { workerData: experiment }),
  )
  const idle = [...workers]
  const waiting: ((worker: Worker) => void)[] = []
  try {
    return await work(async (...job) => {
      const worker = idle.pop() ?? (await new Promise<Worker>((resolve) => waiting.push(resolve)))
      worker.postMessage(job)
      const [result] = await once(worker, 'message')
      ;(waiting.shift() ?? ((free) => idle.push(free)))(worker)
      return result
    })
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()))
  }
}
