import { encodeGguf, type Tensor, type Value } from './gguf.ts'

/* Large enough that making a token costs the server far more than reading it costs a client. */
const WIDTH = 256
const FEED_FORWARD = 1024
const LAYERS = 6
const HEADS = 4
const CONTEXT = 1024

const TOKEN_TYPES = { unknown: 2, control: 3, byte: 6 }

/** llama.cpp expects these three tokens first. With one token for each byte, any prompt can be spelled. */
const VOCABULARY = [
  { text: '<unk>', type: TOKEN_TYPES.unknown, isLetter: false },
  { text: '<s>', type: TOKEN_TYPES.control, isLetter: false },
  { text: '</s>', type: TOKEN_TYPES.control, isLetter: false },
  ...Array.from({ length: 256 }, (_, byte) => ({
    text: `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`,
    type: TOKEN_TYPES.byte,
    isLetter: /[a-z]/i.test(String.fromCharCode(byte)),
  })),
]

const METADATA: Readonly<Record<string, Value>> = {
  'general.architecture': { type: 'string', value: 'llama' },
  'llama.context_length': { type: 'uint32', value: CONTEXT },
  'llama.embedding_length': { type: 'uint32', value: WIDTH },
  'llama.feed_forward_length': { type: 'uint32', value: FEED_FORWARD },
  'llama.block_count': { type: 'uint32', value: LAYERS },
  'llama.attention.head_count': { type: 'uint32', value: HEADS },
  'llama.attention.layer_norm_rms_epsilon': { type: 'float32', value: 1e-5 },
  'tokenizer.ggml.model': { type: 'string', value: 'llama' },
  'tokenizer.ggml.tokens': { type: 'string', value: VOCABULARY.map(({ text }) => text) },
  'tokenizer.ggml.token_type': { type: 'int32', value: VOCABULARY.map(({ type }) => type) },
  'tokenizer.ggml.scores': { type: 'float32', value: VOCABULARY.map(() => 0) },
}

/** A GGUF file of a tiny llama model with random weights, the same for the same seed. It writes random letters. */
export function tinyModel(seed: number): Buffer {
  const nextWeight = weightsFrom(seed)
  const matrix = (name: string, inputs: number, outputs: number): Tensor => ({
    name: `${name}.weight`,
    shape: [inputs, outputs],
    data: new Float32Array(inputs * outputs).map(nextWeight),
  })
  const norm = (name: string): Tensor => ({
    name: `${name}.weight`,
    shape: [WIDTH],
    data: new Float32Array(WIDTH).fill(1),
  })
  const layers = Array.from({ length: LAYERS }, (_, layer) => [
    norm(`blk.${layer}.attn_norm`),
    ...['q', 'k', 'v', 'output'].map((part) => matrix(`blk.${layer}.attn_${part}`, WIDTH, WIDTH)),
    norm(`blk.${layer}.ffn_norm`),
    matrix(`blk.${layer}.ffn_gate`, WIDTH, FEED_FORWARD),
    matrix(`blk.${layer}.ffn_up`, WIDTH, FEED_FORWARD),
    matrix(`blk.${layer}.ffn_down`, FEED_FORWARD, WIDTH),
  ])
  const output = matrix('output', WIDTH, VOCABULARY.length)
  // Random bytes are not UTF-8, which a server cannot stream. With a score of zero, only a letter is ever the likeliest.
  for (const [token, { isLetter }] of VOCABULARY.entries())
    if (!isLetter) output.data.fill(0, token * WIDTH, (token + 1) * WIDTH)
  const embedding = matrix('token_embd', WIDTH, VOCABULARY.length)
  return encodeGguf(METADATA, [embedding, ...layers.flat(), norm('output_norm'), output])
}

/** Spread evenly between -0.05 and 0.05, by the Lehmer generator. */
function weightsFrom(seed: number): () => number {
  const modulus = 2 ** 31 - 1
  let state = (seed % (modulus - 1)) + 1
  return () => {
    state = (state * 48_271) % modulus
    return (state / modulus - 0.5) / 10
  }
}
