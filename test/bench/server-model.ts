import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { GPUS } from '../../functions/autoscaler/tools/simulate/gpus.ts'
import { Server } from '../../functions/autoscaler/tools/simulate/server.ts'

const read = (path) => readFileSync(join(process.env.EBBTIDE_REFERENCE_DIR, 'traces/measured', path), 'utf8').trim()
const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length
const percent = (share) => Number((100 * share).toFixed(1))
const SPEEDS = ['iterationMs', 'prefillMsPerToken', 'decodeMsPerToken', 'attentionMsPerToken']

/** A compass search over the logarithms of some fields. */
function fit(start, fields, errorOf) {
  let [best, least] = [start, errorOf(start)]
  for (let step = 0.4; step > 0.002; ) {
    const moves = fields.flatMap((a) => [[a], ...fields.filter((b) => b !== a).map((b) => [a, b])])
    const before = least
    for (const [a, b] of moves) {
      for (const sign of [1, -1]) {
        const tried = {
          ...best,
          [a]: best[a] * Math.exp(sign * step),
          ...(b && { [b]: best[b] / Math.exp(sign * step) }),
        }
        const error = errorOf(tried)
        if (error < least) [best, least] = [tried, error]
      }
    }
    if (least > 0.999 * before) step /= 2
  }
  return best
}

const shown = (hardware, fields) =>
  Object.fromEntries(fields.map((each) => [each, Number(hardware[each].toPrecision(3))]))

/** Each request's seconds to its first token, and for each token after it. */
function serve(hardware, requests) {
  const times = new Map()
  const server = new Server(hardware, {
    firstToken() {},
    finished: ({ at, output }, end, first) =>
      times.set(at, { ttft: first - at, perToken: (end - first) / (output - 1), end }),
  })
  for (const request of requests) server.submit(request)
  server.advance(Number.POSITIVE_INFINITY)
  return requests.map(({ at }) => times.get(at))
}

/** Batches of equal requests. Every other one is for fitting, in a checkerboard over length and batch size. */
function argonne(gpu) {
  const batches = read('argonne/llama3-8b-vllm-1gpu.csv')
    .split('\n')
    .filter((line) => line.includes(gpu))
    .map((line) => line.split(',').slice(4, 7).map(Number))
    .sort((a, b) => a[1] - b[1] || a[0] - b[0])
  const errorsOf = (hardware, some) =>
    some.map(([length, size, seconds]) => {
      const requests = Array.from({ length: size }, (_, index) => ({
        at: index * 1e-9,
        prompt: length,
        output: length,
      }))
      return Math.abs(Math.max(...serve(hardware, requests).map(({ end }) => end)) / seconds - 1)
    })
  const [fitting, scoring] = [0, 1].map((half) => batches.filter((_, index) => index % 2 === half))
  // Equal lengths cannot tell prefill from the rest, so the fit keeps that speed.
  const fields = SPEEDS.filter((each) => each !== 'prefillMsPerToken')
  const fitted = fit({ ...GPUS.L4, ...shown(GPUS[gpu], ['prefillMsPerToken', 'kvTokens']) }, fields, (hardware) =>
    mean(errorsOf(hardware, fitting).map((error) => error ** 2)),
  )
  return {
    fitted: shown(fitted, fields),
    heldOutErrorPercent: percent(mean(errorsOf(fitted, scoring))),
    builtInErrorPercent: percent(mean(errorsOf(GPUS[gpu], batches))),
    builtInWorstPercent: percent(Math.max(...errorsOf(GPUS[gpu], batches))),
  }
}

/** The fit sees only the times of the first half of the requests. */
function vllmRun(name) {
  const { engine_kwargs: engine, kv_cache: cache } = JSON.parse(read(`llmservingsim/${name}/meta.json`))
  const rows = read(`llmservingsim/${name}/requests.jsonl`)
    .split('\n')
    .map((line) => JSON.parse(line))
    .sort((a, b) => a.queued_ts - b.queued_ts)
  const requests = rows.map((row) => ({
    at: row.queued_ts - rows[0].queued_ts,
    prompt: row.input_toks,
    output: row.output_toks,
  }))
  const real = rows.map((row) => ({
    ttft: row.first_token_ts - row.queued_ts,
    perToken: (row.last_token_ts - row.first_token_ts) / (row.output_toks - 1),
  }))
  const half = rows.length / 2
  // The two runs that state no cache size never filled theirs.
  const limits = {
    maxSequences: engine.max_num_seqs,
    maxBatchedTokens: engine.max_num_batched_tokens,
    kvTokens: cache?.num_kv_tokens ?? 1e6,
  }
  const fitted = fit({ ...GPUS.L4, ...limits }, SPEEDS, (hardware) => {
    const errors = serve(hardware, requests).slice(0, half)
    const scale = mean(real.slice(0, half).map(({ ttft }) => ttft))
    return mean(
      errors.map(
        ({ ttft, perToken }, index) =>
          ((ttft - real[index].ttft) / (real[index].ttft + scale)) ** 2 + (perToken / real[index].perToken - 1) ** 2,
      ),
    )
  })
  const simulated = serve(fitted, requests)
  const compared = (field) => {
    const [ours, theirs] = [simulated, real].map((all) => mean(all.slice(half).map((each) => each[field])))
    return {
      simulated: Number(ours.toPrecision(3)),
      real: Number(theirs.toPrecision(3)),
      errorPercent: percent(ours / theirs - 1),
    }
  }
  return { fitted: shown(fitted, SPEEDS), ttftSeconds: compared('ttft'), secondsPerToken: compared('perToken') }
}

/** The simulator's server against real vLLM, fitted on one half of each measurement and scored on the other. */
export default async () => {
  if (!process.env.EBBTIDE_REFERENCE_DIR) return 'needs traces/measured under EBBTIDE_REFERENCE_DIR'
  const runs = ['RTX4090-Llama-3.1-8B', 'RTXPRO6000-Llama-3.1-8B', 'RTXPRO6000-Qwen3-32B']
  return Object.fromEntries([
    ...['A100', 'H100'].map((gpu) => [gpu, argonne(gpu)]),
    ...runs.map((name) => [name, vllmRun(name)]),
  ])
}
