/** Times are in seconds, and lengths in tokens. */
export interface Request {
  readonly at: number
  readonly prompt: number
  readonly output: number
}

/** Requests in order of arrival, from 0. Columns take 16 bytes a request, and worker threads can share them. */
export interface Load {
  readonly at: Float64Array
  readonly prompt: Uint32Array
  readonly output: Uint32Array
}

/** Room for this many requests, to be filled in. */
export function emptyLoad(count: number): Load {
  return {
    at: new Float64Array(new SharedArrayBuffer(8 * count)),
    prompt: new Uint32Array(new SharedArrayBuffer(4 * count)),
    output: new Uint32Array(new SharedArrayBuffer(4 * count)),
  }
}

export function loadOf(requests: readonly Request[]): Load {
  const load = emptyLoad(requests.length)
  for (const [index, { at, prompt, output }] of requests.entries()) {
    load.at[index] = at
    load.prompt[index] = prompt
    load.output[index] = output
  }
  return load
}

export function requestAt({ at, prompt, output }: Load, index: number): Request {
  return { at: at[index] ?? 0, prompt: prompt[index] ?? 0, output: output[index] ?? 0 }
}

/** The whole seconds that hold every arrival. */
export function secondsOf({ at }: Load): number {
  return Math.floor(at.at(-1) ?? 0) + 1
}
