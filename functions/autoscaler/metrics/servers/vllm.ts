import type { Container } from 'kubernetes-types/core/v1.js'
import type { Limits } from '../../model/server.ts'

type Command = Pick<Container, 'command' | 'args' | 'env'>

const SHELLS = ['sh', 'bash', '/bin/sh', '/bin/bash']
const WHOLE = /^[+-]?\d+$/
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i

/** Later values win, over all containers. A number that does not parse is ignored. */
export function limitsOf(
  containers: readonly Command[],
  defaults = { maxSequences: 256, maxBatchedTokens: 8192 },
): Limits {
  const options = containers.flatMap((container) => optionsIn(wordsOf(container)))
  const last = (name: string, form: RegExp): string | undefined =>
    options.findLast(([key, value]) => key === name && form.test(value))?.[1]
  const whole = (name: string, fallback: number): number => Number(last(name, WHOLE) ?? fallback)

  const isV0 = containers.some(({ env }) => env?.some(({ name, value }) => name === 'VLLM_USE_V1' && value === '0'))
  const chunking = last('enable-chunked-prefill', /^/)
  const isChunked = chunking !== undefined && chunking.toLowerCase() !== 'false'
  const defaultBatch = isV0 ? (isChunked ? 2048 : Math.max(whole('max-model-len', 0), 2048)) : defaults.maxBatchedTokens
  const givenBatch = whole('max-num-batched-tokens', 0)
  return {
    kvTokens: whole('num-gpu-blocks-override', 0) * whole('block-size', 16),
    cacheLayout: [
      Number(last('gpu-memory-utilization', DECIMAL) ?? 0.9),
      whole('block-size', 16),
      last('kv-cache-dtype', /./) ?? 'auto',
      whole('tensor-parallel-size', 1),
    ].join(),
    maxSequences: Number(last('max-num-seqs', /^\+?0*[1-9]\d*$/) ?? defaults.maxSequences),
    maxBatchedTokens: givenBatch > 0 ? givenBatch : defaultBatch,
  }
}

function wordsOf({ command = [], args = [] }: Command): string[] {
  const words = [...command, ...args]
  const shell = words.findIndex((word, index) => SHELLS.includes(word) && words[index + 1] === '-c')
  const script = shell < 0 ? undefined : words[shell + 2]
  if (script === undefined) return words
  // A backslash before a line break only continues the line.
  const found = script.replace(/\\\r?\n/g, ' ').match(/(?:"[^"]*"?|'[^']*'?|[^\s"'])+/g) ?? []
  return found.map((word) => word.replace(/"([^"]*)"?|'([^']*)'?/g, '$1$2'))
}

function optionsIn(words: readonly string[]): [name: string, value: string][] {
  return words.flatMap((word, index): [string, string][] => {
    const [, name, inline] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? []
    if (name === undefined) return []
    const next = words[index + 1] ?? ''
    return [[name.replaceAll('_', '-'), inline ?? (next.startsWith('--') ? '' : next)]]
  })
}
