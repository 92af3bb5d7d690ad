import { parentPort, workerData } from 'node:worker_threads'
import type { Experiment } from './experiment.ts'
import { type Job, runJob } from './jobs.ts'

parentPort?.on('message', (job: Job) => parentPort?.postMessage(runJob(workerData as Experiment, job)))
