import { once } from 'node:events'
import { type IncomingMessage, request } from 'node:http'
import { text } from 'node:stream/consumers'
import { z } from 'zod'

/** At temperature 0 the model writes only letters, so each token is an event of its own. */
const BODY = { prompt: 'The tide', max_tokens: 100, temperature: 0, ignore_eos: true, stream: true }
const TIMEOUT_MS = 60_000

const Chunk = z.object({ choices: z.tuple([z.object({ text: z.string() })]) })

/** Asks the server on this port for a streamed completion, and returns the number of tokens in it. */
export async function complete(port: number): Promise<number> {
  const call = request(`http://127.0.0.1:${port}/v1/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    // A kept connection could be closed by the server just as it is used again.
    agent: false,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  })
  const [response] = (await once(call.end(JSON.stringify(BODY)), 'response')) as [IncomingMessage]
  const body = await text(response)
  if (response.statusCode !== 200) throw new Error(`the server answered ${response.statusCode}: ${body}`)
  return tokensIn(body)
}

/** Reads the server-sent events of OpenAI's API. Throws unless the answer is whole. */
export function tokensIn(stream: string): number {
  const events = stream.match(/(?<=^data: ).*/gm) ?? []
  if (events.at(-1) !== '[DONE]') throw new Error(`the stream ended early, with: ${events.at(-1) ?? 'no event'}`)
  return events.slice(0, -1).filter((event) => Chunk.parse(JSON.parse(event)).choices[0].text !== '').length
}
