import { type ModelServer, meanOf, type Series } from './server.ts'

const requests = (type: string): Series => ({ name: 'nv_trt_llm_request_metrics', labels: { request_type: type } })
const blocks = (type: string): Series => ({
  name: 'nv_trt_llm_kv_cache_block_metrics',
  labels: { kv_cache_block_type: type },
})

/** Each model of an ensemble counts the same request, so only the one that runs the engine is read. */
const beside = { series: requests('scheduled'), label: 'model' }

/** Triton Inference Server with the TensorRT-LLM backend. Its `model` label is Triton's name, and not a model id. */
export const triton: ModelServer = {
  name: 'triton-tensorrt-llm',
  otherNames: ['triton'],
  commands: ['tritonserver', 'launch_triton_server.py'],
  images: ['tritonserver'],
  // Its images with the vLLM backend have none of these series.
  exceptImages: ['vllm'],
  engineLabels: ['model', 'version'],
  howToEnable: 'the tensorrtllm backend, and a scrape of port 8002',
  scrape: { port: 8002, portFlag: 'metrics-port' },
  metrics: {
    waiting: [requests('waiting')],
    running: [requests('scheduled')],
    unscheduled: { admitted: [requests('active')], scheduled: [requests('scheduled')] },
    maxRunning: [requests('max')],
    kvUsage: [blocks('fraction')],
    kvTokens: [{ ...blocks('max'), times: blocks('tokens_per') }],
    finished: [{ name: 'nv_inference_request_success', beside }],
    timeToFirstToken: meanOf({ name: 'nv_inference_first_response_histogram_ms', scale: 0.001, beside }),
  },
  // Its limits are in its model files. This default holds until a replica reports its own.
  readFlags: () => ({ maxSequences: 256 }),
}
