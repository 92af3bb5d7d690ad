import type { ModelServer } from './server.ts'

/** llama.cpp's llama-server. */
export const llamaCpp: ModelServer = {
  name: 'llama.cpp',
  otherNames: ['llamacpp', 'llama-cpp', 'llama-server'],
  commands: ['llama-server'],
  images: ['llama.cpp', 'llama-cpp', 'llamacpp'],
  howToEnable: '--metrics',
  scrape: { port: 8080 },
  metrics: {
    waiting: ['llamacpp:requests_deferred'],
    running: ['llamacpp:requests_processing'],
    promptTokens: ['llamacpp:prompt_tokens_total'],
    generatedTokens: ['llamacpp:tokens_predicted_total'],
    timeBetweenTokens: { of: ['llamacpp:tokens_predicted_seconds_total'], over: ['llamacpp:tokens_predicted_total'] },
  },
  readFlags: (flags) => ({
    maxSequences: flags.countOr(['parallel', 'np', '$LLAMA_ARG_N_PARALLEL'], 4),
    maxBatchedTokens: flags.count('batch-size', 'b', '$LLAMA_ARG_BATCH'),
    servedNames: flags
      .text('alias', 'a', '$LLAMA_ARG_ALIAS')
      ?.split(',')
      .map((alias) => alias.trim()),
  }),
}
