import { text } from 'node:stream/consumers'
import { HTTP } from 'cloudevents'
import { serve } from './http.ts'

/** Takes CloudEvents on loopback, as the SDK reads them. `tries` also has those that `status` refused. */
export async function eventSink() {
  const sink = { status: 202, events: [], tries: [], url: '' }
  sink.url = await serve(async (request, response) => {
    const event = HTTP.toEvent({ headers: request.headers, body: await text(request) })
    sink.tries.push({ id: event.id, headers: request.headers })
    if (sink.status < 300) sink.events.push(event)
    response.writeHead(sink.status).end()
  })
  return sink
}
