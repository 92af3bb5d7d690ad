import { llamaCpp } from './llama-cpp.ts'
import type { ModelServer } from './server.ts'
import { sglang } from './sglang.ts'
import { tgi } from './tgi.ts'
import { triton } from './triton.ts'
import { trtllmServe } from './trtllm-serve.ts'
import { vllm } from './vllm.ts'

/** Recognition, the queries, `simulate`, `explain` and `doctor` all follow from this list. */
export const MODEL_SERVERS: readonly ModelServer[] = [vllm, sglang, tgi, trtllmServe, triton, llamaCpp]

/** What a Pod that shows no sign of any server is taken to run. */
export const DEFAULT_SERVER: ModelServer = vllm
