import { request } from 'undici'
import { z } from 'zod'

/** At temperature 0 the model writes only letters, so each token is an event of its own. */
const BODY = { prompt: 'The tide', max_tokens: 100, temperature: 0, ignore_eos: true, stream: true }
const TIMEOUT_MS = 60_000

const Chunk = z.object({ choices: z.tuple([z.object({ text: z.string() })]) })

/** Asks the server on this port for a streamed completion, and returns the number of tokens in it. */
export async function complete(port: number): Promise<number> {
  const { statusCode, body } = await request(`http://127.0.0.1:${port}/v1/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(BODY),
    // A kept connection could be closed by the server just as it is used again.
    reset: true,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  })
  const text = await body.text()
  if (statusCode !== 200) throw new Error(`the server answered ${statusCode}: ${text}`)
  return tokensIn(text)
}

/** Reads the server-sent events of OpenAI's API. Throws unless the answer is whole. */
export function tokensIn(stream: string): number {
  const events = stream.match(/(?<=^data: ).*/gm) ?? []
  if (events.at(-1) !== '[DONE]') throw new Error(`the stream ended early, with: ${events.at(-1) ?? 'no event'}`)
  return events.slice(0, -1).filter((event) => Chunk.parse(JSON.parse(event)).choices[0].text !== '').length
}
