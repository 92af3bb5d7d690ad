import { type ModelServer, meanOf } from './server.ts'

/** Hugging Face's Text Generation Inference. */
export const tgi: ModelServer = {
  name: 'tgi',
  commands: ['text-generation-launcher'],
  images: ['text-generation-inference'],
  startsLate: 'everything',
  scrape: { port: 80 },
  metrics: {
    waiting: ['tgi_queue_size'],
    running: ['tgi_batch_current_size'],
    finished: ['tgi_request_success', 'tgi_request_success_total'],
    promptLength: meanOf('tgi_request_input_length'),
    outputLength: meanOf('tgi_request_generated_tokens'),
    timeBetweenTokens: meanOf('tgi_request_mean_time_per_token_duration'),
  },
  readFlags(flags) {
    // This limit includes the queue, and requests beyond it are refused.
    const admitted = flags.countOr(['max-concurrent-requests', '$MAX_CONCURRENT_REQUESTS'], 128)
    return {
      maxSequences: Math.min(admitted, flags.count('max-batch-size', '$MAX_BATCH_SIZE') ?? admitted),
      maxBatchedTokens: flags.count('max-batch-prefill-tokens', '$MAX_BATCH_PREFILL_TOKENS'),
      servedNames: flags.list('model-id', '$MODEL_ID'),
    }
  },
}
