import { pino } from 'pino'
import { expect, onTestFinished, test } from 'vitest'
import { postEvent } from '../../../test/support/http.ts'
import { listen } from '../../http/listen.ts'
import { Refusal } from '../../protocol/message.ts'
import { cloudEventsApp } from './cloud-events-app.ts'

async function replica(receiver, leader) {
  const log = pino({ enabled: false })
  const app = cloudEventsApp(
    { handlers: [] },
    receiver,
    () => leader,
    async () => {},
    log,
  )
  const { url, close } = await listen(app, { name: 'events', address: { host: '127.0.0.1', port: 0 }, log })
  onTestFinished(close)
  return url
}

test('a sender that is refused for now is told when to try again, by the leader and through a standby', async () => {
  const leader = await replica({
    accept() {
      throw new Refusal(429, 'the queue is full')
    },
  })
  for (const url of [leader, await replica({}, leader)]) {
    const { status, headers } = await postEvent(`${url}/widget`, {})
    expect([status, headers.get('retry-after')]).toEqual([429, '1'])
  }
})
